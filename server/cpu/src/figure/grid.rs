//! Heat maps: texels that are squares or hexagons, with anti-aliased sides.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u16x32, u32x16};
use multiplane_scene::draw::{Form, Ramp, Ramps, Shape};

use super::Sweep;
use crate::canvas::LANES;
use crate::color::{Color, high_halves};
use crate::fetch::{gather, gather_pairs};
use crate::mapped::along;
use crate::strips::Columns;

#[inline(always)]
pub(super) fn draw<S: Simd>(sweep: &mut Sweep<S>, texels: &[u32], stride: u32, ramps: &Ramps) {
    let grid = Grid { shape: sweep.shape, texels, stride, ramps };
    match (sweep.shape.form(), sweep.upright) {
        (Form::Hexagons, _) => sweep.each(
            #[inline(always)]
            |u, v| grid.hexagons(u, v),
        ),
        (_, false) => sweep.each(
            #[inline(always)]
            |u, v| grid.squares(u, v),
        ),
        (_, true) => grid.strips(sweep),
    }
}

struct Grid<'a> {
    shape: &'a Shape,
    texels: &'a [u32],
    stride: u32,
    ramps: &'a Ramps,
}

/// The share of what lies ahead, in both halves of each lane. `at` is 0 on the side between two texels.
#[inline(always)]
fn ramp<S: Simd>(Ramp { width, slope }: Ramp, at: i32x16<S>) -> u16x32<S> {
    let along = (at + (width >> 1)).max(0);
    let part =
        along.simd_ge(width).select(u32x16::splat(at.simd, u32::MAX), along.bitcast::<u32x16<S>>() * slope);
    high_halves(part.bitcast())
}

impl Grid<'_> {
    /// The column or row before each pixel, and the share of the next.
    #[inline(always)]
    fn locate<S: Simd>(&self, axis: usize, at: i32x16<S>) -> (u32x16<S>, u16x32<S>) {
        let (at, shift) = (along::<S, false>(self.shape, axis, at), self.shape.shift());
        let (whole, fraction) = (at >> shift, (at & ((1 << shift) - 1)).bitcast::<i32x16<S>>());
        let sharp = ramp(self.ramps[axis], fraction - (1 << (shift - 1)));
        if self.shape.form() != Form::Smooth {
            return (whole, sharp);
        }
        let inner = (whole - 2).simd_lt(u32::from(self.shape.last[axis]).saturating_sub(4));
        let smooth: u32x16<S> = high_halves((at << (32 - shift)).bitcast()).bitcast();
        (whole, inner.select(smooth, sharp.bitcast()).bitcast())
    }

    #[inline(always)]
    fn squares<S: Simd>(&self, u: i32x16<S>, v: i32x16<S>) -> Color<S> {
        let ((x, across), (y, down)) = (self.locate(0, u), self.locate(1, v));
        let at = y * self.stride + x;
        let ((a, b), (c, d)) = (gather_pairs(self.texels, at), gather_pairs(self.texels, at + self.stride));
        let lower = Color::from_texels(c).mix(Color::from_texels(d), across);
        Color::from_texels(a).mix(Color::from_texels(b), across).mix(lower, down)
    }

    /// A row of texels is read and mixed once for all the rows of pixels that need it.
    #[inline(always)]
    fn strips<S: Simd>(&self, sweep: &mut Sweep<S>) {
        let ([left, top, right, bottom], simd) = (sweep.overlap.bounds, sweep.simd);
        for first in (top..bottom).step_by(LANES) {
            let (rows, down) = self.locate(1, sweep.rows(first));
            let (rows, down) = (rows.to_array(), down.bitcast::<u32x16<S>>().to_array());
            for x in (left..right).step_by(LANES) {
                let (u, inside) = sweep.columns(x);
                let ((columns, across), lanes) = (self.locate(0, u), sweep.lanes().bitcast());
                let columns = Columns::new(columns, lanes);
                let read = {
                    #[inline(always)]
                    |y: u32| {
                        let row = &self.texels[y as usize * self.stride as usize..];
                        Color::from_texels(columns.read(row))
                            .mix(Color::from_texels(columns.read(&row[1..])), across)
                    }
                };
                let (mut held, mut upper, mut lower) = (rows[0], read(rows[0]), read(rows[0] + 1));
                for lane in 0..LANES.min(bottom - first) {
                    let row = rows[lane];
                    if row == held + 1 {
                        (upper, lower) = (lower, read(row + 1));
                    } else if row != held {
                        (upper, lower) = (read(row), if row + 1 == held { upper } else { read(row + 1) });
                    }
                    held = row;
                    sweep.put(
                        x,
                        first + lane,
                        inside,
                        upper.mix(lower, u32x16::splat(simd, down[lane]).bitcast()),
                    );
                }
            }
        }
    }

    /// A pixel lies between the middles of three hexagons. Two are the same in both halves of a rhombus.
    #[inline(always)]
    fn hexagons<S: Simd>(&self, u: i32x16<S>, v: i32x16<S>) -> Color<S> {
        let (shift, [right, bottom]) = (self.shape.shift(), self.shape.last);
        let one = 1 << shift;
        let (row, t) = (v >> shift, v & (one - 1));
        let odd = row & 1;
        let skewed = u - (((odd << shift) + t) >> 1);
        let (column, s) = (skewed >> shift, skewed & (one - 1));
        let far = (s + t).simd_ge(one);
        let color = {
            #[inline(always)]
            |x: i32x16<S>, y: i32x16<S>| {
                let at =
                    y.max(0).min(i32::from(bottom)) * self.stride as i32 + x.max(0).min(i32::from(right));
                Color::from_texels(gather(self.texels, at.bitcast()))
            }
        };
        let lead = {
            #[inline(always)]
            |sum: i32x16<S>| far.select(sum - 2 * one, -sum + one)
        };
        let third = color(far.select(column + odd + 1, column), far.select(row + 1, row));
        let share = ramp(self.ramps[1], lead(s + s + t)).min(ramp(self.ramps[2], lead(s + t + t)));
        color(column + 1, row).mix(color(column + odd, row + 1), ramp(self.ramps[0], t - s)).mix(third, share)
    }
}
