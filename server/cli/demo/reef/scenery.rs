//! The scenery: water, light, a whale, and ridges with what grows on them.

use std::ops::Range;

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2};
use image::RgbaImage;
use libm::sinf;
use multiplane_client::{BatchOptions, Blend, Error, Filter, Rows, Scene, Server, Sprites};

use super::art::{self, SUN};
use super::paint::{bytes, ease, heading, pack, rgb};
use super::{Layer, VIEW};

// Frames, in the order in which they are painted.
const SEA: u32 = 0;
const SHAFT: u32 = 1;
const BUBBLE: u32 = 2;
const WHALE: u32 = 3;
const KELP: Range<u32> = 4..6;
const PLANTS: Range<u32> = 6..13;
const CORAL_COLORS: [u32; 6] = [0xff6f91, 0x40d0c8, 0xff9478, 0xa874f0, 0xf2589f, 0x7a8cf8];

/// From the back: a skyline's y in the valley and its rise at the sides, the colour of its rock, how
/// much of that colour its plants take, and how many there are.
const RIDGES: [(f32, f32, u32, f32, usize); 4] = [
    (975.0, 200.0, 0x0e4c8e, 0.93, 26),
    (1020.0, 180.0, 0x103c7c, 0.66, 26),
    (1065.0, 165.0, 0x16286a, 0.1, 50),
    (1150.0, 160.0, 0x0b1440, 0.88, 26),
];

/// A piece of scenery, placed by the middle of its lower edge.
struct Prop {
    frame: u32,
    at: Vec2,
    scale: Vec2,
    tint: [u8; 4],
    angle: f32,
    /// Radians to each side.
    sway: f32,
}

impl Prop {
    fn new(frame: u32, at: Vec2, scale: f32, color: Vec3A, alpha: f32) -> Prop {
        Prop { frame, at, scale: Vec2::splat(scale), tint: bytes(color, alpha), angle: 0.0, sway: 0.0 }
    }

    fn place(&self, time: f32) -> [f32; 2] {
        if self.frame != BUBBLE {
            return self.at.into();
        }
        let y = (self.at.y - 90.0 * self.scale.y * time).rem_euclid(VIEW.y);
        [self.at.x + 22.0 * sinf(y / 110.0 + self.at.x / 30.0), y]
    }
}

pub struct Scenery(Vec<(Sprites, Vec<Prop>)>);

impl Scenery {
    pub fn new(server: &Server, scene: &Scene) -> Result<Scenery, Error> {
        let rng = &mut Rng::with_seed(7);
        let mut pictures = vec![art::sea(), art::shaft(), art::bubble(), art::whale()];
        pictures.extend([art::kelp(rng), art::kelp(rng)]);
        let corals = [(3, 8.0), (4, 6.0), (4, 5.0), (6, 2.2), (7, 1.8)];
        pictures.extend(corals.map(|(forks, radius)| art::coral(rng, forks, radius)));
        pictures.extend([art::tuft(rng, 80.0, [3.0, 5.0]), art::tuft(rng, 170.0, [3.5, 0.5])]);

        let whale = Prop::new(WHALE, vec2(505.0, 490.0), 0.84, rgb(0x083a80), 0.88);
        let (mut far, mut near) = (vec![Prop { angle: -0.13, sway: 0.03, ..whale }], Vec::new());
        for index in 0..RIDGES.len() {
            ridge(index, rng, &mut pictures, if index < 2 { &mut far } else { &mut near });
        }
        let sheet = server.sheet(pack(&pictures, Filter::Linear).pivot(0.5, 1.0)).wait()?;
        let sea = Prop::new(SEA, VIEW * vec2(0.5, 1.0), 4.0, Vec3A::ONE, 1.0);
        let groups = [
            (Layer::Water, Blend::Normal, vec![sea]),
            (Layer::FarReef, Blend::Normal, far),
            (Layer::Light, Blend::Screen, light(rng)),
            (Layer::NearReef, Blend::Normal, near),
        ];
        let batches = groups.into_iter().map(|(layer, blend, props)| {
            let batch = scene.sprites(&sheet, BatchOptions::new().layer(layer as i32).blend(blend)).wait()?;
            let rows = Rows::new().count(props.len() as u32).frame(&column(&props, |prop| prop.frame));
            let rows = rows.scale_xy(&column(&props, |prop| prop.scale.to_array()));
            batch.set(rows.tint(&column(&props, |prop| prop.tint)));
            Ok((batch, props))
        });
        batches.collect::<Result<_, _>>().map(Scenery)
    }

    pub fn sway(&self, time: f32) {
        for (batch, props) in &self.0 {
            let angles = column(props, |prop| prop.angle + prop.sway * sinf(time * 0.9 + prop.at.x / 70.0));
            batch.set(Rows::new().xy(&column(props, |prop| prop.place(time))).rotation(&angles));
        }
    }
}

/// Adds one of [`RIDGES`] in drawing order: kelp, rock, coral.
fn ridge(index: usize, rng: &mut Rng, pictures: &mut Vec<RgbaImage>, props: &mut Vec<Prop>) {
    let ((floor, rise, rock, haze, plants), near) = (RIDGES[index], index as f32);
    let (size, hazed) = (0.6 + 0.1 * near, |color| rgb(color).lerp(rgb(rock), haze));
    let flank = |x: f32| ease(150.0, 950.0, (x - 1040.0).abs());
    let skyline = |x: f32| {
        let lumps = |span: f32| sinf(x / span + 2.4 * near).abs();
        floor - rise * flank(x) - 26.0 * lumps(97.0) - 12.0 * lumps(41.0) - 4.0 * lumps(13.0)
    };
    // Kelp keeps to the edges, where it frames the picture.
    for x in [200.0, 310.0, -130.0, -215.0] {
        let x = (x * (1.0 - 0.29 * near) * (0.7 + 0.4 * rng.f32())).rem_euclid(VIEW.x);
        let (at, scale) = (vec2(x, skyline(x) + 40.0), size + 0.3 * rng.f32() * size);
        let kelp = Prop::new(rng.u32(KELP), at, scale, hazed(0x1c9a90), 0.4 + 0.3 * near);
        props.push(Prop { sway: 0.04, ..kelp });
    }
    // Rock is painted at half size, and only down to where the next ridge hides it.
    let (top, foot) = (floor - rise - 44.0, vec2(VIEW.x / 2.0, (floor + 70.0).min(VIEW.y + 4.0)));
    let depths: Vec<_> = (0..VIEW.x as u32 / 2).map(|x| (skyline(2.0 * x as f32) - top) / 2.0).collect();
    props.push(Prop::new(pictures.len() as u32, foot, 2.0, rgb(rock), 1.0));
    pictures.push(art::ridge(&depths, (foot.y - top) as u32 / 2));
    for (plant, &color) in (0..plants).zip(CORAL_COLORS.iter().cycle()) {
        // Steps of the golden ratio leave neither clumps nor gaps.
        let x = VIEW.x * (plant as f32 * 0.618).fract();
        let at = vec2(x, skyline(x) + 10.0 + 1.3 * plant as f32);
        let (scale, angle) = (0.6 + 1.7 * (size - 0.55) * rng.f32() * flank(x), 0.4 * rng.f32() - 0.2);
        props.push(Prop { angle, sway: 0.03, ..Prop::new(rng.u32(PLANTS), at, scale, hazed(color), 1.0) });
    }
}

/// Shafts that fan out from the sun, and bubbles.
fn light(rng: &mut Rng) -> Vec<Prop> {
    let mut props = Vec::new();
    for shaft in 0..13 {
        let (angle, length) = (0.11 * (shaft as f32 + 0.7 * rng.f32()) - 0.58, 950.0 + 400.0 * rng.f32());
        let foot = SUN + vec2(0.0, -120.0) - heading(angle) * length;
        let shaft = Prop::new(SHAFT, foot, 1.0, rgb(0xc8fff0), 0.2 + 0.26 * rng.f32());
        props.push(Prop { scale: vec2(0.9 + 2.6 * rng.f32(), length / 96.0), angle, sway: 0.006, ..shaft });
    }
    for x in [330.0, 760.0, 1740.0].repeat(40) {
        let (at, size) = (vec2(x + 36.0 * rng.f32(), VIEW.y * rng.f32()), 0.6 + 0.6 * rng.f32() * rng.f32());
        props.push(Prop::new(BUBBLE, at, size, rgb(0xb8f4ff), 0.15 + 0.4 * rng.f32()));
    }
    props
}

fn column<T>(props: &[Prop], value: impl Fn(&Prop) -> T) -> Vec<T> {
    props.iter().map(value).collect()
}
