//! The jobs that a blur is made of: convolving and stretching, along one axis.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};
use multiplane_scene::draw::{Area, BIN, MOST_STEP, MOST_WEIGHTS};

use crate::canvas::LANES;
use crate::color::{Color, high_halves, high_product};
use crate::fetch::{load_some, look_up, store_some};
use crate::scratch::{AHEAD, Target};

/// The most texels that a row reads at one phase of its step, with room for a whole last vector.
const PHASE: usize = BIN + MOST_WEIGHTS;

#[derive(Clone, Copy)]
pub(crate) struct Taps<'a> {
    pub first: isize,
    pub step: usize,
    pub weights: &'a [u16],
}

#[inline(always)]
pub(crate) fn convolve_down<S: Simd>(simd: S, target: &mut Target, from: Area, taps: Taps) {
    let (source, mut rows) = (target.source, [&[][..]; MOST_WEIGHTS]);
    for y in 0..target.rows() {
        let first = taps.first + (y * taps.step) as isize;
        let tap_at = |row: isize| (row - first).clamp(0, taps.weights.len() as isize) as usize;
        let inside = tap_at(0)..tap_at(from.size[1] as isize);
        for (row, tap) in rows.iter_mut().zip(inside.clone()) {
            *row = source.row(from, (first + tap as isize) as usize);
        }
        for next in taps.weights.len()..taps.weights.len() + taps.step {
            source.prefetch(from, (first + next as isize) as usize);
        }
        target.prefetch(y);
        weigh(simd, &rows, &taps.weights[inside], target.row(y));
    }
}

/// Each row is dealt out by the phase of its step, so that the texels under one weight lie side by side.
#[inline(always)]
pub(crate) fn convolve_across<S: Simd>(simd: S, target: &mut Target, from: Area, taps: Taps) {
    let Taps { first, step, weights } = taps;
    let (source, mut phases) = (target.source, [[0; PHASE]; MOST_STEP]);
    let read = (target.job.area.size[0] as usize - 1) * step + weights.len();
    let inside = |at: isize| at.clamp(0, from.size[0] as isize) as usize;
    // Every row fills the same places, so those past the ends of `from` stay clear.
    let (texels, missing) = (inside(first)..inside(first + read as isize), (-first).max(0) as usize);
    let shift = step.ilog2();
    for y in 0..target.rows() {
        source.prefetch(from.part([texels.start as u32, 0], [texels.len() as u32, from.size[1]]), y + AHEAD);
        target.prefetch(y);
        let row = &source.row(from, y)[texels.clone()];
        if step == 1 {
            phases[0][missing.min(read)..][..row.len()].copy_from_slice(row);
        } else {
            for (&texel, at) in row.iter().zip(missing..) {
                phases[at & (step - 1) & (MOST_STEP - 1)][at >> shift] = texel;
            }
        }
        let mut rows = [&[][..]; MOST_WEIGHTS];
        for (tap, row) in rows.iter_mut().enumerate().take(weights.len()) {
            *row = &phases[tap & (step - 1)][tap >> shift..];
        }
        weigh(simd, &rows, weights, target.row(y));
    }
}

/// Fills `out` with the weighted sum of some rows.
#[inline(always)]
fn weigh<S: Simd>(simd: S, rows: &[&[u32]], weights: &[u16], out: &mut [u32]) {
    // Two vectors at a time share the work of finding a row and its weight, and their sums still fit in registers.
    let (pairs, rest) = out.as_chunks_mut::<{ 2 * LANES }>();
    for (at, out) in pairs.iter_mut().enumerate() {
        let (mut left, mut right) = (Color::splat(simd, [0; 4]), Color::splat(simd, [0; 4]));
        for (row, &weight) in rows.iter().zip(weights) {
            let texels = &row.as_chunks::<{ 2 * LANES }>().0[at];
            left = add(left, u32x16::from_slice(simd, &texels[..LANES]), weight);
            right = add(right, u32x16::from_slice(simd, &texels[LANES..]), weight);
        }
        left.opaque_pixels().store_slice(&mut out[..LANES]);
        right.opaque_pixels().store_slice(&mut out[LANES..]);
    }
    for (at, out) in rest.chunks_mut(LANES).enumerate() {
        let mut sum = Color::splat(simd, [0; 4]);
        for (row, &weight) in rows.iter().zip(weights) {
            sum = add(sum, load_some(simd, &row[(2 * pairs.len() + at) * LANES..]), weight);
        }
        store_some(sum.opaque_pixels(), out);
    }
}

#[inline(always)]
fn add<S: Simd>(sum: Color<S>, texels: u32x16<S>, weight: u16) -> Color<S> {
    let (color, weight) = (Color::from_texels(texels), u16x32::splat(texels.simd, weight));
    Color {
        red_blue: sum.red_blue + high_product(color.red_blue, weight),
        green_alpha: sum.green_alpha + high_product(color.green_alpha, weight),
    }
}

#[inline(always)]
pub(crate) fn stretch_down<S: Simd>(simd: S, target: &mut Target, from: Area, first: u32, shift: u32) {
    let source = target.source;
    for y in 0..target.rows() {
        let at = first + 2 * y as u32;
        source.prefetch(from, (at >> shift) as usize + AHEAD);
        target.prefetch(y);
        let (upper, lower) =
            (source.row(from, (at >> shift) as usize), source.row(from, (at >> shift) as usize + 1));
        let part = u16x32::splat(simd, (at << (16 - shift)) as u16);
        for (out, x) in target.row(y).chunks_mut(LANES).zip((0..).step_by(LANES)) {
            let (upper, lower) = (load_some(simd, &upper[x..]), load_some(simd, &lower[x..]));
            store_some(Color::from_texels(upper).mix(Color::from_texels(lower), part).opaque_pixels(), out);
        }
    }
}

/// It at least doubles, so one vector of texels serves a vector of samples.
#[inline(always)]
pub(crate) fn stretch_across<S: Simd>(simd: S, target: &mut Target, from: Area, first: u32, shift: u32) {
    let (source, lanes) = (target.source, u32x16::from_fn(simd, |lane| 2 * lane as u32));
    for y in 0..target.rows() {
        let row = source.row(from, y);
        target.prefetch(y);
        for (out, start) in target.row(y).chunks_mut(LANES).zip((first..).step_by(2 * LANES)) {
            let (texels, at) = (load_some(simd, &row[(start >> shift) as usize..]), lanes + start);
            let (left, part) =
                ((at >> shift) - (start >> shift), high_halves((at << (32 - shift)).bitcast()));
            let right = Color::from_texels(look_up(texels, left + 1));
            store_some(Color::from_texels(look_up(texels, left)).mix(right, part).opaque_pixels(), out);
        }
    }
}
