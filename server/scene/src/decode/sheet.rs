//! From an uploaded image to a sheet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::DVec2;
use multiplane_import::{PictureError, check_size, read_atlas, read_picture};
use multiplane_proto::set_sheet::{Image, Normals};
use multiplane_proto::{Error, ErrorCode, Filter, RawImage, SetSheet, limits};

use super::cuts::{self, Cut, Source};
use super::{clips, known, normals};
use crate::draw::{Mip, Texture, mip_texels};
use crate::state::{Details, Sheet, SheetFrame};

/// Trimmed frames get their clear margins back, unless those come to more texels than this in a sheet. A
/// parallax layer needs them, since it repeats the whole frame.
const MOST_RESTORED: u64 = 1 << 23;

/// The names of a sheet's frames or clips so far.
#[derive(Default)]
pub(super) struct Names<'a>(HashSet<&'a str>);

impl<'a> Names<'a> {
    pub fn add(&mut self, name: &'a str, what: &str) -> Result<(), Error> {
        Error::check_limit("name", "bytes in a name", name.len() as u64, limits::NAME_BYTES)?;
        if name.is_empty() || self.0.insert(name) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Conflict, "name", format!("an earlier {what} is also named {name:?}")))
    }
}

pub(super) fn decode(set: SetSheet) -> Result<Sheet, Error> {
    let linear = known("filter", set.filter)? == Some(Filter::Linear);
    let pivot = cuts::pivot_or(set.pivot, DVec2::splat(0.5))?;
    let pages = match set.image {
        Some(Image::Document(_)) => return decode(read_atlas(set)?),
        Some(Image::File(file)) => vec![unpacked("file", &file)?],
        Some(Image::Raw(raw)) => vec![checked("raw", raw)?],
        Some(Image::Pages(pages)) if !pages.pages.is_empty() => {
            let page = |(at, raw)| checked("pages.pages", raw).map_err(|error| error.at_row(at));
            pages.pages.into_iter().enumerate().map(page).collect::<Result<_, _>>()?
        }
        _ => return Err(Error::missing("image")),
    };
    let normals = match set.normals {
        Some(Normals::NormalsFile(file)) => Some(("normals_file", unpacked("normals_file", &file)?)),
        Some(Normals::NormalsRaw(raw)) => Some(("normals_raw", checked("normals_raw", raw)?)),
        None => None,
    };
    let normals = normals.map(|(field, map)| normals::page(field, &map, &pages)).transpose()?;
    let size = [pages[0].width, pages[0].height];
    let cuts = match (set.grid, set.frames.as_slice()) {
        (_, []) if pages.len() > 1 => {
            return Err(Error::new(ErrorCode::Missing, "frames", "must be given for several pages"));
        }
        (None, []) => vec![Cut::plain([0, 0, size[0], size[1]], pivot)],
        (Some(grid), []) => cuts::cells(grid, size, pivot)?,
        (None, frames) => cuts::listed(frames, &pages, pivot)?,
        (Some(_), _) => {
            return Err(Error::new(ErrorCode::Conflict, "frames", "give a grid or frames, not both"));
        }
    };
    let area = |cut: &Cut| u64::from(cut.source.size[0] * cut.source.size[1]);
    let trimmed_away: u64 = cuts.iter().map(|cut| area(cut) - area(&cut.cropped())).sum();
    let cuts = if trimmed_away > MOST_RESTORED { cuts.into_iter().map(Cut::cropped).collect() } else { cuts };
    let clips = clips::decode(set.clips, cuts.len())?;
    let (texture, mips, frames) = cut_out(&cuts, &pages, linear)?;
    // The layout depends on nothing but the cuts and the alpha.
    let normals = normals.map(|page| cut_out(&cuts, &[page], linear)).transpose()?;
    let normals = normals.map(|(normals, ..)| Arc::new(normals.into_normals_of(&texture)));
    let names = set.frames.into_iter().map(|frame| frame.name).collect();
    let mut sheet = Sheet::new(size, linear, Arc::new(texture), mips, frames, clips, names);
    sheet.normals = normals;
    Ok(sheet)
}

type Frames = Vec<(SheetFrame, Details)>;

fn cut_out(cuts: &[Cut], pages: &[RawImage], linear: bool) -> Result<(Texture, Vec<Mip>, Frames), Error> {
    let mut distinct: Vec<Source> = Vec::new();
    let mut places = HashMap::new();
    for cut in cuts {
        places.entry(cut.source).or_insert_with(|| {
            distinct.push(cut.source);
            distinct.len() - 1
        });
    }
    let texels = distinct.iter().map(|source| u64::from(source.size[0] * source.size[1])).sum();
    Error::check_limit("frames", "texels in a sheet's frames", texels, limits::SHEET_TOTAL_TEXELS)?;

    let smaller: usize = distinct.iter().filter(|_| linear).map(|source| mip_texels(source.size)).sum();
    // A copy with a border can be wider than a tiny frame.
    let widest = distinct.iter().map(|source| source.size[0] as usize).max().unwrap_or(0) + 2;
    let (mut texture, mut mips) = (Texture::with_room(texels as usize + smaller, widest), Vec::new());
    let regions: Vec<_> = distinct
        .iter()
        .map(|source| texture.add(source.size, linear, |frame| source.copy(pages, frame)))
        .collect();
    let extras = regions.iter().map(|&region| {
        let first_mip = mips.len();
        if linear {
            texture.add_mips(region, &mut mips);
        }
        let rows = texture.of(region).chunks(region.size[0] as usize);
        (first_mip..mips.len(), rows.take_while(|row| row.iter().all(|&texel| texel == 0)).count())
    });
    let extras: Vec<_> = extras.collect();
    texture.close(widest);

    let frames = cuts.iter().map(|cut| {
        let (region, (mips, clear_rows)) =
            (regions[places[&cut.source]], extras[places[&cut.source]].clone());
        let [size, corner, stored] =
            [cut.whole, cut.corner, region.size].map(|texels| DVec2::from(texels.map(f64::from)) * cut.scale);
        // On a fine binary grid, so that both corners are exact, and a pivot of 0.7 on ten texels is 7.
        let top_left = (-cut.pivot * size * 65536.0).round() / 65536.0;
        let details = Details {
            mips,
            texel: cut.scale,
            tile_pivot: cut.tile_offset - top_left - DVec2::new(0.0, size.y),
            whole: [top_left, top_left + size],
            tile_height: size.y - corner.y - clear_rows as f64 * cut.scale.y - cut.tile_offset.y,
            clip: None,
        };
        (SheetFrame { region, corners: [top_left + corner, top_left + (corner + stored)] }, details)
    });
    Ok((texture, mips, frames.collect()))
}

pub(crate) fn reject(field: &str, error: PictureError) -> Error {
    let code =
        if matches!(error, PictureError::TooLarge(..)) { ErrorCode::Limit } else { ErrorCode::BadImage };
    Error::new(code, field, error.to_string())
}

fn unpacked(field: &str, file: &[u8]) -> Result<RawImage, Error> {
    checked(field, read_picture(file).map_err(|error| reject(field, error))?)
}

pub(crate) fn checked(field: &str, raw: RawImage) -> Result<RawImage, Error> {
    let RawImage { width, height, .. } = raw;
    check_size(width, height).map_err(|error| reject(field, error))?;
    let expected = width as usize * height as usize * 4;
    if expected == 0 {
        return Err(Error::new(
            ErrorCode::OutOfRange,
            field,
            format!("a {width}x{height} image has no texels"),
        ));
    }
    if raw.rgba.len() != expected {
        let rule = format!("has {} bytes, and needs {expected} for {width}x{height} RGBA", raw.rgba.len());
        return Err(Error::new(ErrorCode::WrongLength, "rgba", rule).within(field));
    }
    Ok(raw)
}
