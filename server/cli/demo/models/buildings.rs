//! What the townsfolk have built.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2, vec3a};
use libm::sinf;

use super::nature::{WOOD, courses};
use super::{Model, up};
use crate::demo::paint::{heading, rgb, speckle};

pub const STOREY: f32 = 0.42;
/// The height of the tower's clock.
pub const CLOCK: f32 = 1.45;
const WHITE: u32 = 0xfaf2e2;
const RED: u32 = 0xd8503c;
pub const GLASS: u32 = 0x34466a;

/// Two slopes over a box, from eaves at `foot` to a ridge along `along`, which is the x or the y axis.
fn roof(model: &mut Model, foot: Vec3A, along: Vec3A, [half, rise]: [f32; 2], paint: impl Fn(Vec2) -> Vec3A) {
    let across = vec3a(along.y, along.x, 0.0);
    for side in [-half, half] {
        let slope = (across * side - up(rise)) * 1.15;
        let sides = [along * (2.0 * half + 0.1), slope];
        model.face(foot + up(rise) - along * (half + 0.05), sides, |at| Some(paint(at)));
    }
}

pub fn house(scale: f32, rng: &mut Rng, plaster: u32, tiles: u32) -> Model {
    let (mut model, half, rise) = (Model::new(scale), 0.4, 0.34 + 0.14 * rng.f32());
    let (height, along) =
        (0.1 + STOREY * f32::from(rng.u8(1..=2)), if rng.bool() { Vec3A::X } else { Vec3A::Y });
    let (shutters, timbered) = (rgb([0x3f8a80, 0x4a72b0, 0xa84838][rng.usize(..3)]), plaster == WHITE);
    let wall = |at: Vec2| {
        // From the middle of the nearest window.
        let [x, y] = [at.x.abs() - 0.19, at.y % STOREY - 0.27].map(f32::abs);
        match (x, y) {
            (..0.085, _) if at.x < 0.0 && at.y < 0.33 => rgb(WOOD) * 0.8,
            _ if at.y < 0.09 => courses(at, vec2(0.16, 0.09), 0xa89c90),
            (..0.055, ..0.085) => rgb(GLASS),
            (..0.11, ..0.085) if !timbered && (at.x > 0.0 || at.y > STOREY) => shutters,
            (0.17.., _) | (_, 0.23..) if timbered => rgb(WOOD),
            _ => rgb(plaster),
        }
    };
    model.block(Vec3A::ZERO, vec3a(2.0 * half, 2.0 * half, height), |_| rgb(plaster), wall);
    let across = vec3a(along.y, along.x, 0.0);
    model.face((along - across) * half + up(height), [across * 2.0 * half, up(rise)], |at| {
        let window = at.distance(vec2(half, 0.1)) < 0.055;
        (at.y < rise * (1.0 - (at.x / half - 1.0).abs())).then(|| rgb(if window { GLASS } else { plaster }))
    });
    roof(&mut model, up(height + 0.02), along, [half, rise], |at| courses(at, vec2(0.12, 0.11), tiles));
    let chimney = across * 0.16 - along * 0.2 + up(height);
    model.block(chimney, vec3a(0.12, 0.12, rise + 0.1), |_| rgb(0x504440), |_| rgb(0xc8a890));
    model
}

pub fn tower(scale: f32) -> Model {
    let mut model = Model::new(scale);
    let wall = |at: Vec2| {
        let (dial, arch) = (at - vec2(0.0, CLOCK), vec2(at.x.abs() - 0.13, (at.y - 2.0).max(0.0)));
        match dial.length() {
            ..0.14 if dial.min_element().abs() < 0.018 => rgb(GLASS),
            ..0.17 => rgb(0xffffff),
            ..0.21 => rgb(0xc89838),
            _ if at.y > 1.8 && arch.length() < 0.075 => rgb(GLASS),
            _ => courses(at, vec2(0.22, 0.12), 0xe8d4b0),
        }
    };
    model.block(Vec3A::ZERO, vec3a(0.66, 0.66, 2.2), |_| rgb(WHITE), wall);
    model.block(up(2.2), vec3a(0.76, 0.76, 0.07), |_| rgb(0xe8d4b0), |_| rgb(WHITE));
    let copper = |at: Vec2| rgb(0x48a898) * (0.9 + 0.12 * (at.x * 12.0).fract());
    model.lathe([up(2.27), up(3.25)], |along| 0.37 * (1.0 - along) * (1.0 - 0.4 * along), copper);
    model.ball(up(3.25), 0.045, rgb(0xffd050));
    model
}

/// `phase` runs from 0 to 1 as each sail comes to where the next was.
pub fn windmill(phase: f32) -> Model {
    let (mut model, hub) = (Model::default(), vec3a(0.0, 0.42, 1.25));
    model.lathe([up(0.0), up(1.2)], |along| 0.38 - 0.13 * along, |at| courses(at, vec2(0.08, 0.1), WHITE));
    model.lathe([up(1.2), up(1.58)], |along| 0.31 * (1.0 - along * along), |_| rgb(RED));
    model.rod([hub * vec3a(0.0, 0.0, 1.0), hub + Vec3A::Y * 0.08], 0.05, rgb(WOOD));
    for sail in [0.0, 1.0, 2.0, 3.0] {
        let Vec2 { x, y } = heading(FRAC_PI_2 * (sail + phase));
        model.face(hub, [vec3a(x, 0.0, y) * 0.95, vec3a(-y, 0.0, x) * 0.22], |at| {
            let spar = at.y < 0.035 || at.x % 0.18 < 0.025;
            (at.y < 0.035 || at.x > 0.18).then(|| rgb(if spar { WOOD } else { WHITE }))
        });
    }
    model
}

pub fn lighthouse() -> Model {
    let mut model = Model::default();
    let bands = |at: Vec2| rgb([WHITE, RED][(at.y * 5.0) as usize % 2]);
    model.lathe([up(0.0), up(1.9)], |along| 0.36 - 0.15 * along, bands);
    model.lathe([up(1.9), up(2.0)], |along| 0.32 * (2.0 - 2.0 * along).min(1.0), |_| rgb(GLASS));
    let panes = |at: Vec2| if at.x % 0.125 < 0.025 { rgb(GLASS) } else { rgb(0xffe070) * 1.5 };
    model.lathe([up(1.95), up(2.3)], |_| 0.16, panes);
    model.lathe([up(2.3), up(2.55)], |along| 0.24 * (1.0 - along), |_| rgb(RED));
    model
}

pub fn stall(scale: f32, stripes: u32) -> Model {
    let mut model = Model::new(scale);
    let wares = |at: Vec2| rgb([0xf08830, 0x88c040, RED, 0xf8d848][(speckle(at * 11.0) * 3.99) as usize]);
    model.block(Vec3A::ZERO, vec3a(0.6, 0.6, 0.18), wares, |_| rgb(0xb08050));
    for foot in [vec3a(0.3, 0.3, 0.0), vec3a(-0.3, 0.3, 0.0), vec3a(0.3, -0.3, 0.0)] {
        model.rod([foot, foot + up(0.55)], 0.02, rgb(WOOD));
    }
    roof(&mut model, up(0.54), Vec3A::X, [0.3, 0.16], |at| rgb([stripes, WHITE][(at.x * 10.0) as usize % 2]));
    model
}

pub fn fountain(phase: f32) -> Model {
    let mut model = Model::default();
    let basin = |at: Vec2| rgb(if at.y > 0.6 { 0x50c0e0 } else { WHITE });
    model.lathe([up(0.0), up(0.14)], |along| 0.48 * (2.0 - 2.0 * along).min(1.0), basin);
    model.rod([up(0.0), up(0.5)], 0.06, rgb(WHITE));
    for drop in 0..40 {
        let (out, time) = (heading(TAU * drop as f32 / 8.0), ((drop / 8) as f32 + phase) / 5.0);
        let at = (out * 0.33 * time).extend(0.5 + 0.9 * time - 1.3 * time * time);
        model.ball(at.into(), 0.022, rgb(0xe8faff) * 1.2);
    }
    model
}

pub fn planks() -> Model {
    let mut model = Model::default();
    model.block(
        up(-0.07),
        vec3a(1.02, 1.02, 0.07),
        |at| courses(at, vec2(2.0, 0.2), 0xc09460),
        |_| rgb(WOOD),
    );
    for foot in [vec3a(0.46, 0.46, 0.0), vec3a(-0.4, 0.46, 0.0), vec3a(0.46, -0.4, 0.0)] {
        model.rod([foot - up(0.35), foot], 0.04, rgb(WOOD));
    }
    model
}

pub fn boat(scale: f32, paint: u32, phase: f32) -> Model {
    let (mut model, deck) = (Model::new(scale), 0.13 + 0.02 * sinf(TAU * phase));
    for plank in 0..=12 {
        let (z, size) = (deck * plank as f32 / 12.0, 0.76 + 0.02 * plank as f32);
        model.face(vec3a(-0.5, -0.2, 0.0) * size + up(z), [Vec3A::X * size, Vec3A::Y * 0.4 * size], |at| {
            let inside = 0.2 * sinf(PI * (0.22 + 0.78 * at.x / size)) - (at.y / size - 0.2).abs();
            let color =
                if plank < 12 { rgb(paint) * 0.8 } else { rgb(if inside < 0.04 { WHITE } else { 0xc09460 }) };
            (inside > 0.0).then_some(color)
        });
    }
    let mast = vec3a(0.03 * sinf(TAU * phase + 1.0), 0.0, 0.95);
    model.rod([up(deck), up(deck + 0.1) + mast], 0.02, rgb(WOOD));
    for boom in [-0.46, 0.36] {
        let sides = [Vec3A::X * boom, mast];
        model.face(up(deck + 0.1), sides, |at| (at.x / boom.abs() + at.y / 0.95 < 1.0).then(|| rgb(WHITE)));
    }
    model
}
