//! Circles that are round on screen. A pixel's coverage is a term for its column less one for its row.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use multiplane_scene::draw::Blend;

use super::Sweep;
use super::slab::{ALL, white};
use crate::canvas::LANES;

#[inline(always)]
pub(super) fn draw<S: Simd>(sweep: &mut Sweep<S>) {
    let ([left, top, right, bottom], gain) = (sweep.overlap.bounds, i32::from(sweep.shape.last[0]));
    let middle = ALL / 2 + gain * (ALL >> 6);
    let fall = {
        #[inline(always)]
        |at: i32x16<S>| {
            let part = at.abs() >> 12;
            (((part * part) >> 13) * gain) >> 6
        }
    };
    if !(sweep.upright && sweep.blend == Blend::Normal && !sweep.canvas.ids.wanted) {
        return sweep.each(
            #[inline(always)]
            |u, v| white((-fall(u) + middle - fall(v)).max(0).min(ALL)),
        );
    }
    for first in (top..bottom).step_by(LANES) {
        let falls = fall(sweep.rows(first)).to_array();
        for x in (left..right).step_by(LANES) {
            let (u, inside) = sweep.columns(x);
            let columns = inside.select(-fall(u) + middle, i32x16::splat(sweep.simd, 0));
            for (row, &fall) in sweep.canvas.rows[first..bottom].iter_mut().zip(&falls) {
                let color = white((columns - fall).max(0).min(ALL)).tinted(super::afresh(sweep.tint));
                row.store(x, color.onto(row.load(sweep.simd, x), Blend::Normal));
            }
        }
    }
}
