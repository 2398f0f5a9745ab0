//! `worlds`: many small worlds, each with a map, some sprites and a moving camera of its own. All of
//! it is on whole pixels.

use fastrand::Rng;

use crate::{Picture, art, bounce};

pub const WORLDS: usize = 256;
pub const SPRITES_EACH: usize = 32;
/// The side of a world's picture, which is RGB.
pub const VIEW_SIDE: u32 = 84;
/// The side of a map, in cells.
pub const MAP_SIDE: u32 = 32;
/// The side of a tile and of a sprite, in pixels.
pub const CELL: u32 = 8;
/// Each sheet has this many frames across and down.
const ACROSS: u32 = 8;

/// One row a sprite. In each world, rows draw in order of y, and rows with equal y in their own order.
pub struct Worlds {
    /// Each world's map, row by row.
    pub tile: Vec<i32>,
    /// Each world's camera, which never sees past its map.
    pub center: Vec<[f64; 2]>,
    pub world: Vec<u32>,
    pub frame: Vec<u32>,
    /// The middle of each sprite.
    pub xy: Vec<[f32; 2]>,
    /// Each sprite's and then each camera's x and y at tick 0, and what a tick adds to them.
    paths: Vec<[[f64; 2]; 2]>,
}

impl Worlds {
    /// The scene at tick 0. The sprites are shared out evenly.
    pub fn new(worlds: usize, sprites: usize) -> Worlds {
        let rng = &mut Rng::with_seed(0x776f);
        let (frames, cells) = (ACROSS * ACROSS, (MAP_SIDE * MAP_SIDE) as usize);
        // Steps are odd, so that no turn at an edge leaves a sprite where it was.
        let axis = |rng: &mut Rng| [rng.u32(..1024), 1 + 2 * rng.u32(..2)].map(f64::from);
        let mut scene = Worlds {
            tile: (0..worlds * cells).map(|_| rng.i32(0..frames as i32)).collect(),
            center: vec![[0.0; 2]; worlds],
            world: (0..sprites).map(|row| (row * worlds / sprites) as u32).collect(),
            frame: (0..sprites).map(|_| rng.u32(..frames)).collect(),
            xy: vec![[0.0; 2]; sprites],
            paths: (0..sprites + worlds).map(|_| [axis(rng), axis(rng)]).collect(),
        };
        scene.seek(0);
        scene
    }

    /// Moves every sprite and camera to where it is at `tick`.
    pub fn seek(&mut self, tick: u64) {
        let (side, view) = (f64::from(MAP_SIDE * CELL), f64::from(VIEW_SIDE));
        let at =
            |path: &[[f64; 2]; 2], span| path.map(|[start, step]| bounce(start + step * tick as f64, span));
        let (sprites, cameras) = self.paths.split_at(self.xy.len());
        for (xy, path) in self.xy.iter_mut().zip(sprites) {
            *xy = at(path, side).map(|value| value as f32);
        }
        for (center, path) in self.center.iter_mut().zip(cameras) {
            *center = at(path, side - view).map(|value| value + view / 2.0);
        }
    }
}

pub fn tile_sheet() -> Picture {
    art::tiles(CELL, ACROSS)
}

pub fn sprite_sheet() -> Picture {
    art::discs(0x7773, CELL, ACROSS)
}
