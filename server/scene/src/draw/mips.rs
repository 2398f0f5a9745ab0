//! The smaller copies of a linear sheet's frames. Each is made from its own frame alone, so none bleeds.
//!
//! A frame that reaches its edges may be a tile, so its copies cover exactly what it does. One that
//! fades out before them gets copies with a clear border, which reach a little further: without that
//! its outline would harden as it shrank, and flicker as it moved.

use glam::DVec2;

use super::average::{Averager, Source};
use super::{Region, Texture};

/// How many copies a free-standing frame has after the first of one texel. Each is a quarter as strong,
/// so any more would be clear.
const SPECKS: u32 = 3;

#[derive(Clone, Copy)]
pub(crate) struct Mip {
    pub region: Region,
    /// Its top left and bottom right corners, as fractions of the frame.
    pub corners: [DVec2; 2],
}

/// The most texels that the copies of a frame take.
pub(crate) fn mip_texels([width, height]: [u32; 2]) -> usize {
    let area = |level: u32| (width.div_ceil(1 << level) + 2) * (height.div_ceil(1 << level) + 2);
    (1..=halvings([width, height]) + SPECKS).map(area).sum::<u32>() as usize
}

fn halvings([width, height]: [u32; 2]) -> u32 {
    width.max(height).next_power_of_two().ilog2()
}

impl Texture {
    /// Adds the copies of a region, each half the size of the last, and lists them in `mips`.
    pub(crate) fn add_mips(&mut self, frame: Region, mips: &mut Vec<Mip>) {
        let mut size = frame.size.map(|side| side as usize);
        let border = usize::from(stands_free(self.of(frame), size));
        let mut texels = framed(size, border, |y, row| {
            row.copy_from_slice(&self.of(frame)[y * size[0]..][..size[0]]);
        });
        for level in 1..=halvings(frame.size) + SPECKS * border as u32 {
            let (half, stride) = (size.map(|side| side.div_ceil(2)), size[0] + 2 * border);
            // An odd side takes in the border where there is one, and is otherwise stretched.
            let taken = if border == 1 { half.map(|side| 2 * side) } else { size };
            let pixels = bytemuck::cast_slice(&texels[border * (stride + 1)..]);
            let (source, mut averager) = (Source { pixels, stride, size: taken }, Averager::new(taken, half));
            texels = framed(half, border, |y, row| averager.row(source, y, false, row));
            size = half;

            let region = self
                .add(size.map(|side| (side + 2 * border) as u32), true, |out| out.copy_from_slice(&texels));
            let texel = f64::from(1 << level) / DVec2::from(frame.size.map(f64::from));
            let grown = [-texel, texel * DVec2::from(size.map(|side| side as f64 + 1.0))];
            mips.push(Mip { region, corners: if border == 1 { grown } else { [DVec2::ZERO, DVec2::ONE] } });
        }
    }
}

/// An image whose rows `fill` writes, within a clear border.
fn framed([width, height]: [usize; 2], border: usize, mut fill: impl FnMut(usize, &mut [u32])) -> Vec<u32> {
    let stride = width + 2 * border;
    let mut texels = vec![0; stride * (height + 2 * border)];
    (0..height).for_each(|y| fill(y, &mut texels[(y + border) * stride + border..][..width]));
    texels
}

/// Whether a frame's outermost texels are much clearer than the whole of it.
fn stands_free(texels: &[u32], [width, height]: [usize; 2]) -> bool {
    let alpha = |texel: &u32| u64::from(texel >> 24);
    let sides = texels.chunks(width).flat_map(|row| [&row[0], &row[width - 1]]);
    let rim: u64 =
        texels[..width].iter().chain(&texels[(height - 1) * width..]).chain(sides).map(alpha).sum();
    4 * rim * (texels.len() as u64) < texels.iter().map(alpha).sum::<u64>() * 2 * (width + height) as u64
}
