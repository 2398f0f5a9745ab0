//! Boxes with round corners, which circles, lines and bars are too.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use multiplane_scene::draw::Slab;

use super::Sweep;
use crate::canvas::LANES;
use crate::color::Color;

/// The coverage of a whole pixel.
pub(super) const ALL: i32 = 1 << 15;

/// Where pixels are along one axis of a slab.
#[derive(Clone, Copy)]
struct Along<T> {
    /// How much of each is between the two sides.
    band: T,
    /// How far it is past the start of the corner, and the square of that in radii, where 2^28 is one.
    past: T,
    square: T,
}

#[inline(always)]
fn along<S: Simd>(slab: &Slab, axis: usize, at: i32x16<S>) -> Along<i32x16<S>> {
    let (half, radius) = (slab.half[axis], slab.radius[axis]);
    let [least, most] = if axis == 0 { slab.span } else { [-half, half] };
    let band = ((at + Slab::PIXEL / 2).min(most) - (at - Slab::PIXEL / 2).max(least)).max(0) >> 1;
    let past = at.abs() - (half - radius);
    let part = ((past.min(radius + radius / 2) >> 8) * slab.inverse[axis]) >> 16;
    Along { band, past, square: part * part }
}

impl<S: Simd> Along<i32x16<S>> {
    #[inline(always)]
    fn to_arrays(self) -> Along<[i32; LANES]> {
        Along { band: self.band.to_array(), past: self.past.to_array(), square: self.square.to_array() }
    }
}

impl Along<[i32; LANES]> {
    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S, lane: usize) -> Along<i32x16<S>> {
        Along {
            band: i32x16::splat(simd, self.band[lane]),
            past: i32x16::splat(simd, self.past[lane]),
            square: i32x16::splat(simd, self.square[lane]),
        }
    }
}

#[inline(always)]
fn coverage<S: Simd>(slab: &Slab, u: Along<i32x16<S>>, v: Along<i32x16<S>>) -> i32x16<S> {
    let area = (u.band * v.band) >> 15;
    // Half of the radius in the pixel's direction, in 64ths, turns a difference of squares into a distance.
    let (across, down) = (slab.radius[0] >> 11, slab.radius[1] >> 11);
    let gain = (((u.square >> 20).min(256) * (across - down)) >> 8) + down;
    if slab.radius[0] == 0 {
        return area;
    }
    let within = ((-u.square + (1 << 28) - v.square) >> 13).max(-ALL);
    let corner = (((within * gain) >> 6) + ALL / 2).max(0);
    (u.past | v.past).simd_lt(0).select(area, area.min(corner))
}

#[inline(always)]
pub(super) fn white<S: Simd>(coverage: i32x16<S>) -> Color<S> {
    let level = (coverage << 1) - (coverage >> 7);
    let both = (level | level << 16).bitcast();
    Color { red_blue: both, green_alpha: both }
}

#[inline(always)]
pub(super) fn draw<S: Simd>(sweep: &mut Sweep<S>, slab: &Slab, hole: Option<&Slab>) {
    match (sweep.upright, hole) {
        (true, None) => strips::<S, false>(sweep, *slab, *slab),
        (true, Some(hole)) => strips::<S, true>(sweep, *slab, *hole),
        (false, _) => sweep.each(
            #[inline(always)]
            |u, v| {
                let outer = coverage(slab, along(slab, 0, u), along(slab, 1, v));
                white(match hole {
                    Some(hole) => (outer - coverage(hole, along(hole, 0, u), along(hole, 1, v))).max(0),
                    None => outer,
                })
            },
        ),
    }
}

#[inline(always)]
fn strips<S: Simd, const HOLE: bool>(sweep: &mut Sweep<S>, slab: Slab, hole: Slab) {
    let ([left, top, right, bottom], simd) = (sweep.overlap.bounds, sweep.simd);
    for first in (top..bottom).step_by(LANES) {
        let v = sweep.rows(first);
        let (rows, hole_rows) = (along(&slab, 1, v).to_arrays(), along(&hole, 1, v).to_arrays());
        for x in (left..right).step_by(LANES) {
            let (u, inside) = sweep.columns(x);
            let (columns, hole_columns) = (along(&slab, 0, u), along(&hole, 0, u));
            for lane in 0..LANES.min(bottom - first) {
                let mut covered = coverage(&slab, columns, rows.splat(simd, lane));
                if HOLE {
                    covered = (covered - coverage(&hole, hole_columns, hole_rows.splat(simd, lane))).max(0);
                }
                sweep.put(x, first + lane, inside, white(covered));
            }
        }
    }
}
