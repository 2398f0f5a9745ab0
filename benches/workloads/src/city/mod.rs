//! `city`: blocks of meshes and lamps at dusk, under an eye that flies over them. It has about 1% of the
//! published count in view. A larger city only has more blocks further out, which the eye never sees.

mod block;
mod geometry;
mod props;
mod textures;

use fastrand::Rng;

use self::block::{Lamp, Path, Thing};
pub use self::geometry::Geometry;
pub use self::props::{Material, Prop};
use crate::bounce;

pub const INSTANCES: usize = 200_000;
pub const VIEW: [u32; 2] = [1280, 720];
pub const SAMPLES: u32 = 4;
/// Radians from the top of the view to the bottom.
pub const FOV: f64 = std::f64::consts::FRAC_PI_4;
/// The near and far planes. The top of the view meets the ground well before the second.
pub const DEPTHS: [f64; 2] = [1.0, 300.0];

/// Colours of lights are sRGB.
pub const AMBIENT_COLOR: [u8; 3] = [170, 190, 255];
pub const AMBIENT: f32 = 0.22;
pub const SUN_COLOR: [u8; 3] = [255, 208, 160];
/// Lux.
pub const SUN: f32 = 2.6;
pub const SUN_DIRECTION: [f32; 3] = [0.75, -0.6, -0.2];
pub const SHADOW_SIZE: u32 = 2048;
pub const CASCADES: u32 = 2;
pub const SHADOW_DISTANCE: f64 = 200.0;

/// How far the eye is behind its target, and above it.
const STANDOFF: [f64; 2] = [62.0, 45.0];
/// The target goes round a figure of eight that reaches this far along x, at about a metre a tick.
const REACH: f64 = 360.0;

pub struct City {
    /// One for each of [`Prop::ALL`].
    pub batches: Vec<Batch>,
    pub lamps: Lamps,
    pub eye: [f64; 3],
    pub target: [f64; 3],
}

/// The instances of one prop, in random order. All cast shadows.
pub struct Batch {
    pub prop: Prop,
    pub places: Places,
    /// x, y, z and w.
    pub orientation: Vec<[f32; 4]>,
    pub scale: Vec<[f32; 3]>,
    /// Opaque sRGB.
    pub tint: Vec<[u8; 4]>,
}

/// Point and spot lights, in random order. None casts a shadow.
pub struct Lamps {
    pub places: Places,
    pub tint: Vec<[u8; 4]>,
    pub radius: Vec<f32>,
    /// Candela.
    pub intensity: Vec<f32>,
    /// The whole angle that it lights at all, and that it lights fully. A point light has full turns.
    pub cone: Vec<[f32; 2]>,
    pub direction: Vec<[f32; 3]>,
}

pub struct Places {
    pub position: Vec<[f32; 3]>,
    /// The rows that move on every tick, in order.
    pub moving: Vec<u32>,
    paths: Vec<Path>,
}

impl City {
    /// The scene at tick 0, with a lamp for each 100 instances. `moving` is the percentage of both that move.
    pub fn new(instances: usize, moving: f64) -> City {
        let (mut things, mut lamps) = (Prop::ALL.map(|_| Vec::new()), Vec::new());
        for (number, cell) in rings().take(instances.div_ceil(block::THINGS)).enumerate() {
            let (block, lamp) = block::lay_out(number, cell);
            for thing in block.into_iter().take(instances - number * block::THINGS) {
                things[thing.prop as usize].push(thing);
            }
            lamps.push(lamp);
        }
        let rng = &mut Rng::with_seed(0x6369);
        things.iter_mut().for_each(|things| rng.shuffle(things));
        rng.shuffle(&mut lamps);
        let batches =
            Prop::ALL.into_iter().zip(things).map(|(prop, things)| Batch::new(prop, &things, moving));
        let (batches, lamps) = (batches.collect(), Lamps::new(&lamps, moving));
        let mut city = City { batches, lamps, eye: [0.0; 3], target: [0.0; 3] };
        city.seek(0);
        city
    }

    /// Puts the eye and all that moves where it is at `tick`.
    pub fn seek(&mut self, tick: u64) {
        let time = tick as f64;
        self.batches.iter_mut().for_each(|batch| batch.places.seek(time));
        self.lamps.places.seek(time);
        let [(sin, cos), (sin_2, cos_2)] = [0.002, 0.004].map(|speed| libm::sincos(speed * time));
        let back = STANDOFF[0] / libm::hypot(cos, cos_2);
        self.target = [REACH * sin, 0.0, REACH / 2.0 * sin_2];
        self.eye = [self.target[0] - back * cos, STANDOFF[1], self.target[2] - back * cos_2];
    }
}

impl Batch {
    fn new(prop: Prop, things: &[Thing], moving: f64) -> Batch {
        let about_y = |thing: &Thing| {
            let (sin, cos) = libm::sincosf(thing.turn / 2.0);
            [0.0, sin, 0.0, cos]
        };
        Batch {
            prop,
            places: Places::new(things.iter().map(|thing| thing.path), moving),
            orientation: things.iter().map(about_y).collect(),
            scale: things.iter().map(|thing| thing.scale).collect(),
            tint: things.iter().map(|thing| thing.tint).collect(),
        }
    }
}

impl Lamps {
    fn new(lamps: &[Lamp], moving: f64) -> Lamps {
        Lamps {
            places: Places::new(lamps.iter().map(|lamp| lamp.path), moving),
            tint: lamps.iter().map(|lamp| lamp.tint).collect(),
            radius: lamps.iter().map(|lamp| lamp.radius).collect(),
            intensity: lamps.iter().map(|lamp| lamp.intensity).collect(),
            cone: lamps.iter().map(|lamp| lamp.cone).collect(),
            direction: lamps.iter().map(|lamp| lamp.direction).collect(),
        }
    }
}

impl Places {
    fn new(paths: impl Iterator<Item = Path> + Clone, moving: f64) -> Places {
        let position = paths.clone().map(|path| path.middle).collect();
        let (moving, paths) = (0..).zip(paths).filter(|(_, path)| f64::from(path.rank) < moving).unzip();
        Places { position, moving, paths }
    }

    fn seek(&mut self, time: f64) {
        for (&row, path) in self.moving.iter().zip(&self.paths) {
            let along = (bounce(f64::from(path.start) + f64::from(path.step) * time, 2.0) - 1.0) as f32;
            self.position[row as usize] = [0, 1, 2].map(|axis| path.middle[axis] + path.reach[axis] * along);
        }
    }
}

/// The cells of a grid, in square rings from the middle outwards.
fn rings() -> impl Iterator<Item = [i32; 2]> {
    (0_i32..).flat_map(|ring| {
        let square = (-ring..=ring).flat_map(move |z| (-ring..=ring).map(move |x| [x, z]));
        square.filter(move |[x, z]| x.abs().max(z.abs()) == ring)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The bits of every instance's position, and then of every lamp's.
    fn positions(city: &City) -> Vec<[u32; 3]> {
        let places = city.batches.iter().map(|batch| &batch.places).chain([&city.lamps.places]);
        places.flat_map(|places| &places.position).map(|position| position.map(f32::to_bits)).collect()
    }

    #[test]
    fn the_share_that_is_asked_for_moves_on_every_tick() {
        for (percent, expected) in [(0.0, 0), (1.0, 202), (50.0, 10_100), (100.0, 20_200)] {
            let mut city = City::new(20_000, percent);
            for tick in 1..4 {
                let before = positions(&city);
                city.seek(tick);
                let moved =
                    positions(&city).iter().zip(&before).filter(|(now, before)| now != before).count();
                // One that turns back between two ticks can end where it began.
                assert!((expected - expected / 2000..=expected).contains(&moved), "{percent}%: {moved}");
            }
        }
    }

    #[test]
    fn a_larger_city_holds_the_smaller() {
        let [small, large] = [1_234, 5_000].map(|instances| positions(&City::new(instances, 1.0)));
        assert_eq!([small.len(), large.len()], [1_234 + 13, 5_000 + 50]);
        let large = HashSet::<_>::from_iter(large);
        assert!(small.iter().all(|position| large.contains(position)));
    }
}
