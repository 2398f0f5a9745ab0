//! What stands on one block: four lots on a pavement, and half of each street round it.

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;

use super::props::{MAST_HEIGHT, Prop, SECTION_HEIGHT};

pub const THINGS: usize = 100;
/// From the middle of one street to the next, in metres.
pub const PITCH: f32 = 40.0;
/// From the middle of a block to its kerb.
pub const KERB: f32 = 14.5;
const KERB_HEIGHT: f32 = 0.15;

pub struct Thing {
    pub prop: Prop,
    pub path: Path,
    /// Radians about y.
    pub turn: f32,
    pub scale: [f32; 3],
    pub tint: [u8; 4],
}

pub struct Lamp {
    pub path: Path,
    pub tint: [u8; 4],
    pub radius: f32,
    pub intensity: f32,
    pub cone: [f32; 2],
    pub direction: [f32; 3],
}

/// What is still stays in the middle. What moves goes to and fro, as far as `reach` to either side.
#[derive(Clone, Copy)]
pub struct Path {
    pub middle: [f32; 3],
    pub reach: [f32; 3],
    /// How far it has gone at tick 0, in reaches, and what a tick adds to that.
    pub start: f32,
    pub step: f32,
    /// It moves if a greater percentage than this does.
    pub rank: f32,
}

struct Block {
    rng: Rng,
    center: [f32; 2],
    things: Vec<Thing>,
}

/// A block depends on nothing but its number and its cell.
pub fn lay_out(number: usize, cell: [i32; 2]) -> (Vec<Thing>, Lamp) {
    let rng = Rng::with_seed(Rng::with_seed(number as u64).u64(..));
    let mut block = Block { rng, center: cell.map(|at| at as f32 * PITCH), things: Vec::new() };
    block.put(Prop::Street, [0.0; 3], 0, [1.0; 3]);
    block.put(Prop::Pavement, [0.0, KERB_HEIGHT, 0.0], 0, [1.0; 3]);
    let mut lamp = block.mast();
    for side in 0..4 {
        block.lot(side);
        block.street(side);
    }
    while block.things.len() < THINGS {
        let at = [block.within(-13.0, 13.0), KERB_HEIGHT, block.within(11.8, 13.2)];
        let (side, size) = (block.rng.u8(..4), block.within(0.85, 1.1));
        block.put(Prop::Walker, at, side, [size; 3]);
    }
    // Each whole percentage moves one more thing of every block, and one more lamp of every 100 blocks.
    let share = (number * 61 % 100) as f32 + 0.5;
    let mut ranks = Vec::from_iter(0..THINGS);
    block.rng.shuffle(&mut ranks);
    for (thing, rank) in block.things.iter_mut().zip(ranks) {
        thing.path.rank = rank as f32 + share / 100.0;
    }
    lamp.path.rank = share;
    (block.things, lamp)
}

impl Block {
    fn within(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.rng.f32()
    }

    /// `at` is on the side that faces +z. It is taken round to another by `side` quarter turns.
    fn put(&mut self, prop: Prop, at: [f32; 3], side: u8, scale: [f32; 3]) -> &mut Thing {
        // Metres, and metres a tick. The ground only heaves, since a gap would open if it slid.
        let (reach, speed) = match prop {
            Prop::Car => ([60.0, 0.0, 0.0], self.within(0.2, 0.5)),
            Prop::Walker => ([12.0, 0.0, 0.0], self.within(0.03, 0.06)),
            Prop::Street | Prop::Pavement => ([0.0, 0.05, 0.0], 0.003),
            _ => ([self.within(-1.0, 1.0), 0.0, 1.0], self.within(0.02, 0.05)),
        };
        let [x, y, z] = turned(at, side);
        let path = Path {
            middle: [self.center[0] + x, y, self.center[1] + z],
            reach: turned(reach, side),
            start: self.within(0.0, 4.0),
            step: speed / reach.into_iter().fold(0.0, f32::max),
            rank: 0.0,
        };
        let round = matches!(prop, Prop::Tree | Prop::Tank | Prop::Walker);
        let turn = if round { self.within(0.0, TAU) } else { f32::from(side) * FRAC_PI_2 };
        let [_, red, green, blue] = prop.tints()[self.rng.usize(..prop.tints().len())].to_be_bytes();
        self.things.push_mut(Thing { prop, path, turn, scale, tint: [red, green, blue, 255] })
    }

    /// The block's one lamp, which hangs over a street. Half are spots.
    fn mast(&mut self) -> Lamp {
        let (along, side) = (self.within(-13.0, 13.0), self.rng.u8(..4));
        let mut path = self.put(Prop::Mast, [along, KERB_HEIGHT, KERB - 0.3], side, [1.0; 3]).path;
        let arm = turned([0.0, MAST_HEIGHT - 0.6, 3.0], side);
        path.middle = [0, 1, 2].map(|axis| path.middle[axis] + arm[axis]);
        let (cone, tint, intensity) = match self.rng.bool() {
            true => ([2.2, 1.4], [255, 244, 220, 255], 420.0),
            false => ([TAU; 2], [255, 190, 110, 255], 220.0),
        };
        let direction = turned([self.within(-0.4, 0.4), -1.0, 0.2], side);
        Lamp { path, tint, radius: self.within(22.0, 32.0), intensity, cone, direction }
    }

    /// A grove, or a building of stacked sections with tanks on its roof.
    fn lot(&mut self, side: u8) {
        let sections = [0, 0, 1, 1, 1, 1, 2, 2, 2, 3][self.rng.usize(..10)];
        if sections == 0 {
            for _ in 0..5 {
                let at = [self.within(2.0, 10.0), KERB_HEIGHT, self.within(2.0, 10.0)];
                self.tree(at, side, 1.5);
            }
            return;
        }
        let (first, mut top) = (self.things.len(), KERB_HEIGHT);
        let mut scale = [self.within(8.5, 11.0), self.within(0.8, 1.1), self.within(8.5, 11.0)];
        for _ in 0..sections {
            self.put(Prop::Section, [5.8, top, 5.8], side, scale);
            top += scale[1] * SECTION_HEIGHT;
            let setback = self.within(0.8, 0.97);
            scale = [scale[0] * setback, scale[1], scale[2] * setback];
        }
        let tint = self.things[first].tint;
        self.things[first..].iter_mut().for_each(|section| section.tint = tint);
        for across in [4.3, 7.3] {
            let (at, size) = ([across, top, self.within(4.0, 7.6)], self.within(0.6, 1.1));
            self.put(Prop::Tank, at, side, [size; 3]);
        }
    }

    fn street(&mut self, side: u8) {
        for along in [-10.0, 0.0, 10.0] {
            let at = [along + self.within(-1.0, 1.0), KERB_HEIGHT, KERB - 0.8];
            self.tree(at, side, 0.9);
        }
        for along in [-5.0, 5.0] {
            self.put(Prop::Lantern, [along, KERB_HEIGHT, KERB - 0.4], side, [1.0; 3]);
        }
        for (along, out) in [(-8.0, 1.2), (0.0, 1.2), (8.0, 1.2), (-9.0, 3.9), (9.0, 3.9)] {
            let at = [along + self.within(-1.0, 1.0) * out, 0.0, KERB + out];
            let scale = [self.within(0.85, 1.15), self.within(0.9, 1.3), 1.0];
            self.put(Prop::Car, at, side, scale);
        }
    }

    fn tree(&mut self, at: [f32; 3], side: u8, size: f32) {
        let [width, height] = [(); 2].map(|()| size * self.within(0.75, 1.15));
        self.put(Prop::Tree, at, side, [width, height, width]);
    }
}

/// By quarter turns about y.
pub fn turned(point: [f32; 3], quarters: u8) -> [f32; 3] {
    (0..quarters).fold(point, |[x, y, z], _| [z, y, -x])
}
