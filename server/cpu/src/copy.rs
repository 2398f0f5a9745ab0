//! Quads with one texel to a pixel: a load, a blend and a store for each 16 pixels of a row.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use multiplane_scene::draw::{Blend, Paint, Quad, prefetch};

use crate::canvas::{Canvas, LANES};
use crate::color::Color;

/// Read from `LANES - n` on, it keeps the first n lanes.
static KEEP: [u32; 2 * LANES] = *[[u32::MAX; LANES], [0; LANES]].as_flattened().first_chunk().unwrap();

/// The part of a quad's bounds that is in a bin.
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    /// Left, top, right and bottom, from the bin's corner.
    pub bounds: [usize; 4],
    /// The bin's corner, from the corner of the quad's bounds.
    pub offset: [i32; 2],
}

impl Overlap {
    #[inline(always)]
    pub fn new(quad: &Quad, [x, y, right, bottom]: [usize; 4]) -> Overlap {
        let [a, b, c, d] = quad.bounds;
        let (a, b, c, d) = (usize::from(a), usize::from(b), usize::from(c), usize::from(d));
        Overlap {
            bounds: [a.max(x) - x, b.max(y) - y, c.min(right) - x, d.min(bottom) - y],
            offset: [x as i32 - a as i32, y as i32 - b as i32],
        }
    }
}

/// `next` is the texels of the quad after this one, which are prefetched a line for each row.
#[inline(always)]
pub(crate) fn draw<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    quad: &Quad,
    texels: &[u32],
    overlap: Overlap,
    next: *const u32,
) {
    let plain = !canvas.ids.wanted && quad.blend() == Blend::Normal && quad.tint == [u16::MAX; 4];
    match (plain, quad.paint() == Paint::MirroredCopy) {
        (true, false) => columns::<S, true, false>(simd, canvas, quad, texels, overlap, next),
        (true, true) => columns::<S, true, true>(simd, canvas, quad, texels, overlap, next),
        (false, false) => columns::<S, false, false>(simd, canvas, quad, texels, overlap, next),
        (false, true) => columns::<S, false, true>(simd, canvas, quad, texels, overlap, next),
    }
}

#[inline(always)]
fn columns<S: Simd, const PLAIN: bool, const MIRRORED: bool>(
    simd: S,
    canvas: &mut Canvas,
    quad: &Quad,
    texels: &[u32],
    Overlap { bounds: [left, top, right, bottom], offset }: Overlap,
    next: *const u32,
) {
    let (tint, blend, stride) = (Color::splat(simd, quad.tint), quad.blend(), isize::from(quad.stride));
    let first_row = quad.texel as isize + (offset[1] as isize + top as isize) * stride;
    let (mut x, mut next) = (left, next);
    while x < right {
        let keep = u32x16::from_slice(simd, &KEEP[LANES - (right - x).min(LANES)..][..LANES]);
        let along = offset[0] as isize + x as isize;
        let mut at = (first_row + if MIRRORED { 1 - LANES as isize - along } else { along }) as usize;
        for (row, y) in canvas.rows[top..bottom].iter_mut().zip(top..) {
            let read = u32x16::from_slice(simd, &texels[at..][..LANES]);
            let read = keep & if MIRRORED { read.reverse() } else { read };
            prefetch(next);
            next = next.wrapping_add(LANES);
            let below = row.load(simd, x);
            let color = match PLAIN {
                true => Color::texels_over(read, below),
                false => Color::from_texels(read).tinted(tint).onto(below, blend),
            };
            row.store(x, color);
            if !PLAIN && canvas.ids.wanted {
                canvas.ids.mark_row(x, y, Color::from_texels(read).is_solid(), quad.id);
            }
            at = at.wrapping_add_signed(stride);
        }
        x += LANES;
    }
}
