//! Copies from the scratch. Unlike a sheet's, they are mostly large and partly clear, and each texel has its
//! own id, so they go row by row and pass over what is clear.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use multiplane_scene::draw::{Paint, Quad, prefetch};

use crate::canvas::{Canvas, LANES};
use crate::color::Color;
use crate::copy::Overlap;
use crate::fetch::{load_some, look_up};
use crate::scratch::{AHEAD, Source};

#[inline(always)]
pub(crate) fn draw<S: Simd>(simd: S, canvas: &mut Canvas, quad: &Quad, scratch: Source, overlap: Overlap) {
    let Overlap { bounds: [left, top, right, bottom], offset } = overlap;
    let (tint, blend, stride) = (Color::splat(simd, quad.tint), quad.blend(), isize::from(quad.stride));
    let (width, mirrored) = (right - left, quad.paint() == Paint::MirroredCopy);
    let along = offset[0] as isize + left as isize;
    let leftmost = quad.texel as isize + if mirrored { 1 - along - width as isize } else { along };
    let lanes = u32x16::from_fn(simd, |lane| lane as u32);
    for y in top..bottom {
        let first = (leftmost + (offset[1] as isize + y as isize) * stride) as usize;
        let (texels, row) = (scratch.colors(first..first + width), &mut canvas.rows[y]);
        for x in (0..width).step_by(LANES) {
            prefetch(scratch.address(first.wrapping_add_signed(AHEAD as isize * stride + x as isize)));
            let read = read(texels, x, mirrored, lanes);
            if read.simd_ne(0).any_true() {
                row.store(
                    left + x,
                    Color::from_texels(read).tinted(tint).onto(row.load(simd, left + x), blend),
                );
            }
        }
        let marks = canvas.ids.wanted && quad.id != 0;
        let Some(ids) = scratch.ids(first..first + width).filter(|_| marks) else { continue };
        for x in (0..width).step_by(LANES) {
            let read = read(ids, x, mirrored, lanes);
            canvas.ids.mark_each(
                left + x,
                y,
                read.simd_ne(scratch.no_id) & lanes.simd_lt((width - x) as u32),
                read,
            );
        }
    }
}

/// The words for the pixels from `x` on, and zero past the last.
#[inline(always)]
fn read<S: Simd>(words: &[u32], x: usize, mirrored: bool, lanes: u32x16<S>) -> u32x16<S> {
    if !mirrored {
        return load_some(lanes.simd, &words[x..]);
    }
    let end = words.len() - x;
    let words = &words[end.saturating_sub(LANES)..end];
    // Past the last, this wraps round to the lanes that were not loaded.
    look_up(load_some(lanes.simd, words), !lanes + words.len() as u32)
}
