//! Where unrotated sprites fall on screen. The two axes are alike and independent, so this works on
//! one axis of a block of rows, in a loop with no branches that the compiler vectorises.

use super::huge::LONGEST_SIDE;
use super::shape::{PIXEL, drift, first_pixel, lean, round, snap};
use crate::draw::{Blend, Paint, Quad, Region, Shape};

/// Rows in a block.
pub(super) const BLOCK: usize = 64;

// What a row is along one axis. Its class is the two axes' bits together.
/// It is out of view.
pub(super) const UNSEEN: i32 = 1;
/// It is too large to snap.
pub(super) const HUGE: i32 = 2;
/// Its texels are not exactly pixels.
pub(super) const STRETCHED: i32 = 4;
/// It runs backwards.
const FLIPPED: i32 = 8;

/// How one axis of the world maps to the screen.
#[derive(Clone, Copy)]
pub(super) struct Mapping {
    pub zoom: f64,
    pub origin: f64,
    pub size: i32,
    /// With snap: the size of one of the client's pixels.
    pub grid: Option<f64>,
    pub linear: bool,
}

pub(super) struct Axis {
    /// In: the pivot in the world, the frame's two ends from it, and its length in texels.
    pub at: [f64; BLOCK],
    pub ends: [[f64; BLOCK]; 2],
    pub texels: [i32; BLOCK],
    /// In: one texel, in the fixed point of the frame's texture coordinates.
    pub unit: [i32; BLOCK],
    /// Out: the class, and the two ends snapped.
    pub class: [i32; BLOCK],
    snapped: [[i32; BLOCK]; 2],
    /// Out: the pixels that it covers, and for a copy the texel at the first of them.
    pixels: [[i32; BLOCK]; 2],
    first_texel: [i32; BLOCK],
    /// Out of `stretch`: its texture coordinate at that pixel, and what each pixel adds.
    start: [i32; BLOCK],
    step: [i32; BLOCK],
}

impl Axis {
    pub const ZERO: Axis = Axis {
        at: [0.0; BLOCK],
        ends: [[0.0; BLOCK]; 2],
        texels: [0; BLOCK],
        class: [0; BLOCK],
        snapped: [[0; BLOCK]; 2],
        pixels: [[0; BLOCK]; 2],
        first_texel: [0; BLOCK],
        unit: [0; BLOCK],
        start: [0; BLOCK],
        step: [0; BLOCK],
    };

    #[inline(always)]
    pub fn size_all_as_first(&mut self) {
        self.ends = [[self.ends[0][0]; BLOCK], [self.ends[1][0]; BLOCK]];
        (self.texels, self.unit) = ([self.texels[0]; BLOCK], [self.unit[0]; BLOCK]);
    }

    /// The numbers of a row that is unseen or huge mean nothing, so they may wrap.
    #[inline(always)]
    pub fn project(&mut self, rows: usize, Mapping { zoom, origin, size, grid, linear }: Mapping) {
        let off_grid = if linear { PIXEL - 1 } else { 0 };
        for row in 0..rows.next_multiple_of(16).min(BLOCK) {
            let from = (self.at[row] + self.ends[0][row]) * zoom + origin;
            let to = (self.at[row] + self.ends[1][row]) * zoom + origin;
            // This is false for NaN, which a camera at the far end of f64 can give.
            let in_view = ((from > 0.0) | (to > 0.0)) & ((from < f64::from(size)) | (to < f64::from(size)));
            let huge = (to - from).abs() > LONGEST_SIDE;

            let (from, to) = match grid {
                Some(grid) => (snap_to(grid, from), snap_to(grid, to)),
                None => (snap(from), snap(to)),
            };
            let texels = self.texels[row];
            let stretched = (to.wrapping_sub(from).wrapping_abs() != texels * PIXEL) | (from & off_grid != 0);
            let first = first_pixel(from.min(to));
            let (low, high) = (first.max(0), first_pixel(from.max(to)).min(size));
            let unseen = !in_view | (!huge & (low >= high));

            self.class[row] = (i32::from(unseen) * UNSEEN)
                | (i32::from(huge) * HUGE)
                | (i32::from(stretched) * STRETCHED)
                | (i32::from(to < from) * FLIPPED);
            (self.snapped[0][row], self.snapped[1][row]) = (from, to);
            (self.pixels[0][row], self.pixels[1][row]) = (low, high);
            self.first_texel[row] = if to < from { texels - 1 - (low - first) } else { low - first };
        }
    }

    /// Follows `project`, if any row is not a copy.
    #[inline(always)]
    pub fn stretch(&mut self, rows: usize, linear: bool) {
        let back = if linear { 0.5 } else { 0.0 };
        for row in 0..rows.next_multiple_of(16).min(BLOCK) {
            let (from, to, unit) =
                (f64::from(self.snapped[0][row]), f64::from(self.snapped[1][row]), f64::from(self.unit[row]));
            let (low, high) = (f64::from(self.pixels[0][row]), f64::from(self.pixels[1][row]));
            let step = f64::from(self.texels[row]) * unit * f64::from(PIXEL) / (to - from);
            let start = step * (low + 0.5 - from / f64::from(PIXEL)) - back * unit;
            (self.step[row], self.start[row]) =
                (round(step), lean(start, drift(step, high - low), step, linear));
        }
    }
}

#[inline(always)]
fn snap_to(grid: f64, pixels: f64) -> i32 {
    snap(f64::from(first_pixel(snap(pixels / grid))) * grid)
}

/// The quad of a row that is in view and not a copy.
#[inline(always)]
pub(super) fn stretched(blank: Quad, region: &Region, row: usize, [x, y]: &[Axis; 2]) -> Quad {
    let bounds =
        [x.pixels[0][row] as u16, y.pixels[0][row] as u16, x.pixels[1][row] as u16, y.pixels[1][row] as u16];
    Quad { bounds, ..blank.of(region) }
}

/// Its shape.
#[inline(always)]
pub(super) fn map(region: &Region, row: usize, [x, y]: &[Axis; 2]) -> Shape {
    Shape {
        u: [x.step[row], 0, x.start[row]],
        v: [0, y.step[row], y.start[row]],
        last: [x.texels[row] as u16 - 1, y.texels[row] as u16 - 1],
        shift_and_outline: x.unit[row].trailing_zeros() | region.outline << 8,
    }
}

#[inline(always)]
pub(super) fn copy(blank: Quad, region: &Region, row: usize, axes @ [x, y]: &[Axis; 2]) -> Quad {
    let (width, plain) =
        (region.size[0] as i32, blank.tint == [u16::MAX; 4] && blank.blend() == Blend::Normal);
    Quad {
        texel: region.texel + (y.first_texel[row] * width + x.first_texel[row]) as u32,
        stride: if y.class[row] & FLIPPED == 0 { width } else { -width } as i16,
        blend: if plain & region.opaque { Quad::SOLID } else { blank.blend },
        paint: if x.class[row] & FLIPPED == 0 { Paint::Copy } else { Paint::MirroredCopy } as u8,
        ..stretched(blank, region, row, axes)
    }
}
