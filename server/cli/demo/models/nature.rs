//! The ground, and what grows on it.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2, vec3a};
use libm::sinf;

use super::Model;
use crate::demo::paint::{ease, heading, noise, rgb, speckle};

/// The height of the sides of a ground tile.
const CLIFF: f32 = 2.3;
pub const WOOD: u32 = 0x7a5236;

/// Rows of bricks, stones or roof tiles of this size, each a little unlike the next.
pub fn courses(at: Vec2, size: Vec2, color: u32) -> Vec3A {
    let at = at / size + Vec2::X * (at.y / size.y).floor() / 2.0;
    let joint = (at.fract_gl() * size).min_element() < 0.02;
    rgb(color) * if joint { 0.82 } else { 0.94 + 0.12 * speckle(at) }
}

/// `wall` is given the depth below the top. Tiles overlap a little, so that no seam shows.
fn ground(top: impl Fn(Vec2) -> Vec3A, wall: impl Fn(Vec2) -> Vec3A) -> Model {
    let mut model = Model::default();
    model.block(Vec3A::Z * -CLIFF, vec3a(1.04, 1.04, CLIFF), top, |at| wall(vec2(at.x + 0.52, CLIFF - at.y)));
    model
}

/// A tile of `top` over a rock face.
fn turf(rng: &mut Rng, top: impl Fn(Vec2) -> Vec3A) -> Model {
    let seed = 99.0 * rng.f32();
    let rock = |at: Vec2| {
        let (lip, warp) = (0.07 + 0.1 * noise(vec2(at.x * 9.0, seed), 9.0), noise(at * 3.0 + seed, 3.0));
        let strata = courses(at + vec2(seed, 0.16 * warp), vec2(0.6, 0.22), 0xb59672);
        if at.y < lip { rgb(0x66a040) } else { strata * (0.7 + 0.3 * ease(0.0, 0.15, at.y - lip)) }
    };
    ground(|at| top(at + seed.floor()), rock)
}

pub fn grass(rng: &mut Rng) -> Model {
    turf(rng, |at| rgb(0x7cb84a).lerp(rgb(0x92c654), 0.5 * noise(at * 4.0, 4.0) + 0.5 * speckle(at * 22.0)))
}

pub fn wheat(rng: &mut Rng) -> Model {
    turf(rng, |at| {
        rgb(0xc89c3c).lerp(rgb(0xf0d070), 0.45 + 0.3 * sinf(4.0 * TAU * at.x) + 0.3 * speckle(at * 24.0))
    })
}

pub fn paving(rng: &mut Rng, stone: f32, color: u32) -> Model {
    let seed = f32::from(rng.u8(..));
    let wall = |at: Vec2| match at.y {
        ..0.08 => rgb(0xe0d2b8),
        _ => {
            courses(at + vec2(seed, 0.08), vec2(1.0 / 3.0, 0.16), 0xb8a48c)
                * (0.75 + 0.25 * ease(0.08, 0.2, at.y))
        }
    };
    ground(|at| rgb(color).lerp(courses(at + seed, Vec2::splat(stone), color), 0.6), wall)
}

/// Where its sides show, it is a waterfall. `phase` runs from 0 to 1.
pub fn water(seed: f32, phase: f32) -> Model {
    let top = |at: Vec2| {
        let across = vec2(at.x - at.y, at.x + at.y) * vec2(2.5, 7.0) + seed;
        let glint = noise(across, 1e3) * (0.8 + 0.2 * sinf(TAU * (phase + 2.0 * noise(across / 2.0, 1e3))));
        rgb(0x38b0d0).lerp(rgb(0x58c8e0), ease(0.45, 0.7, glint)).lerp(rgb(0xe0f8ff), ease(0.78, 0.9, glint))
    };
    let fall = |at: Vec2| {
        let streak = noise(vec2(3.0 * (at.y - phase), at.x * 16.0), 3.0);
        rgb(0x48bce0).lerp(rgb(0xffffff), ease(0.0, 0.12, at.y) * (0.25 + 0.75 * ease(0.3, 0.8, streak)))
    };
    ground(top, fall)
}

pub fn scatter(rng: &mut Rng, radius: f32) -> Vec3A {
    (heading(TAU * rng.f32()) * radius * rng.f32().sqrt()).extend(0.0).into()
}

pub fn tree(scale: f32, rng: &mut Rng, leaves: u32) -> Model {
    let (mut model, size) = (Model::new(scale), 0.3 + 0.1 * rng.f32());
    model.rod([Vec3A::ZERO, Vec3A::Z * 0.6], 0.055, rgb(WOOD));
    for clump in 0..22 {
        let up = clump as f32 / 21.0;
        let out = heading(2.4 * clump as f32) * size * (0.1 + 3.2 * up * (1.0 - up)).sqrt() * 0.85;
        let color = rgb(leaves) * (0.72 + 0.3 * up + 0.12 * rng.f32());
        model.ball(out.extend(0.48 + 1.6 * size * up).into(), size * (0.36 + 0.14 * rng.f32()), color);
    }
    model
}

pub fn pine(scale: f32, rng: &mut Rng) -> Model {
    let (mut model, foot, size) = (Model::new(scale), scatter(rng, 0.15), 0.8 + 0.5 * rng.f32());
    model.rod([foot, foot + Vec3A::Z * 0.4], 0.05, rgb(WOOD));
    for tier in [0.0, 1.0, 2.0, 3.0] {
        let ends = [0.18, 0.66].map(|z| foot + Vec3A::Z * size * (z + 0.24 * tier));
        let needles = |at: Vec2| {
            rgb(0x2f7a52) * (1.1 - 0.4 * at.y + 0.06 * tier + 0.14 * speckle(at * vec2(30.0, 2.0)))
        };
        model.lathe(ends, |along| size * (0.33 - 0.055 * tier) * (1.0 - along), needles);
    }
    model
}

pub fn flowers(scale: f32, rng: &mut Rng, petals: u32) -> Model {
    let mut model = Model::new(scale);
    for _ in 0..3 {
        let (foot, size) = (scatter(rng, 0.33), 0.07 + 0.07 * rng.f32());
        model.ball(foot + Vec3A::Z * size / 2.0, size, rgb(0x4c9440));
        (0..7)
            .for_each(|_| model.ball(foot + scatter(rng, size) + Vec3A::Z * size * 1.4, 0.025, rgb(petals)));
    }
    model
}
