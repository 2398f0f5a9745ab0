//! Atlases: the JSON of TexturePacker and Aseprite, and the images that it names.

mod clips;
mod frames;
mod json;

use std::collections::{HashMap, HashSet};

use multiplane_proto::set_sheet::Image;
use multiplane_proto::{Error, ErrorCode, File, Pages, SetSheet, SheetFrame, limits};

use self::json::{Entries, Frame, Number, Pack};
use crate::document::{Absent, Files, bad, resolve, root_of};

/// Turns a sheet whose image is a document into one with pages, frames and clips. The sheet's own
/// clips follow the document's, and its pivot, if it has one, replaces the document's. Any other
/// sheet is returned as it is.
pub fn read_atlas(set: SetSheet) -> Result<SetSheet, Error> {
    let Some(Image::Document(document)) = &set.image else { return Ok(set) };
    if set.grid.is_some() || !set.frames.is_empty() {
        let field = if set.grid.is_some() { "grid" } else { "frames" };
        return Err(Error::new(ErrorCode::Conflict, field, "the document already says where the frames are"));
    }
    let files = Files::new(document)?;
    let packs = gather(&files)?;

    let (mut images, mut numbers) = (Vec::new(), HashMap::new());
    let (mut frames, mut durations, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    let mut names = Names::default();
    for (file, pack) in &packs {
        let first = frames.len();
        for page in pages(file, pack) {
            let image = page.find_image(&files, file).expect("`gather` found it");
            let number = *numbers.entry(&image.name).or_insert(images.len());
            if number == images.len() {
                images.push(files.picture(image)?);
            }
            let scale = page.scale.map_or(1.0, |scale| scale.0);
            if !(1e-6..=1e6).contains(&scale) {
                let rule = format!("{scale} is not from 1e-6 to 1e6");
                return Err(bad(&file.name, format!("{}.scale", page.element), rule));
            }
            for (at, (key, frame)) in page.frames.0.iter().enumerate() {
                let name = key.as_ref().or(frame.filename.as_ref()).map_or("", String::as_str);
                let reject = |rule| bad(&file.name, format!("frame {at} {name:?}"), rule);
                if frames.len() as u64 == limits::SHEET_FRAMES {
                    return Err(reject(format!("is past the limit of {} frames", limits::SHEET_FRAMES)));
                }
                let cut = frames::cut(frame, &images[number], &image.name).map_err(reject)?;
                durations.push(clips::duration(frame).map_err(reject)?);
                frames.push(SheetFrame {
                    name: names.unique(name).map_err(reject)?,
                    page: number as u32,
                    pivot: cut.pivot.filter(|_| set.pivot.is_none()),
                    scale: (scale != 1.0).then(|| [1.0 / scale; 2].into()),
                    ..cut
                });
            }
        }
        spans.push(first..frames.len());
    }
    if frames.is_empty() {
        return Err(bad(&files.root().name, "frames", "there are none"));
    }
    let mut clips = clips::read(&packs, &spans, &frames, &durations)?;
    clips.extend(set.clips);
    Ok(SetSheet { image: Some(Image::Pages(Pages { pages: images })), frames, clips, ..set })
}

/// The files that an atlas names, as it writes them, or `None` if this is no atlas.
pub(crate) fn references(file: &File) -> Option<Vec<String>> {
    let pack = Pack::parse(file).ok()?;
    let images: Vec<_> =
        pages(file, &pack).flat_map(|page| [page.moved_image(), Some(page.image)]).flatten().collect();
    Some([images, pack.meta.related_multi_packs].concat())
}

/// The document and every pack that it leads to, each once. All of their images are there.
fn gather<'a>(files: &Files<'a>) -> Result<Vec<(&'a File, Pack)>, Error> {
    let mut queue = vec![files.root()];
    let mut seen = HashSet::from([&files.root().name]);
    let (mut packs, mut absent) = (Vec::new(), Absent::default());
    while let Some(&file) = queue.get(packs.len()) {
        let pack = Pack::parse(file)?;
        for page in pages(file, &pack) {
            if let Err(name) = page.find_image(files, file) {
                absent.note(&file.name, format!("{}.image", page.element), name);
            }
        }
        for related in &pack.meta.related_multi_packs {
            match files.find(&file.name, related) {
                Ok(other) => queue.extend(seen.insert(&other.name).then_some(other)),
                Err(name) => absent.note(&file.name, "meta.related_multi_packs", name),
            }
        }
        packs.push((file, pack));
    }
    absent.check().map(|()| packs)
}

/// An image and its frames.
struct Page<'a> {
    /// What gives its `image` and `scale`.
    element: String,
    image: String,
    scale: Option<Number>,
    frames: &'a Entries<Frame>,
}

impl Page<'_> {
    /// Aseprite can write an absolute path, which is wrong once the files have moved. The image is then
    /// looked for beside the JSON.
    fn moved_image(&self) -> Option<String> {
        let path = resolve("", &self.image);
        (!root_of(&path).is_empty()).then(|| last_part(&path).to_owned())
    }

    fn find_image<'a>(&self, files: &Files<'a>, pack: &File) -> Result<&'a File, String> {
        let moved = || files.find(&pack.name, &self.moved_image()?).ok();
        files.find(&pack.name, &self.image).or_else(|missing| moved().ok_or(missing))
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn pages<'a>(file: &File, pack: &'a Pack) -> impl Iterator<Item = Page<'a>> {
    let own = pack.frames.as_ref().map(|frames| {
        // Aseprite names no image when it is exported apart from the data.
        let image = pack.meta.image.clone().filter(|image| !image.is_empty()).unwrap_or_else(|| {
            let name = last_part(&file.name);
            format!("{}.png", name.rsplit_once('.').map_or(name, |(stem, _)| stem))
        });
        Page { element: "meta".to_owned(), image, scale: pack.meta.scale, frames }
    });
    let listed = pack.textures.iter().enumerate().map(|(at, texture)| Page {
        element: format!("textures[{at}]"),
        image: texture.image.clone(),
        scale: texture.scale.or(pack.meta.scale),
        frames: &texture.frames,
    });
    own.into_iter().chain(listed)
}

/// Aseprite lets tags and frames share a name, and a sheet does not. Each name is kept with the last
/// number that was put after it.
#[derive(Default)]
struct Names(HashMap<String, u32>);

impl Names {
    /// The second "walk" becomes "walk (2)".
    fn unique(&mut self, name: &str) -> Result<String, String> {
        let mut unique = name.to_owned();
        while !name.is_empty() && self.0.contains_key(&unique) {
            let count = self.0.entry(name.to_owned()).and_modify(|count| *count += 1).or_default();
            unique = format!("{name} ({count})");
        }
        Error::check_limit("", "bytes in a name", unique.len() as u64, limits::NAME_BYTES)
            .map_err(|error| error.rule)?;
        self.0.insert(unique.clone(), 1);
        Ok(unique)
    }
}
