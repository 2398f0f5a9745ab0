//! `iso`: an isometric map with heights, sprites that walk on it, and parallax layers. The map and the
//! sprites are one layer, sorted by depth.

use std::ops::Range;

use fastrand::Rng;

use crate::{Picture, art, bounce};

/// The side of the map, in cells.
pub const MAP_SIDE: u32 = 256;
/// The size of a cell on the plane. A unit of height lifts by the second.
pub const TILE: [u32; 2] = [32, 16];
pub const SHEETS: u32 = 4;
const BLOCKS: u32 = 16;
/// The map is 8192 wide, so this leaves the camera room to move without losing any of it.
const WHOLE_ZOOM: f64 = 0.22;

/// An image that repeats along both axes.
pub struct Parallax {
    pub picture: Picture,
    pub layer: i32,
    pub factor: f64,
    /// UV units a tick.
    pub scroll: [f64; 2],
}

/// One row a sprite, which stands on the middle of its lower edge.
pub struct Iso {
    /// The map, row by row.
    pub tile: Vec<i32>,
    pub height: Vec<f32>,
    pub frame: Vec<u32>,
    pub xy: Vec<[f32; 2]>,
    /// The height of the cell under each sprite.
    pub z: Vec<f32>,
    pub center: [f64; 2],
    pub zoom: f64,
    /// How far the camera goes from the middle of the map, in cells.
    reach: f64,
    /// x and y at tick 0, and what a tick adds to them.
    paths: Vec<[[f64; 2]; 2]>,
}

impl Iso {
    /// The scene at tick 0.
    pub fn new(sprites: usize, whole: bool) -> Iso {
        let rng = &mut Rng::with_seed(0x6973);
        let axis = |rng: &mut Rng| [rng.f64() * f64::from(2 * MAP_SIDE), 0.03 + 0.06 * rng.f64()];
        // Hills in steps of a quarter. No step is taller than the side of a block.
        let height = |at: u32, rng: &mut Rng| {
            let (x, y) = (f64::from(at % MAP_SIDE), f64::from(at / MAP_SIDE));
            (bounce(0.7 * x + 0.2 * y, 11.0) + bounce(0.6 * y - 0.3 * x, 7.0) + 2.0 * rng.f64()).floor() / 4.0
        };
        let mut scene = Iso {
            tile: (0..MAP_SIDE * MAP_SIDE).map(|_| rng.i32(0..BLOCKS as i32)).collect(),
            height: (0..MAP_SIDE * MAP_SIDE).map(|at| height(at, rng) as f32).collect(),
            frame: (0..sprites).map(|_| rng.u32(..256)).collect(),
            xy: vec![[0.0; 2]; sprites],
            z: vec![0.0; sprites],
            center: [0.0; 2],
            zoom: if whole { WHOLE_ZOOM } else { 1.0 },
            reach: if whole { 6.0 } else { 48.0 },
            paths: (0..sprites).map(|_| [axis(rng), axis(rng)]).collect(),
        };
        scene.seek(0);
        scene
    }

    /// Equal runs of the rows, one for each pair of a sheet and a blend: its sheet, and whether it adds.
    pub fn batches(&self) -> impl Iterator<Item = (Range<usize>, u32, bool)> + use<> {
        let rows = self.xy.len();
        let start = move |batch: u32| rows * batch as usize / (2 * SHEETS as usize);
        (0..2 * SHEETS).map(move |batch| (start(batch)..start(batch + 1), batch / 2, batch % 2 == 1))
    }

    /// Moves every sprite and the camera to where it is at `tick`.
    pub fn seek(&mut self, tick: u64) {
        let (time, side) = (tick as f64, f64::from(MAP_SIDE));
        for ((path, xy), z) in self.paths.iter().zip(&mut self.xy).zip(&mut self.z) {
            *xy = path.map(|[start, step]| bounce(start + step * time, side - 0.01) as f32);
            *z = self.height[xy[1] as usize * MAP_SIDE as usize + xy[0] as usize];
        }
        let from_middle = |speed: f64| bounce(self.reach + speed * time, 2.0 * self.reach) - self.reach;
        self.center = [0.13, -0.07].map(|speed| side / 2.0 + from_middle(speed));
    }
}

/// Blocks, whose sides hang a cell's height below their cells.
pub fn tile_sheet() -> Picture {
    art::blocks(TILE[0], BLOCKS)
}

/// 256 discs of 16x16.
pub fn sprite_sheet(sheet: u32) -> Picture {
    art::discs(0x6900 + u64::from(sheet), 16, 16)
}

/// A sky and clouds behind the map, and mist before it.
pub fn parallax() -> [Parallax; 3] {
    [
        ([70, 120, 200], [1.0, 1.0], -2, 0.75, [0.0, 0.0]),
        ([255, 255, 255], [-0.8, 1.2], -1, 0.5, [0.002, 0.0]),
        ([230, 240, 255], [-0.2, 0.4], 1, -0.25, [-0.003, 0.001]),
    ]
    .map(|(color, alpha, layer, factor, scroll)| Parallax {
        picture: art::clouds(color, alpha),
        layer,
        factor,
        scroll,
    })
}
