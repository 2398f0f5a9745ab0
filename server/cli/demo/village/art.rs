//! The village's own models, and the sheets that any model needs at night.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3A, vec2, vec3a};
use multiplane_client::{Batch, BatchOptions, Clip, Error, Filter, Scene, Server, SheetOptions};
use rayon::prelude::*;

use super::{SCALE, layer};
use crate::demo::models::buildings::{CLOCK, GLASS, STOREY};
use crate::demo::models::nature::{WOOD, scatter};
use crate::demo::models::people::{LOOKS, person};
use crate::demo::models::{self, Model, Point, up};
use crate::demo::paint::{atlas, ease, heading, pack, rgb, shade, speckle};

/// What is painted in this colour shines, as glass does.
const FLAME: u32 = 0xffc868;
const IRON: u32 = 0x38343c;
/// The height of a street lamp's flame.
pub const LAMP: f32 = 1.0;

/// Two batches with a frame for each model: of its colours, with a normal map, and of its glow.
/// Give both the same rows.
pub fn batches<T: Sync>(
    (server, scene): (&Server, &Scene),
    kinds: &[T],
    model: impl Fn(&T) -> (Model, bool) + Sync,
    clips: &[Clip],
) -> Result<[Batch; 2], Error> {
    let draw = |(model, shadow): (Model, bool)| {
        model.draw_with(shadow, |point, lit| [lit, normal(point), glow(point)])
    };
    let drawn: Vec<_> = kinds.par_iter().map(&model).map(draw).collect();
    let (mut colors, mut normals, mut glows) = (Vec::new(), Vec::new(), Vec::new());
    for ([color, normal, glow], origin) in drawn {
        colors.push((color, origin));
        normals.push(normal);
        glows.push((glow, origin));
    }
    let normals = atlas(&normals).0;
    let colors = models::sheet(colors).normals_rgba(normals.width(), normals.height(), normals.into_raw());
    let batch = |sheet, layer| {
        let sheet = server.sheet(clips.iter().cloned().fold(sheet, SheetOptions::clip)).wait()?;
        scene.sprites(&sheet, BatchOptions::new().layer(layer)).wait()
    };
    Ok([batch(colors, layer::THINGS)?, batch(models::sheet(glows), layer::GLOW)?])
}

/// Lights are in front of the picture, so the ground counts as facing the viewer, and walls lean from it.
fn normal(point: &Point) -> Vec3A {
    let [x, y, z] = point.normal.to_array();
    vec3a(0.7 * (x - y), -0.7 * (x + y), z.max(0.0) + 0.7).normalize() * 0.5 + 0.5
}

fn glow(&Point { at, color, .. }: &Point) -> Vec3A {
    // From the middle of a house's window.
    let pane = vec2(at.x.abs().min(at.y.abs()) - 0.19, at.z % STOREY - 0.27);
    let on_clock = (at.z - CLOCK).abs() < 0.2 && at.x.abs().max(at.y.abs()) > 0.32;
    if on_clock {
        rgb(0xf0d8a0) * f32::from(color == Vec3A::ONE)
    } else if color == rgb(GLASS) && pane.abs().min_element() > 0.007 {
        rgb(0xffd070).lerp(rgb(0xf08828), ease(-0.09, 0.12, pane.y))
    } else {
        color * f32::from(color == rgb(FLAME))
    }
}

/// A soft white disc, 64 texels across.
pub fn puff() -> SheetOptions {
    pack(&[shade(64, 64, |at| (Vec3A::ONE, ease(0.5, 0.0, at.distance(Vec2::splat(0.5)))))], Filter::Linear)
}

pub fn cobble(rng: &mut Rng) -> Model {
    let mut model = Model::new(SCALE);
    for _ in 0..3 {
        let foot = scatter(rng, 0.035);
        model.lathe([foot, foot + up(0.028)], |along| 0.072 * (1.0 - along * along).sqrt(), |_| Vec3A::ONE);
    }
    model
}

pub fn tuft(rng: &mut Rng) -> Model {
    let mut model = Model::new(SCALE);
    for _ in 0..9 {
        let (foot, color) = (scatter(rng, 0.09), rgb(0x74b04c) * (0.75 + 0.4 * rng.f32()));
        let tip = foot * 1.5 + up(0.05 + 0.07 * rng.f32());
        model.lathe([foot, tip], |along| 0.011 * (1.0 - along), |_| color);
    }
    model
}

/// Its flame is at `middle`.
fn lantern(model: &mut Model, middle: Vec3A, size: f32) {
    let panes = |at: Vec2| rgb(if (at.x + 0.03) % 0.25 < 0.04 { IRON } else { FLAME });
    model.lathe([middle - up(size), middle + up(size)], |along| size * (0.6 + 0.3 * along), panes);
    model.lathe([1.0, 1.9].map(|z| middle + up(z * size)), |along| 1.1 * size * (1.0 - along), |_| rgb(IRON));
}

pub fn lamp() -> Model {
    let mut model = Model::new(SCALE);
    model.lathe([up(0.0), up(LAMP - 0.07)], |along| 0.016 + 0.035 * ease(0.2, 0.0, along), |_| rgb(IRON));
    lantern(&mut model, up(LAMP), 0.075);
    model
}

/// A ring of stones round burning logs.
pub fn hearth(rng: &mut Rng) -> Model {
    let mut model = Model::new(SCALE);
    let ashes =
        |at: Vec2| rgb(if at.y > 0.4 && speckle(at * vec2(40.0, 14.0)) > 0.75 { FLAME } else { IRON });
    model.lathe([up(0.0), up(0.04)], |along| 0.36 * (1.0 - along), ashes);
    for step in 0..16 {
        let out = Vec3A::from(heading(TAU * step as f32 / 16.0).extend(0.0));
        model.ball(out * 0.38 + up(0.02), 0.06 + 0.025 * rng.f32(), rgb(0xb0a8a0) * (0.7 + 0.3 * rng.f32()));
        if step % 2 == 0 {
            model.rod([out * 0.27, up(0.27) - out * 0.02], 0.032, rgb(WOOD) * 0.7);
        }
    }
    model
}

/// One unit of it.
pub fn fence(along: Vec3A) -> Model {
    let mut model = Model::new(SCALE);
    for foot in [-0.375, -0.125, 0.125, 0.375].map(|step| along * step) {
        model.rod([foot, foot + up(0.27)], 0.022, rgb(0xc8a880));
    }
    for z in [0.09, 0.19] {
        model.rod([-0.52, 0.52].map(|end| along * end + up(z)), 0.014, rgb(0xb08c60));
    }
    model
}

pub fn barrels() -> Model {
    let mut model = Model::new(SCALE);
    let staves = |at: Vec2| match at.y {
        0.18..0.26 | 0.66..0.74 => rgb(IRON),
        _ => rgb(0xb88450) * (0.8 + 0.3 * speckle(at * vec2(14.0, 1.0))),
    };
    let girth = |along: f32| (0.085 + 0.09 * along * (1.0 - along)) * (15.0 - 15.0 * along).min(1.0);
    for foot in [vec3a(-0.12, 0.05, 0.0), vec3a(0.09, -0.1, 0.0), vec3a(0.1, 0.13, 0.0)] {
        model.lathe([foot, foot + up(0.25)], girth, staves);
    }
    model
}

pub fn has_lantern(look: usize) -> bool {
    look % 3 == 1
}

/// One of the town's people, near enough to need a face.
pub fn villager(look: usize, way: IVec2, stride: f32) -> Model {
    let mut model = person(1.35 * SCALE, look, way, stride);
    let at = |ahead: f32, side: f32, z: f32| Vec3A::from(way.as_vec2().rotate(vec2(ahead, side)).extend(z));
    for side in [-1.0, 1.0] {
        model.ball(at(0.06, 0.026 * side, 0.425), 0.01, rgb(IRON));
        model.ball(at(-0.08 * stride * side, 0.095 * side, 0.18), 0.022, rgb(LOOKS[look][1]));
    }
    if has_lantern(look) {
        let side = (way.x - way.y) as f32;
        lantern(&mut model, at(-0.08 * stride * side, 0.11 * side, 0.11), 0.036);
    }
    model
}
