//! The jobs that change each texel by itself: a colour matrix and a mask.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u16x32, u32x16};
use multiplane_scene::draw::{Area, MATRIX_BITS};

use crate::canvas::LANES;
use crate::color::{Color, pick_bytes};
use crate::fetch::{load_some, store_some};
use crate::scratch::Target;

#[inline(always)]
pub(crate) fn matrix<S: Simd>(simd: S, target: &mut Target, factors: &[[i32; 5]; 4]) {
    for y in 0..target.rows() {
        target.prefetch(y);
        for out in target.row(y).chunks_mut(LANES) {
            let texels = load_some(simd, out);
            let clear = texels.simd_lt(1 << 24);
            if clear.all_true() {
                continue;
            }
            let opaque = texels.simd_ge(255 << 24).all_true();
            let straight = if opaque { texels } else { Color::from_texels(texels).pixels() };
            let (red, green) = (channel(straight, &factors[0]), channel(straight, &factors[1]));
            let (blue, alpha) = (channel(straight, &factors[2]), channel(straight, &factors[3]));
            let factor = alpha + (alpha >> 8);
            let color = Color {
                red_blue: (red | blue << 16).bitcast(),
                green_alpha: (green | alpha << 16).bitcast(),
            };
            let premultiply = Color {
                red_blue: (factor | factor << 16).bitcast(),
                green_alpha: (factor | 0xffff_0000).bitcast(),
            };
            store_some(color.tinted(premultiply.only(!clear)).texels(), out);
        }
    }
}

/// One row of a matrix, from 0 to `WHITE`.
#[inline(always)]
fn channel<S: Simd>(straight: u32x16<S>, &[red, green, blue, alpha, offset]: &[i32; 5]) -> u32x16<S> {
    let bytes: i32x16<S> = straight.bitcast();
    let sum = (bytes & 255) * red
        + (bytes >> 8 & 255) * green
        + (bytes >> 16 & 255) * blue
        + (bytes >> 24 & 255) * alpha
        + offset;
    (sum.max(0).min(255 << MATRIX_BITS) >> (MATRIX_BITS - 8)).bitcast()
}

#[inline(always)]
pub(crate) fn mask<S: Simd>(simd: S, target: &mut Target, mask: Area, invert: bool) {
    let (source, flip) = (target.source, if invert { u32::MAX } else { 0 });
    for y in 0..target.rows() {
        target.prefetch(y);
        let mask = source.row(mask, y);
        for (out, mask) in target.row(y).chunks_mut(LANES).zip(mask.chunks(LANES)) {
            let kept: u16x32<S> = pick_bytes((load_some(simd, mask) ^ flip).bitcast(), [3; 4]).bitcast();
            store_some(Color::from_texels(load_some(simd, out)).faded(kept).opaque_pixels(), out);
        }
        let Some(ids) = target.id_row(y) else { continue };
        for (ids, mask) in ids.chunks_mut(LANES).zip(mask.chunks(LANES)) {
            let kept = (load_some(simd, mask) ^ flip).simd_ge(128 << 24);
            store_some(kept.select(load_some(simd, ids), u32x16::splat(simd, source.no_id)), ids);
        }
    }
}
