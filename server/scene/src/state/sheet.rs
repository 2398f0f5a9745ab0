//! An image cut into frames.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::{Error, ErrorCode, Filter, SheetInfo};

use super::Clip;
use crate::draw::{Mip, Region, Texture};

/// Below this many pixels to a texel, the next smaller copy is nearer to the size drawn.
const LEAST_PIXELS: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// It never changes: replacing a sheet makes a new one.
pub(crate) struct Sheet {
    size: [u32; 2],
    pub linear: bool,
    pub texture: Arc<Texture>,
    /// Its normal map, in which every region is where it is in `texture`.
    pub normals: Option<Arc<Texture>>,
    mips: Vec<Mip>,
    pub frames: Vec<SheetFrame>,
    /// Of each frame. They are kept apart because most sprites need none of it.
    pub details: Vec<Details>,
    /// Whether all frames have the same size and pivot.
    pub frames_alike: bool,
    /// The `tile_pivot` of every frame, if they have one and none plays a clip.
    pub tile_pivot: Option<DVec2>,
    /// The greatest `tile_height`.
    pub tallest_tile: f64,
    /// What any frame can cover as a tile, from the bottom left of its cell: if it is not turned, and if
    /// it is.
    pub tile_reach: [[DVec2; 2]; 2],
    smallest_texel: DVec2,
    pub clips: Vec<Clip>,
    /// Empty for a grid.
    names: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct SheetFrame {
    pub region: Region,
    /// The top left and bottom right corners at scale 1, from the pivot.
    pub corners: [DVec2; 2],
}

pub(crate) struct Details {
    pub mips: Range<usize>,
    /// Its corners with all that was trimmed away. They are further out only in a sheet that was trimmed a lot.
    pub whole: [DVec2; 2],
    /// The size of a texel at scale 1.
    pub texel: DVec2,
    /// As a tile that is not flipped: its pivot from the bottom left of its cell, and how far above that
    /// its topmost texel is.
    pub tile_pivot: DVec2,
    pub tile_height: f64,
    /// What it plays as a tile.
    pub clip: Option<u32>,
}

impl Sheet {
    pub fn new(
        size: [u32; 2],
        linear: bool,
        texture: Arc<Texture>,
        mips: Vec<Mip>,
        frames: Vec<(SheetFrame, Details)>,
        clips: Vec<Clip>,
        names: Vec<String>,
    ) -> Sheet {
        let mut tile_reach = [[DVec2::INFINITY, DVec2::NEG_INFINITY]; 2];
        for (_, details @ Details { whole: [from, to], .. }) in &frames {
            let (low, high) = (details.tile_pivot + *from, details.tile_pivot + *to);
            let turned = (high - low).element_sum();
            for (reach, more) in tile_reach.iter_mut().zip([0.0, turned]) {
                *reach = [reach[0].min(low - more), reach[1].max(high + more)];
            }
        }
        let (frames, mut details): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
        for (clip, at) in clips.iter().zip(0..) {
            clip.tile.inspect(|&tile| details[tile as usize].clip = Some(at));
        }
        Sheet {
            frames_alike: frames.iter().all(|frame| {
                (frame.corners, frame.region.size) == (frames[0].corners, frames[0].region.size)
            }),
            tile_pivot: Some(details[0].tile_pivot)
                .filter(|&first| details.iter().all(|each| each.tile_pivot == first && each.clip.is_none())),
            tallest_tile: details.iter().fold(f64::MIN, |most, each| most.max(each.tile_height)),
            smallest_texel: details.iter().fold(DVec2::INFINITY, |least, each| least.min(each.texel)),
            size,
            linear,
            texture,
            normals: None,
            mips,
            frames,
            details,
            tile_reach,
            clips,
            names,
        }
    }

    /// Whether any frame has a smaller copy in use at this many pixels to a unit.
    #[inline(always)]
    pub fn shrinks(&self, pixels: DVec2) -> bool {
        self.linear && (pixels * self.smallest_texel).min_element() < LEAST_PIXELS
    }

    /// The smaller copies of a frame that are too large or just right for this many pixels to a unit.
    #[inline(always)]
    pub fn mips(&self, frame: usize, pixels: DVec2) -> &[Mip] {
        let Details { mips, texel, .. } = &self.details[frame];
        // One more than the exponent, which is how many halvings it takes to get under 1.
        let halvings =
            ((LEAST_PIXELS / (pixels * *texel).min_element()).to_bits() >> 52).saturating_sub(1022);
        &self.mips[mips.start..mips.end.min(mips.start + halvings as usize)]
    }

    /// What to draw for a frame at this many pixels to a unit.
    #[inline(always)]
    pub fn frame_at(&self, frame: usize, pixels: DVec2) -> SheetFrame {
        let whole @ SheetFrame { corners: [from, to], .. } = self.frames[frame];
        self.mips(frame, pixels).last().map_or(whole, |&Mip { region, corners: [a, b] }| SheetFrame {
            region,
            corners: [from * (1.0 - a) + to * a, from * (1.0 - b) + to * b],
        })
    }

    pub fn texels(&self) -> u64 {
        (self.texture.texels.len() + self.normals.as_ref().map_or(0, |normals| normals.texels.len())) as u64
    }

    pub fn info(&self, id: u32) -> SheetInfo {
        SheetInfo {
            id,
            width: self.size[0],
            height: self.size[1],
            frames: self.frames.len() as u32,
            filter: if self.linear { Filter::Linear } else { Filter::Nearest }.into(),
            names: self.names.clone(),
            clips: self.clips.iter().map(|clip| clip.name.clone()).collect(),
        }
    }
}

pub(crate) fn check_frame(field: &str, frame: u32, frames: usize) -> Result<(), Error> {
    if (frame as usize) < frames { Ok(()) } else { Err(past_the_last(field, "frame", frame, frames)) }
}

/// `what` is a frame or a clip.
pub(crate) fn past_the_last(field: &str, what: &str, number: u32, count: usize) -> Error {
    let rule = match count.checked_sub(1) {
        Some(last) => format!("{what} {number} is past the sheet's last, {last}"),
        None => format!("the sheet has no {what} {number}, or any other"),
    };
    Error::new(ErrorCode::OutOfRange, field, rule)
}
