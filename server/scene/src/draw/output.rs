//! The last step of both compositors: finished RGBA pixels to the view's format.

use super::Format;

/// Fills `out` from the start of `pixels`. It is inlined so that it takes on the caller's SIMD level.
#[inline(always)]
pub fn pack(format: Format, pixels: &[u32], out: &mut [u8]) {
    let bytes: &[u8] = bytemuck::cast_slice(pixels);
    match format {
        Format::Unspecified | Format::Rgba => out.copy_from_slice(&bytes[..out.len()]),
        Format::Rgb => {
            for (out, &[r, g, b, _]) in out.as_chunks_mut::<3>().0.iter_mut().zip(bytes.as_chunks::<4>().0) {
                *out = [r, g, b];
            }
        }
        Format::Gray => {
            for (out, pixel) in out.iter_mut().zip(pixels) {
                let (r, g, b) = (pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255);
                *out = ((19595 * r + 38470 * g + 7471 * b + 32768) >> 16) as u8;
            }
        }
    }
}
