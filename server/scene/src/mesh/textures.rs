//! The textures that some materials use. Each is decoded once, and has one bitmap for each way in which it is read.

use std::collections::{BTreeMap, HashMap};
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex};
use std::thread;

use multiplane_import::{picture_size, read_as_stored};
use multiplane_proto::texture::Image;
use multiplane_proto::{Error, RawImage, Texture};

use super::fields::{Room, place};
use super::mipmaps::{self, Reading};
use crate::decode::sheet::{checked, reject};
use crate::draw::Bitmap;

/// They are not the drawing pool's, where a long task would hold up other sessions' frames.
const MOST_THREADS: usize = 8;

pub struct Textures {
    given: Vec<Texture>,
    /// The place of each bitmap.
    places: HashMap<(usize, Reading), usize>,
    /// By texture, its bitmaps' places.
    wanted: BTreeMap<usize, Vec<(usize, Reading)>>,
}

impl Textures {
    pub fn new(given: Vec<Texture>) -> Textures {
        Textures { given, places: HashMap::new(), wanted: BTreeMap::new() }
    }

    /// The place that a bitmap will have.
    pub fn want(&mut self, texture: u32, reading: Reading) -> Result<usize, Error> {
        let (texture, next) = (place("texture", texture, self.given.len(), "textures")?, self.places.len());
        Ok(*self.places.entry((texture, reading)).or_insert_with(|| {
            self.wanted.entry(texture).or_default().push((next, reading));
            next
        }))
    }

    /// Counts the bitmaps' memory from the images' headers.
    pub fn measure(&self, room: &mut Room) -> Result<(), Error> {
        self.wanted.iter().try_for_each(|(&texture, bitmaps)| {
            let size = match &self.given[texture].image {
                Some(Image::File(file)) => picture_size(file).map_err(|error| reject("file", error)),
                Some(Image::Raw(raw)) => checked("raw", raw.clone()).map(|raw| [raw.width, raw.height]),
                None => Err(Error::missing("image")),
            };
            size.and_then(|size| room.take(bitmaps.len() * mipmaps::bytes(size))).map_err(within(texture))
        })
    }

    /// Once they have been measured.
    pub fn decode(mut self) -> Result<Vec<Arc<Bitmap>>, Error> {
        let threads =
            thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(self.wanted.len());
        let queue =
            Mutex::new(self.wanted.iter().map(|(&at, wanted)| (at, self.given[at].image.take(), wanted)));
        let work = || -> Vec<_> {
            let tasks = std::iter::from_fn(|| queue.lock().ok()?.next());
            tasks.map(|(at, image, wanted)| (at, bitmaps(image, wanted).map_err(within(at)))).collect()
        };
        let done: BTreeMap<_, _> = thread::scope(|scope| {
            // If one cannot be started, the others do its share.
            let others: Vec<_> =
                (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            let theirs = others
                .into_iter()
                .flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            work().into_iter().chain(theirs).collect()
        });
        let made = done.into_values().collect::<Result<Vec<_>, _>>()?;
        Ok(made.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect())
    }
}

fn within(texture: usize) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("textures[{texture}]"))
}

fn bitmaps(image: Option<Image>, wanted: &[(usize, Reading)]) -> Result<Vec<(usize, Arc<Bitmap>)>, Error> {
    let RawImage { width, height, rgba } = match image.ok_or_else(|| Error::missing("image"))? {
        Image::File(file) => read_as_stored(&file).map_err(|error| reject("file", error))?,
        // It may be a small part of a large message, which taking it would keep.
        Image::Raw(raw) => RawImage { rgba: raw.rgba.to_vec().into(), ..raw },
    };
    // The last takes the decoder's own memory.
    let copies = std::iter::repeat_n(rgba, wanted.len()).map(|rgba| {
        bytemuck::try_cast_vec(Vec::from(rgba)).unwrap_or_else(|(_, rgba)| rgba.as_chunks().0.to_vec())
    });
    let bitmap =
        |(&(place, reading), texels)| (place, Arc::new(mipmaps::bitmap([width, height], texels, reading)));
    Ok(wanted.iter().zip(copies).map(bitmap).collect())
}
