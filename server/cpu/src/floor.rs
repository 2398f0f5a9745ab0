//! The solid quads that a bin begins with, which are usually a tilemap. They are copied as they are, in
//! 8 bits. Only the pixels that later quads touch are lifted into the canvas and brought back.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use multiplane_scene::draw::{BIN, Paint, Quad, Shape, WHITE};

use crate::canvas::{Canvas, LANES};
use crate::color::Color;
use crate::copy::Overlap;
use crate::mapped::along;
use crate::strips::Columns;

#[repr(C, align(64))]
pub(crate) struct Floor {
    rows: [[u32; BIN]; BIN],
    /// For each row, a bit for each vector of it that is in the canvas.
    lifted: [u8; BIN],
}

impl Floor {
    pub fn new() -> Box<Floor> {
        Box::new(Floor { rows: [[0; BIN]; BIN], lifted: [0; BIN] })
    }

    /// Whether 8 bits hold a background exactly, whether or not it is premultiplied.
    pub fn suits(background: [u16; 4]) -> bool {
        matches!(background[3], 0 | WHITE) && background.iter().all(|channel| channel % 256 == 0)
    }

    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, background: [u16; 4], [left, top, right, bottom]: [usize; 4]) {
        let background =
            u32x16::splat(simd, u32::from_le_bytes(background.map(|channel| (channel >> 8) as u8)));
        for row in &mut self.rows[..bottom - top] {
            row.as_chunks_mut().0[..(right - left).div_ceil(LANES)]
                .iter_mut()
                .for_each(|pixels| background.store_array(pixels));
        }
        self.lifted = [0; BIN];
    }

    #[inline(always)]
    pub fn lay(
        &mut self,
        quad: &Quad,
        texels: &[u32],
        Overlap { bounds: [left, top, right, bottom], offset }: Overlap,
    ) {
        let (width, stride) = (right - left, isize::from(quad.stride));
        let (first_row, along) = (
            quad.texel as isize + (offset[1] as isize + top as isize) * stride,
            offset[0] as isize + left as isize,
        );
        let rows = &mut self.rows[top..bottom];
        if quad.paint() == Paint::MirroredCopy {
            for (row, y) in rows.iter_mut().zip(0..) {
                let texels = &texels[(first_row + y * stride - along + 1) as usize - width..][..width];
                row[left..right]
                    .iter_mut()
                    .zip(texels.iter().rev())
                    .for_each(|(pixel, texel)| *pixel = *texel);
            }
            return;
        }
        let first = (first_row + along) as usize;
        match width {
            16.. => copy_columns::<16>(rows, left, width, texels, first, stride),
            8.. => copy_columns::<8>(rows, left, width, texels, first, stride),
            4.. => copy_columns::<4>(rows, left, width, texels, first, stride),
            2.. => copy_columns::<2>(rows, left, width, texels, first, stride),
            _ => copy_columns::<1>(rows, left, width, texels, first, stride),
        }
    }

    /// As `lay`, for a quad that is upright and has no edges.
    #[inline(always)]
    pub fn stretch<S: Simd>(
        &mut self,
        simd: S,
        quad: &Quad,
        shape: &Shape,
        texels: &[u32],
        overlap: Overlap,
    ) {
        let Overlap { bounds: [left, top, right, bottom], offset } = overlap;
        let lanes = u32x16::from_fn(simd, |lane| lane as u32);
        let texels_from = {
            #[inline(always)]
            |axis: usize, first: usize| {
                let [step, start] =
                    if axis == 0 { [shape.u[0], shape.u[2]] } else { [shape.v[1], shape.v[2]] };
                let pixels = lanes.bitcast::<i32x16<S>>() + (offset[axis] + first as i32);
                along::<S, false>(shape, axis, pixels * step + start) >> shape.shift()
            }
        };
        let mut strips = [Columns::new(lanes, lanes); BIN / LANES];
        let strips = &mut strips[..(right - left).div_ceil(LANES)];
        for (strip, x) in strips.iter_mut().zip((left..).step_by(LANES)) {
            *strip = Columns::new(texels_from(0, x), lanes);
        }
        let (mut line, mut held) = ([[0; LANES]; BIN / LANES], u32::MAX);
        for first in (top..bottom).step_by(LANES) {
            for (row, y) in self.rows[first..bottom].iter_mut().zip(texels_from(1, first).to_array()) {
                if std::mem::replace(&mut held, y) != y {
                    let texels = &texels[quad.texel as usize + y as usize * quad.stride as usize..];
                    for (pixels, strip) in line.iter_mut().zip(&*strips) {
                        strip.read(texels).store_array(pixels);
                    }
                }
                row[left..right].copy_from_slice(&line.as_flattened()[..right - left]);
            }
        }
    }

    /// Notes that something will be drawn in a part of the bin.
    #[inline(always)]
    pub fn touch(&mut self, [left, top, right, bottom]: [usize; 4]) {
        let vectors = ((1u32 << right.div_ceil(LANES)) - (1 << (left / LANES))) as u8;
        self.lifted[top..bottom].iter_mut().for_each(|lifted| *lifted |= vectors);
    }

    /// Copies all that has been touched into the canvas.
    #[inline(always)]
    pub fn lift<S: Simd>(&self, simd: S, canvas: &mut Canvas) {
        for ((pixels, row), &(mut lifted)) in self.rows.iter().zip(&mut *canvas.rows).zip(&self.lifted) {
            while lifted != 0 {
                let x = lifted.trailing_zeros() as usize * LANES;
                row.store(x, Color::from_texels(u32x16::from_slice(simd, &pixels[x..x + LANES])));
                lifted &= lifted - 1;
            }
        }
    }

    /// Its pixels, and which vectors of them were lifted.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> (&mut [u32; BIN], u8) {
        (&mut self.rows[y], self.lifted[y])
    }
}

/// Copies N pixels at a time, down the rows. The last N may overlap those before them.
#[inline(always)]
fn copy_columns<const N: usize>(
    rows: &mut [[u32; BIN]],
    left: usize,
    width: usize,
    texels: &[u32],
    first: usize,
    stride: isize,
) {
    let mut along = 0;
    while along < width {
        let along_now = along.min(width - N);
        let (x, mut at) = ((left + along_now).min(BIN - N), first + along_now);
        for row in &mut *rows {
            row[x..x + N].copy_from_slice(&texels[at..][..N]);
            at = at.wrapping_add_signed(stride);
        }
        along += N;
    }
}
