//! Quads whose paint is a light, drawn row by row.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u16x32, u32x16};
use multiplane_scene::draw::{Blend, Edge, Entry, Light, Role, WHITE};

use crate::bin::Task;
use crate::canvas::{Canvas, LANES};
use crate::color::{Color, high_halves, high_product, pick_bytes};
use crate::copy::Overlap;
use crate::fetch::load_some;

#[inline(always)]
pub(crate) fn draw<S: Simd>(simd: S, canvas: &mut Canvas, task: &Task, entry: Entry) {
    let (quad, shape, light) = (task.list.quad(entry), *task.list.shape(entry), task.list.light(entry));
    let Overlap { bounds: [left, top, right, bottom], offset } = Overlap::new(quad, task.bounds);
    let edges = if shape.has_edges() { task.list.edges(entry) } else { &[] };
    let (lanes, shift) = (i32x16::from_fn(simd, |lane| lane as i32), shape.shift());
    let (along, across) = (lanes * shape.u[0], lanes * shape.v[0]);
    let steps = [shape.u[0], shape.v[0]].map(|step| step.wrapping_mul(LANES as i32));
    // One bit more, since a slope can double it.
    let (tint, gain) = (Color::splat(simd, quad.tint), light.gain + 1);
    for y in top..bottom {
        let (columns, row) = (between(edges, left..right, offset, y), &mut canvas.rows[y]);
        let normals = if let Role::Lit(area) = task.role { Some(task.scratch.row(area, y)) } else { None };
        let first = |[a, b, c]: [i32; 3]| {
            let (x, y) = (offset[0] + columns.start as i32, offset[1] + y as i32);
            a.wrapping_mul(x).wrapping_add(b.wrapping_mul(y)).wrapping_add(c)
        };
        let mut next = (along + first(shape.u), across + first(shape.v));
        for x in columns.clone().step_by(LANES) {
            let (u, v) = next;
            next = (u + steps[0], v + steps[1]);
            let mut strength = falloff(u, v, shift);
            if strength.simd_eq(0).all_true() {
                continue;
            }
            if light.fade != 0 {
                strength = high_product(strength, cone(light, u, v));
            }
            strength = match normals.map(|normals| normals.split_at(x).1) {
                Some(normals) => {
                    let normals = load_some(simd, normals);
                    let flat = (normals << 8).simd_eq(0).all_true();
                    if flat {
                        strength >> 1
                    } else {
                        high_product(strength, shade(light, normals, u, v, shift))
                    }
                }
                None => strength >> 1,
            };
            let color = Color {
                red_blue: high_product(strength, tint.red_blue).min(WHITE >> gain) << gain,
                green_alpha: high_product(strength, tint.green_alpha).min(WHITE >> gain) << gain,
            };
            let color = if x + LANES > columns.end {
                color.only(lanes.simd_lt((columns.end - x) as i32))
            } else {
                color
            };
            row.store(x, color.onto(row.load(simd, x), Blend::Additive));
        }
    }
}

/// Those of `columns` that are inside all edges, in a row of a bin.
#[inline(always)]
pub(crate) fn between(edges: &[Edge], columns: Range<usize>, offset: [i32; 2], y: usize) -> Range<usize> {
    let (mut start, mut end) = (columns.start as i64, columns.end as i64);
    for &Edge { a, b, c } in edges {
        let a = i64::from(a);
        let at_first = a * i64::from(offset[0]) + i64::from(b) * (i64::from(offset[1]) + y as i64) + c;
        match a {
            1.. => start = start.max(-at_first.div_euclid(a)),
            ..0 => end = end.min(at_first.div_euclid(-a) + 1),
            0 => end = if at_first < 0 { 0 } else { end },
        }
    }
    if start < end { start as usize..end as usize } else { 0..0 }
}

/// `(1 - r²)²`, in both halves of each lane.
#[inline(always)]
fn falloff<S: Simd>(u: i32x16<S>, v: i32x16<S>, shift: u32) -> u16x32<S> {
    let both: u16x32<S> = ((u.abs() >> shift).min(0xffff) | (v.abs() >> shift).min(0xffff) << 16).bitcast();
    let squares = high_product(both, both);
    let within = !squares.saturating_add(pick_bytes(squares.bitcast(), [2, 3, 0, 1]).bitcast::<u16x32<S>>());
    high_product(within, within)
}

/// How much of the light its cone lets through, in both halves of each lane.
#[inline(always)]
fn cone<S: Simd>(light: &Light, u: i32x16<S>, v: i32x16<S>) -> u16x32<S> {
    let (part, whole) = (v.abs(), (u.abs() + v.abs()).max(1));
    // The float is off by at most one, and the remainder, which fits 32 bits, says which way.
    let ratio = f32x16::float_from(part) / f32x16::float_from(whole);
    let rough = i32x16::truncate_from(ratio * (1 << Light::BEARING_BITS) as f32);
    let remainder = (part << Light::BEARING_BITS) - rough * whole;
    let acute = rough + (remainder >> 31) - ((whole - 1 - remainder) >> 31);
    let bearing = u.simd_lt(0).select(-acute + (2 << Light::BEARING_BITS), acute);
    let inside: u32x16<S> = (-bearing + light.dark).max(0).min(light.fade).bitcast();
    let linear = high_halves((((inside * light.slope) >> 15).min(0xffff) << 16).bitcast());
    // `3 t² - 2 t³`, as `t² + 2 t² (1 - t)`.
    let square = high_product(linear, linear);
    square.saturating_add(high_product(square, !linear) << 1)
}

/// The light that falls on each normal, where 32768 falls on one that faces the viewer.
#[inline(always)]
fn shade<S: Simd>(light: &Light, normals: u32x16<S>, u: i32x16<S>, v: i32x16<S>, shift: u32) -> u16x32<S> {
    let bytes: i32x16<S> = normals.bitcast();
    let middle = ((bytes >> 16 & 255) + 1) >> 1;
    let (x, y) = ((bytes & 255) - middle, (bytes >> 8 & 255) - middle);
    let z = i32x16::truncate_from(f32x16::float_from((-(x * x + y * y) + 16384).max(0) << 8).sqrt());
    let (u, v) = ((u >> shift >> 1).max(-32767).min(32767), (v >> shift >> 1).max(-32767).min(32767));
    let [along, across] = light.toward;
    let (right, down) = ((u * along[0] + v * across[0]) >> 13, (u * along[1] + v * across[1]) >> 13);
    high_halves((((z << 4) + ((x * right + y * down) >> 4)).max(0).min(0xffff) << 16).bitcast())
}
