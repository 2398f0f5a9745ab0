//! What swims: the painted fish, or the cells of the user's sheet.

use std::path::Path;

use anyhow::{Context, ensure};
use image::imageops::{self, FilterType};
use image::{GenericImageView, Rgba32FImage, RgbaImage, buffer::ConvertBuffer};
use multiplane_client::{Filter, SheetOptions};

use super::{art, paint};

/// The lengths that each kind is shrunk to in advance, since a sprite drawn much smaller than its
/// frame sparkles.
pub const LENGTHS: [f32; 4] = [7.0, 11.0, 17.0, 26.0];
/// Higher, and a sheet of thousands of cells would be slow to start.
const MOST_KINDS: usize = 256;
/// Art of at most this size is taken for pixel art.
const PIXEL_ART: u32 = 64;

pub struct Cast {
    /// Each kind, at each of [`LENGTHS`].
    pub crowd: SheetOptions,
    pub crowd_kinds: u32,
    /// The few in front, which are large enough to recognise.
    pub leaders: SheetOptions,
    pub leader_kinds: u32,
    pub leader_scale: f32,
    /// The user's art keeps its colours, and its leaders stay upright.
    pub own: bool,
}

impl Cast {
    pub fn fish() -> Cast {
        let sardine = art::fish(36, [0xffffff, 0xffffff, 0xc8d0d8]);
        let leaders = [
            art::fish(58, [0xffd83a, 0xffd83a, 0xffb020]),
            art::fish(48, [0xff7a2e, 0xfff6ea, 0xf0541e]),
            art::fish(62, [0xfff3cf, 0x1b2550, 0xffcd2e]),
        ];
        Cast { leader_scale: 0.62, own: false, ..Cast::new(&[sardine], &leaders, 96) }
    }

    pub fn read(path: &Path, cell: Option<[u32; 2]>) -> anyhow::Result<Cast> {
        let raw = multiplane_import::read_picture(&std::fs::read(path)?)?;
        let (width, height) = (raw.width, raw.height);
        let sheet = RgbaImage::from_raw(width, height, raw.rgba.into()).context("it is cut short")?;
        let [w, h] = cell.unwrap_or([width, height]);
        ensure!(w <= width && h <= height, "it is {width}x{height}, too small for a {w}x{h} cell");
        let corners = (0..height / h).flat_map(|row| (0..width / w).map(move |column| (column * w, row * h)));
        let drawn: Vec<_> = corners.filter_map(|(x, y)| trim(&sheet, [x, y, w, h])).collect();
        let side =
            drawn.iter().map(|&[.., w, h]| w.max(h)).max().context("every cell is fully transparent")?;
        let chosen = drawn.iter().step_by(drawn.len().div_ceil(MOST_KINDS));
        let kinds: Vec<_> = chosen.map(|&[x, y, w, h]| sheet.view(x, y, w, h).to_image()).collect();
        if side <= PIXEL_ART {
            return Ok(Cast::new(&kinds, &kinds, side));
        }
        let fitted = side.min(96);
        let kinds: Vec<_> = kinds.iter().map(|kind| resize(kind, fitted as f32 / side as f32)).collect();
        Ok(Cast::new(&kinds, &kinds, fitted))
    }

    /// `side` is the longest side of any picture.
    fn new(crowd: &[RgbaImage], leaders: &[RgbaImage], side: u32) -> Cast {
        let shrunk = crowd.iter().flat_map(|kind| LENGTHS.map(|length| resize(kind, length / side as f32)));
        Cast {
            crowd: paint::pack(&shrunk.collect::<Vec<_>>(), Filter::Linear),
            crowd_kinds: crowd.len() as u32,
            leaders: paint::pack(leaders, if side <= PIXEL_ART { Filter::Nearest } else { Filter::Linear }),
            leader_kinds: leaders.len() as u32,
            // A whole number, so that pixel art keeps square pixels.
            leader_scale: (80.0 / side as f32).round(),
            own: true,
        }
    }
}

/// The part of a cell that holds anything.
fn trim(sheet: &RgbaImage, [x, y, w, h]: [u32; 4]) -> Option<[u32; 4]> {
    let cell = sheet.view(x, y, w, h);
    let drawn = cell.pixels().filter(|(.., texel)| texel[3] > 0).map(|(x, y, _)| glam::uvec2(x, y));
    let (low, high) = drawn.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some([x + low.x, y + low.y, high.x - low.x + 1, high.y - low.y + 1])
}

/// Filters with premultiplied alpha, or the colour of transparent texels would fringe the edges.
fn resize(picture: &RgbaImage, factor: f32) -> RgbaImage {
    let [w, h] =
        [picture.width(), picture.height()].map(|side| (side as f32 * factor).round().max(1.0) as u32);
    let weigh = |mut picture: Rgba32FImage, weight: fn(f32) -> f32| {
        for texel in picture.pixels_mut() {
            let weight = weight(texel[3].max(1e-6));
            texel.0[..3].iter_mut().for_each(|channel| *channel *= weight);
        }
        picture
    };
    let resized = imageops::resize(&weigh(picture.convert(), |alpha| alpha), w, h, FilterType::CatmullRom);
    weigh(resized, f32::recip).convert()
}
