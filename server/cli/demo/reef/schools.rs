//! The moving sprites. A school is a tube in space, and each fish keeps to its own lane of it, so a
//! frame is a pure function of time. The trigonometry is done for each ring of a tube, not each fish.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3A, Vec3Swizzles, vec2, vec3a};
use libm::{cosf, logf, powf, sinf};
use multiplane_client::{BatchOptions, Error, Flip, Rows, Scene, Server, Sort, Sprites};

use super::cast::{Cast, LENGTHS};
use super::paint::{bytes, ease, heading, rgb};
use super::{Layer, VIEW, art};

/// Fewer, and the funnel's turns show corners.
const RINGS: usize = 200;
const DISTANT: [u32; 3] = [0x062868, 0x0c58a0, 0x80e8f8];

struct School {
    /// The percentage of all fish that are in this school or an earlier one.
    share: usize,
    /// Seconds from end to end.
    lap: f32,
    /// From shadow to full sun.
    colors: [u32; 3],
    /// The centre and radius, from 0 to 1 along the tube. z is -1 far away and 1 close by.
    path: fn(f32) -> (Vec3A, f32),
}

const SCHOOLS: [School; 4] = [
    School { share: 56, lap: 70.0, colors: [0x06205c, 0x38b0f0, 0xffffff], path: whirl },
    School { share: 72, lap: 28.0, colors: [0xd83058, 0xffa028, 0xfff4a8], path: ribbon },
    School { share: 89, lap: 60.0, colors: DISTANT, path: |t| drift(1.0 - t, 610.0, 1.2) },
    School { share: 100, lap: 50.0, colors: DISTANT, path: |t| drift(t, 215.0, 3.4) },
];

/// A funnel that winds up from the reef towards the sun.
fn whirl(t: f32) -> (Vec3A, f32) {
    // Fish hurry through the narrow foot, which would otherwise be a solid mass.
    let up = powf(t + 0.001, 0.46);
    let (angle, radius) = (up * TAU * 4.1 + 0.9, 30.0 + 470.0 * up * (0.3 + 0.7 * up));
    let (x, z) = (-radius * cosf(angle), radius * sinf(angle));
    let axis = vec2(1130.0 + 190.0 * sinf(up * 2.2), 1010.0 - 830.0 * up);
    (vec3a(axis.x + x, axis.y + 0.25 * z + 0.14 * x, z / (150.0 + 0.65 * radius)), 7.0 + 29.0 * up)
}

/// A band that sweeps in from the front and passes behind the funnel.
fn ribbon(t: f32) -> (Vec3A, f32) {
    let y = 715.0 - 100.0 * cosf(t * 7.0 - 0.9) - 50.0 * t * t;
    (vec3a(2000.0 * t - 40.0, y, 1.3 - 1.5 * ease(0.1, 0.6, t)), 36.0 - 16.0 * t + 9.0 * sinf(t * 12.0 - 1.2))
}

/// A loose band in the distance.
fn drift(t: f32, y: f32, phase: f32) -> (Vec3A, f32) {
    (vec3a(2000.0 * t - 40.0, y + 75.0 * sinf(t * 7.0 + phase), -1.2), 27.0 + 12.0 * sinf(t * 13.0 + phase))
}

/// A cross-section of a school.
struct Ring {
    center: Vec3A,
    /// Where the two coordinates of a lane lead. They twist along the tube.
    axes: [Vec3A; 2],
    light: f32,
    water: Vec3A,
    alpha: f32,
}

impl School {
    fn ring(&self, t: f32, time: f32) -> Ring {
        let (center, radius) = (self.path)(t);
        let (radius, twist) = (radius * (1.0 + 0.18 * sinf(t * 37.0 - time)), heading(t * 11.0 + time * 0.2));
        let (down, deep) = (vec3a(0.0, radius, 0.0), vec3a(radius * 0.55, 0.0, radius / 400.0));
        Ring {
            center: center + Vec3A::Y * 7.0 * sinf(t * 23.0 + time * 0.7),
            axes: [down * twist.x + deep * twist.y, deep * twist.x - down * twist.y],
            light: 0.46 + 0.22 * center.z.clamp(-1.0, 0.9) + 0.13 * sinf(t * 61.0 - time * 2.0),
            water: art::water(center.xy()),
            alpha: ease(0.0, 0.01, t) * ease(1.0, 0.92, t),
        }
    }
}

struct Fish {
    start: f32,
    /// Laps a second.
    pace: f32,
    lane: Vec2,
    length: f32,
    /// From -1 to 1. It sets a fish a little apart from its neighbours in angle and shine.
    quirk: f32,
    kind: u32,
}

#[derive(Default)]
struct Columns {
    xy: Vec<[f32; 2]>,
    rotation: Vec<f32>,
    scale: Vec<f32>,
    frame: Vec<u32>,
    flip: Vec<Flip>,
    tint: Vec<[u8; 4]>,
}

impl Columns {
    /// Empties the columns, and keeps their memory for the next frame.
    fn take(&mut self) -> Rows {
        let rows = Rows::new().xy(&self.xy).rotation(&self.rotation).scale(&self.scale);
        let rows = rows.frame(&self.frame).flip(&self.flip).tint(&self.tint);
        self.xy.clear();
        self.rotation.clear();
        self.scale.clear();
        self.frame.clear();
        self.flip.clear();
        self.tint.clear();
        rows
    }
}

pub struct Schools {
    cast: Cast,
    fish: [Vec<Fish>; 4],
    /// Far, middle and near. A fish changes batch as it circles, so light falls between the turns.
    depths: Vec<(Sprites, Columns)>,
    leaders: Sprites,
    leader_count: usize,
}

impl Schools {
    pub fn new(server: &Server, scene: &Scene, cast: Cast, count: usize) -> Result<Schools, Error> {
        let batch = |sheet, layer: Layer| {
            scene.sprites(sheet, BatchOptions::new().layer(layer as i32).sort(Sort::Y)).wait()
        };
        let (crowd, leaders) =
            (server.sheet(cast.crowd.clone()).wait()?, server.sheet(cast.leaders.clone()).wait()?);
        let depths = [Layer::FarFish, Layer::MiddleFish, Layer::NearFish]
            .map(|layer| Ok((batch(&crowd, layer)?, Columns::default())));
        let leader_count = count.min(if cast.own { 34 } else { 13 });
        let (mut rng, mut placed) = (Rng::with_seed(1), 0);
        let fish = SCHOOLS.map(|school| {
            let until = (count - leader_count) * school.share / 100;
            let size = until - std::mem::replace(&mut placed, until);
            let members = (0..size).map(|member| {
                // A normal distribution, with a few stragglers to fray the edges.
                let spread =
                    (-2.0 * logf(1.0 - rng.f32())).sqrt() * if rng.u8(..25) == 0 { 1.9 } else { 0.9 };
                Fish {
                    start: member as f32 / size as f32,
                    pace: (0.85 + 0.3 * rng.f32()) / school.lap,
                    lane: heading(TAU * rng.f32()) * spread,
                    length: (0.8 + 0.5 * rng.f32() * rng.f32()) * if cast.own { 0.75 } else { 1.0 },
                    quirk: rng.f32() - rng.f32(),
                    kind: rng.u32(..cast.crowd_kinds),
                }
            });
            members.collect()
        });
        let (depths, leaders) =
            (depths.into_iter().collect::<Result<_, Error>>()?, batch(&leaders, Layer::Leaders)?);
        Ok(Schools { cast, fish, depths, leaders, leader_count })
    }

    pub fn swim(&mut self, time: f32) {
        for (school, members) in SCHOOLS.iter().zip(&self.fish) {
            let rings: Vec<_> =
                (0..=RINGS).map(|ring| school.ring(ring as f32 / RINGS as f32, time)).collect();
            let [shadow, half, sun] =
                if self.cast.own { [0x6088c0, 0xffffff, 0xffffff] } else { school.colors }.map(rgb);
            for fish in members {
                let gone = fish.start + fish.pace * time;
                let along = (gone - gone as u32 as f32) * RINGS as f32;
                let index = (along as u32).min(RINGS as u32 - 1);
                let lane =
                    |ring: &Ring| ring.center + ring.axes[0] * fish.lane.x + ring.axes[1] * fish.lane.y;
                let (ring, next) = (&rings[index as usize], &rings[index as usize + 1]);
                let (from, to) = (lane(ring), lane(next));
                let (at, way) = (from.lerp(to, along - index as f32), (to - from).xy());

                let length = fish.length * (12.5 + 4.5 * at.z);
                let level =
                    LENGTHS[..LENGTHS.len() - 1].iter().filter(|&&frame| frame * 1.1 < length).count();
                let climb = way.y / (way.length() + 1e-3) * way.x.signum();
                let light =
                    (ring.light + 0.007 * (ring.center.y - from.y) + 0.4 * fish.quirk).clamp(0.0, 1.0);
                let clear = (1.0 + 0.5 * at.z).clamp(0.0, 1.0);
                let color = shadow.lerp(half, light).lerp(half.lerp(sun, light), light);
                // A tint can only darken, so art with its own colours fades by alpha.
                let rgba = match self.cast.own {
                    true => bytes(color, ring.alpha * clear),
                    false => bytes(ring.water.lerp(color, clear), ring.alpha),
                };

                let depth = usize::from(ring.center.z > -1.1) + usize::from(at.z > 0.0);
                let Columns { xy, rotation, scale, frame, flip, tint } = &mut self.depths[depth].1;
                xy.push(at.xy().into());
                // Close to the arcsine, and much cheaper.
                rotation.push(climb * (1.0 + 0.4 * climb * climb) + 0.15 * fish.quirk);
                scale.push(length / LENGTHS[level]);
                frame.push(fish.kind * LENGTHS.len() as u32 + level as u32);
                flip.push(if way.x < 0.0 { Flip::Horizontal } else { Flip::None });
                tint.push(rgba);
            }
        }
        self.depths.iter_mut().for_each(|(batch, columns)| batch.set(columns.take()));
        self.lead(time);
    }

    /// The leaders cross the view evenly spaced, so that they seldom hide each other.
    fn lead(&self, time: f32) {
        let (top, band, tilt) = if self.cast.own { (90.0, 880.0, 0.0) } else { (840.0, 170.0, 0.2) };
        let (mut xy, mut rotation, mut frame) = (Vec::new(), Vec::new(), Vec::new());
        for leader in 0..self.leader_count {
            let share = leader as f32 / self.leader_count as f32;
            let x = (share + 0.4 + time / 45.0).fract() * (VIEW.x + 100.0) - 50.0;
            let phase = x / 90.0 + leader as f32;
            xy.push([x, top + band * (leader as f32 * 0.618 + 0.5).fract() + 16.0 * sinf(phase)]);
            rotation.push(tilt * cosf(phase));
            let kinds = self.cast.leader_kinds as usize;
            frame.push((leader * kinds.max(self.leader_count) / self.leader_count % kinds) as u32);
        }
        self.leaders.set(Rows::new().xy(&xy).rotation(&rotation).frame(&frame).scale(self.cast.leader_scale));
    }
}
