//! A particle's life as a function of its emitter's seed, its number and its age.
//!
//! Its random numbers are two outputs of SplitMix64, started from the seed, each cut into four of 16 bits. They
//! are part of the picture, so they must never change.

use std::f64::consts::TAU;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::DVec2;
use multiplane_proto::{Emitter, Vec2};

use crate::decode::emitter::DEFAULT_LIFE;
use crate::prepare::upright::BLOCK;
use crate::state::Turn;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// Under this, drag changes a place by less than rounding would.
const LEAST_DRAG: f64 = 1e-9;

/// An emitter, with its defaults filled in. A range is its least and its most.
pub(super) struct Flight {
    rate: f64,
    burst: u32,
    life: DVec2,
    speed: DVec2,
    spread: f64,
    area: DVec2,
    gravity: DVec2,
    /// Velocity falls by a factor of e in one over this many ticks.
    decay: f64,
    pub size: DVec2,
    pub growth: f64,
    pub spin: DVec2,
    pub frames: u32,
}

/// A row, on the plane.
pub(super) struct Nozzle {
    pub seed: u64,
    /// From its own units.
    pub turn: Turn,
    pub velocity: DVec2,
}

/// Particles that follow one another, the oldest first.
pub(super) struct Train {
    /// The number of the first. Those of a burst count back from -1.
    first: u64,
    pub count: usize,
    /// Of the first, and the ticks from each to the next.
    age: f64,
    gap: f64,
}

/// Some particles at one time.
#[derive(Zeroable)]
pub(super) struct Block {
    /// From the emitter, on the plane. It is NaN for one that has died.
    pub x: [f64; BLOCK],
    pub y: [f64; BLOCK],
    /// The part of its life that has passed.
    pub spent: [f64; BLOCK],
    pub size: [f64; BLOCK],
    pub angle: [f64; BLOCK],
    ages: [f64; BLOCK],
    /// As `Flight::travel` gives them.
    coasted: [f64; BLOCK],
    fallen: [f64; BLOCK],
    /// Their random bits.
    words: [[u32; BLOCK]; 4],
}

#[inline(always)]
pub(super) fn mix(mut state: u64) -> u64 {
    state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

/// The number between 0 and 1 that half of a word stands for.
#[inline(always)]
fn part(word: u32, half: u32) -> f64 {
    (f64::from((word >> (16 * half) & 0xffff) as i32) + 0.5) / 65_536.0
}

#[inline(always)]
fn within(range: DVec2, part: f64) -> f64 {
    range.x + (range.y - range.x) * part
}

/// The cosine and sine of an angle within half a turn of 0, to 1 part in 100,000. Unlike libm's, it vectorises.
#[inline(always)]
fn direction(angle: f64) -> (f64, f64) {
    let (eighth, square) = (angle * 0.125, angle * angle * 0.015_625);
    let sin = eighth * (1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0)));
    let cos = 1.0 + square * (-0.5 + square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    let doubled = |(cos, sin): (f64, f64)| (cos * cos - sin * sin, 2.0 * cos * sin);
    doubled(doubled(doubled((cos, sin))))
}

impl Flight {
    pub fn new(emitter: &Emitter, default_size: f64, y_up: bool) -> Flight {
        let pair =
            |given: Option<Vec2>, default| given.map_or(DVec2::splat(default), |it| DVec2::new(it.x, it.y));
        Flight {
            rate: emitter.rate,
            burst: emitter.burst,
            life: pair(emitter.life, DEFAULT_LIFE),
            speed: pair(emitter.speed, 0.0),
            spread: emitter.spread.map_or(TAU, |spread| spread.min(TAU)),
            area: pair(emitter.area, 0.0),
            gravity: pair(emitter.gravity, 0.0) * DVec2::new(1.0, if y_up { -1.0 } else { 1.0 }),
            decay: if emitter.drag < LEAST_DRAG { 0.0 } else { (-libm::log1p(-emitter.drag)).min(1e12) },
            size: pair(emitter.size, default_size),
            growth: emitter.growth.unwrap_or(1.0),
            spin: pair(emitter.spin, 0.0),
            frames: emitter.frames.max(1),
        }
    }

    /// Those that may be alive `ticks` after the start, if the emitter runs for `duration`: its burst, and its
    /// stream, whose particle n is born at n / rate.
    pub fn trains(&self, ticks: f64, duration: f64) -> [Train; 2] {
        let running = ticks >= 0.0 && duration > 0.0;
        let count = if running && ticks < self.life.y { self.burst as usize } else { 0 };
        let burst = Train { first: (count as u64).wrapping_neg(), count, age: ticks, gap: 0.0 };
        // These count back from the newest, which keeps them small however late it is.
        let (due, gap) = (ticks * self.rate, self.rate.recip().min(f64::MAX));
        let (newest, late) = (due.floor(), due - due.floor());
        // Rounding must not let in one that is due just as it stops.
        let stopped = (newest - ((duration - 1e-6) * self.rate).ceil() + 1.0).max(0.0);
        let oldest = ((self.life.y * self.rate - late).ceil() - 1.0).min(newest);
        let count = if running && self.rate > 0.0 { (oldest - stopped + 1.0) as usize } else { 0 };
        let first = (newest as u128 as u64).wrapping_sub(oldest as u64);
        [burst, Train { first, count, age: (oldest + late) / self.rate, gap }]
    }

    /// How far a velocity of 1, and an acceleration of 1, take a particle in some ticks.
    #[inline(always)]
    fn travel(&self, age: f64) -> (f64, f64) {
        if self.decay == 0.0 {
            return (age, age * age / 2.0);
        }
        let coasted = -libm::expm1(-self.decay * age) / self.decay;
        (coasted, (age - coasted) / self.decay)
    }

    /// The corners of a box on the plane that holds the middle of every particle of a row.
    pub fn bounds(&self, nozzle: &Nozzle) -> [DVec2; 2] {
        let (coasted, fallen) = self.travel(self.life.y);
        let own = self.area / 2.0 + 1.001 * self.speed.abs().max_element() * coasted;
        let reach = nozzle.turn.x.abs() * own.x + nozzle.turn.y.abs() * own.y;
        let drifts = [self.gravity * fallen, -nozzle.velocity * self.life.y];
        let furthest =
            |side: fn(DVec2, DVec2) -> DVec2| side(drifts[0], DVec2::ZERO) + side(drifts[1], DVec2::ZERO);
        [furthest(DVec2::min) - reach, furthest(DVec2::max) + reach]
    }

    /// Works out up to a block of a train. The loops are short so that the compiler vectorises them.
    #[inline(always)]
    pub fn fly(&self, nozzle: &Nozzle, train: &Train, places: Range<usize>, block: &mut Block) {
        let (count, first) = (places.len().next_multiple_of(8).min(BLOCK), places.start);
        let Block { x, y, spent, size, angle, ages, coasted, fallen, words } = block;
        let [life_speed, heading_size, across_down, spin] = words;
        for at in 0..count {
            let step = train.first.wrapping_add((first + at) as u64).wrapping_mul(2);
            let output = |later| mix(nozzle.seed.wrapping_add(step.wrapping_add(later).wrapping_mul(GOLDEN)));
            (life_speed[at], heading_size[at]) = (output(1) as u32, (output(1) >> 32) as u32);
            (across_down[at], spin[at]) = (output(2) as u32, (output(2) >> 32) as u32);
        }
        for (at, age) in ages[..count].iter_mut().enumerate() {
            *age = (train.age - f64::from((first + at) as i32) * train.gap).max(0.0);
        }
        if train.gap == 0.0 {
            let travel = self.travel(train.age);
            (*coasted, *fallen) = ([travel.0; BLOCK], [travel.1; BLOCK]);
        } else {
            (0..count).for_each(|at| (coasted[at], fallen[at]) = self.travel(ages[at]));
        }
        for at in 0..count {
            let (cos, sin) = direction((part(heading_size[at], 0) - 0.5) * self.spread);
            let thrown = within(self.speed, part(life_speed[at], 1)) * coasted[at];
            x[at] = (part(across_down[at], 0) - 0.5) * self.area.x + cos * thrown;
            y[at] = (part(across_down[at], 1) - 0.5) * self.area.y + sin * thrown;
        }
        let (Turn { x: across, y: down }, velocity) = (nozzle.turn, nozzle.velocity);
        for at in 0..count {
            (x[at], y[at]) = (
                across.x * x[at] + down.x * y[at] + self.gravity.x * fallen[at] - velocity.x * ages[at],
                across.y * x[at] + down.y * y[at] + self.gravity.y * fallen[at] - velocity.y * ages[at],
            );
        }
        for at in 0..count {
            let passed = ages[at] / within(self.life, part(life_speed[at], 0));
            x[at] = if passed < 1.0 { x[at] } else { f64::NAN };
            spent[at] = if passed < 1.0 { passed } else { 0.0 };
            size[at] = within(self.size, part(heading_size[at], 1)) * (1.0 + (self.growth - 1.0) * spent[at]);
            angle[at] = within(self.spin, part(spin[at], 0)) * ages[at];
        }
    }
}
