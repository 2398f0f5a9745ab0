//! The last step of both compositors: finished RGBA pixels to their place in the output.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

use super::{Format, Pass};

impl Pass {
    /// How many separate planes a picture has.
    pub fn planes(&self) -> usize {
        if self.channels_first { self.format.channels() } else { 1 }
    }

    /// Where some pixels of a row are in the output.
    #[inline]
    pub fn row(&self, plane: usize, y: usize, columns: Range<usize>) -> Range<usize> {
        let bytes = if self.channels_first { 1 } else { self.format.channels() };
        let start = self.offset + ((plane * self.height + y) * self.width + columns.start) * bytes;
        start..start + columns.len() * bytes
    }

    /// Where their ids are, if the pass has an id image.
    #[inline]
    pub fn id_row(&self, y: usize, columns: Range<usize>) -> Option<Range<usize>> {
        let start = self.ids? + (y * self.width + columns.start) * 4;
        Some(start..start + columns.len() * 4)
    }

    /// Fills a row of a plane from the start of `pixels`.
    pub fn pack(&self, plane: usize, pixels: &[u32], out: &mut [u8]) {
        dispatch!(Level::new(), simd => self.pack_with(simd, plane, pixels, out));
    }

    /// As `pack`, at the caller's SIMD level.
    #[inline(always)]
    pub fn pack_with<S: Simd>(&self, simd: S, plane: usize, pixels: &[u32], out: &mut [u8]) {
        let bytes: &[u8] = bytemuck::cast_slice(pixels);
        match (self.format, self.channels_first) {
            (Format::Gray, _) => {
                for (out, pixel) in out.iter_mut().zip(pixels) {
                    let (r, g, b) = (pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255);
                    *out = ((19595 * r + 38470 * g + 7471 * b + 32768) >> 16) as u8;
                }
            }
            (_, true) => {
                out.iter_mut().zip(pixels).for_each(|(out, pixel)| *out = (pixel >> (8 * plane)) as u8)
            }
            (Format::Unspecified | Format::Rgba, _) => out.copy_from_slice(&bytes[..out.len()]),
            (Format::Rgb, _) => {
                // Four pixels at a time. Each store has four bytes too many, which the next overwrites.
                let order = u8x16::load_array(simd, [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]);
                let packed =
                    |four: &[u8; 16]| u8x16::load_array_ref(simd, four).swizzle_dyn_within_blocks(order);
                let (mut out, mut fours) = (out, bytes.as_chunks().0.iter());
                while out.len() >= 16
                    && let Some(four) = fours.next()
                {
                    packed(four).store_slice(&mut out[..16]);
                    out = &mut out[12..];
                }
                let done = bytes.len() / 16 - fours.len();
                for (out, pixel) in out.as_chunks_mut().0.iter_mut().zip(&bytes.as_chunks().0[4 * done..]) {
                    let &[r, g, b, _] = pixel;
                    *out = [r, g, b];
                }
            }
        }
    }
}
