//! The jobs that a blur is made of: convolving and stretching, along one axis.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};
use multiplane_scene::draw::{Area, BIN, MOST_STEP, MOST_WEIGHTS};

use crate::canvas::LANES;
use crate::color::{Color, high_halves, high_product};
use crate::fetch::{load_some, look_up, store_some};
use crate::scratch::Target;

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
    for (at, out) in out.chunks_mut(LANES).enumerate() {
        let mut sum = Color::splat(simd, [0; 4]);
        for (row, &weight) in rows.iter().zip(weights) {
            let color = Color::from_texels(load_some(simd, &row[at * LANES..]));
            sum.red_blue += high_product(color.red_blue, u16x32::splat(simd, weight));
            sum.green_alpha += high_product(color.green_alpha, u16x32::splat(simd, weight));
        }
        store_some(sum.opaque_pixels(), out);
    }
}

#[inline(always)]
pub(crate) fn stretch_down<S: Simd>(simd: S, target: &mut Target, from: Area, first: u32, shift: u32) {
    let source = target.source;
    for y in 0..target.rows() {
        let at = first + 2 * y as u32;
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
        for (out, start) in target.row(y).chunks_mut(LANES).zip((first..).step_by(2 * LANES)) {
            let (texels, at) = (load_some(simd, &row[(start >> shift) as usize..]), lanes + start);
            let (left, part) =
                ((at >> shift) - (start >> shift), high_halves((at << (32 - shift)).bitcast()));
            let right = Color::from_texels(look_up(texels, left + 1));
            store_some(Color::from_texels(look_up(texels, left)).mix(right, part).opaque_pixels(), out);
        }
    }
}
