//! The last step of both compositors: finished RGBA pixels to their place in the output.

use std::ops::Range;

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

    /// Fills a row of a plane from the start of `pixels`. It is inlined so that it takes on the
    /// caller's SIMD level.
    #[inline(always)]
    pub fn pack(&self, plane: usize, pixels: &[u32], out: &mut [u8]) {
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
                // Four pixels make three words, which is far quicker than moving bytes.
                let (fours, rest) = out.as_chunks_mut::<12>();
                for (out, &[a, b, c, d]) in fours.iter_mut().zip(pixels.as_chunks::<4>().0) {
                    *out = bytemuck::cast([
                        a & 0xff_ffff | b << 24,
                        b >> 8 & 0xffff | c << 16,
                        c >> 16 & 0xff | d << 8,
                    ]);
                }
                for (out, pixel) in rest.chunks_exact_mut(3).zip(bytes[16 * fours.len()..].chunks_exact(4)) {
                    out.copy_from_slice(&pixel[..3]);
                }
            }
        }
    }
}
