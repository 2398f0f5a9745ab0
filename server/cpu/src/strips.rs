//! Upright quads that repeat, which are the images of parallax layers. They are large, and each column of
//! pixels samples the same columns of texels all the way down, so they are drawn in strips 16 pixels wide.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u16x32, u32x16};
use multiplane_scene::draw::{Paint, Quad, Shape};

use crate::canvas::{Canvas, LANES};
use crate::color::{Color, high_halves};
use crate::copy::Overlap;
use crate::fetch::{gather, look_up};
use crate::mapped::{after, along};

pub(crate) fn suit(shape: &Shape) -> bool {
    shape.repeats() != [false; 2] && !shape.has_edges() && shape.u[1] == 0 && shape.v[0] == 0
}

/// The texel of a row that each lane takes.
#[derive(Clone, Copy)]
pub(crate) struct Columns<S: Simd> {
    at: u32x16<S>,
    first: u32,
    /// They follow one another, or else at least lie within one vector.
    in_a_row: bool,
    near: bool,
}

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub fn new(at: u32x16<S>, lanes: u32x16<S>) -> Self {
        let (first, from_first) = (at[0], at - at[0]);
        Columns {
            at,
            first,
            in_a_row: from_first.simd_eq(lanes).all_true(),
            near: from_first.simd_lt(LANES as u32).all_true(),
        }
    }

    #[inline(always)]
    pub fn read(&self, row: &[u32]) -> u32x16<S> {
        if !self.near {
            return gather(row, self.at);
        }
        let texels = u32x16::from_slice(self.at.simd, &row[self.first as usize..][..LANES]);
        if self.in_a_row { texels } else { look_up(texels, self.at - self.first) }
    }
}

#[inline(always)]
pub(crate) fn draw<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    quad: &Quad,
    shape: &Shape,
    texels: &[u32],
    overlap: Overlap,
) {
    match quad.paint() {
        Paint::Linear => draw_as::<S, true>(simd, canvas, quad, shape, texels, overlap),
        _ => draw_as::<S, false>(simd, canvas, quad, shape, texels, overlap),
    }
}

#[inline(always)]
fn draw_as<S: Simd, const LINEAR: bool>(
    simd: S,
    canvas: &mut Canvas,
    quad: &Quad,
    shape: &Shape,
    texels: &[u32],
    overlap: Overlap,
) {
    let Overlap { bounds: [left, top, right, bottom], offset } = overlap;
    let (texels, stride, shift) = (&texels[quad.texel as usize..], quad.stride as usize, shape.shift());
    let (tint, blend) = (Color::splat(simd, quad.tint), quad.blend());
    let lanes = u32x16::from_fn(simd, |lane| lane as u32);
    // Sixteen pixels along an axis: the texel under each, the next one, and the weight of that.
    let sample = {
        #[inline(always)]
        |axis: usize, first: usize| {
            let [step, start] = if axis == 0 { [shape.u[0], shape.u[2]] } else { [shape.v[1], shape.v[2]] };
            let at = along::<S, true>(
                shape,
                axis,
                (lanes.bitcast::<i32x16<S>>() + (offset[axis] + first as i32)) * step + start,
            );
            let part: u16x32<S> = high_halves((at << (32 - shift)).bitcast());
            (at >> shift, after(shape, axis, at >> shift), part)
        }
    };
    for first_row in (top..bottom).step_by(LANES) {
        let (upper, lower, down) = sample(1, first_row);
        let (upper, lower, down) =
            (upper.to_array(), lower.to_array(), down.bitcast::<u32x16<S>>().to_array());
        for x in (left..right).step_by(LANES) {
            let (near, far, across) = sample(0, x);
            let (near, far) = (Columns::new(near, lanes), Columns::new(far, lanes));
            let inside = lanes.simd_lt((right - x) as u32);
            let tint = tint.only(inside);
            let read = {
                #[inline(always)]
                |y: u32| {
                    let row = &texels[y as usize * stride..];
                    let color = Color::from_texels(near.read(row));
                    if LINEAR { color.mix(Color::from_texels(far.read(row)), across) } else { color }
                }
            };
            // One row's lower texels are often the next one's upper.
            let mut last = (u32::MAX, tint);
            for (at, y) in (first_row..bottom).take(LANES).enumerate() {
                let mut color = if LINEAR && last.0 == upper[at] { last.1 } else { read(upper[at]) };
                if LINEAR {
                    last = (lower[at], read(lower[at]));
                    color = color.mix(last.1, u32x16::splat(simd, down[at]).bitcast());
                }
                if canvas.ids.wanted {
                    canvas.ids.mark_row(x, y, inside & color.is_solid(), quad.id);
                }
                let row = &mut canvas.rows[y];
                row.store(x, color.tinted(tint).onto(row.load(simd, x), blend));
            }
        }
    }
}
