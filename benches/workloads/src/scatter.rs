//! `flat`, `spin` and `haze`: sprites spread over the view, and nothing else.

use std::f32::consts::TAU;
use std::ops::Range;

use crate::VIEW;
use crate::art::discs;

/// The side of a frame, in texels. A sprite's position is its centre.
pub const CELL: u32 = 16;
/// The side of the sheet, in texels.
pub const SHEET_SIDE: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// On whole pixels, nearest, untinted.
    Flat,
    /// At fractional positions, rotated, scaled 1 to 2, tinted, bilinear.
    Spin,
    /// As `Spin`, but translucent and half additive, so that nothing is hidden.
    Haze,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Flat, Kind::Spin, Kind::Haze];

    pub fn name(self) -> &'static str {
        match self {
            Kind::Flat => "flat",
            Kind::Spin => "spin",
            Kind::Haze => "haze",
        }
    }

    pub fn from_name(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn bilinear(self) -> bool {
        self != Kind::Flat
    }
}

/// One row a sprite. Rows draw in order of y, and rows with equal y in their own order.
pub struct Workload {
    pub kind: Kind,
    pub xy: Vec<[f32; 2]>,
    pub frame: Vec<u32>,
    /// Radians, clockwise on screen.
    pub rotation: Vec<f32>,
    pub scale: Vec<f32>,
    /// Straight-alpha RGBA.
    pub tint: Vec<[u8; 4]>,
    /// The rows that add their light. The rows before them blend normally.
    pub additive: Range<usize>,
    paths: Vec<Path>,
}

/// x, y and rotation at tick 0, and what each tick adds to them.
struct Path {
    start: [f32; 3],
    step: [f32; 3],
}

impl Workload {
    /// The scene at tick 0.
    pub fn new(kind: Kind, sprites: usize) -> Workload {
        let mut rng = fastrand::Rng::with_seed(0x6d70);
        let mut scene = Workload {
            kind,
            xy: vec![[0.0; 2]; sprites],
            frame: (0..sprites).map(|_| rng.u32(..256)).collect(),
            rotation: vec![0.0; sprites],
            scale: vec![1.0; sprites],
            tint: vec![[255; 4]; sprites],
            additive: if kind == Kind::Haze { sprites / 2 } else { sprites }..sprites,
            paths: (0..sprites).map(|_| Path::new(kind, &mut rng)).collect(),
        };
        if kind != Kind::Flat {
            let alpha = if kind == Kind::Haze { 26..=128 } else { 255..=255 };
            scene.scale.fill_with(|| 1.0 + rng.f32());
            scene.tint.fill_with(|| [rng.u8(96..), rng.u8(96..), rng.u8(96..), rng.u8(alpha.clone())]);
        }
        scene.seek(0);
        scene
    }

    /// The rows that blend normally, and the rows that add.
    pub fn batches(&self) -> [Range<usize>; 2] {
        [0..self.additive.start, self.additive.clone()]
    }

    /// Moves every sprite to where it is at `tick`. Only `xy` and `rotation` change.
    pub fn seek(&mut self, tick: u64) {
        // Past this, f32 would round the positions onto a coarse grid.
        let time = (tick % 8192) as f32;
        for ((path, xy), rotation) in self.paths.iter().zip(&mut self.xy).zip(&mut self.rotation) {
            let at = |axis: usize, period: f32| {
                // Adding 512 makes the quotient positive, so that truncating rounds it down.
                let value = path.start[axis] + path.step[axis] * time;
                value - period * ((value / period + 512.0) as i32 - 512) as f32
            };
            *xy = [at(0, VIEW[0] as f32), at(1, VIEW[1] as f32)];
            *rotation = at(2, TAU);
        }
    }
}

impl Path {
    fn new(kind: Kind, rng: &mut fastrand::Rng) -> Path {
        let start = [rng.f32() * VIEW[0] as f32, rng.f32() * VIEW[1] as f32, rng.f32() * TAU];
        let mut speed = || (1.0 + 2.0 * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        let step = [speed(), speed(), speed() * 0.02];
        match kind {
            Kind::Flat => Path {
                start: [start[0].floor(), start[1].floor(), 0.0],
                step: [step[0].round(), step[1].round(), 0.0],
            },
            _ => Path { start, step },
        }
    }
}

/// The sheet as straight-alpha RGBA: 256 shaded discs, left to right and then down.
pub fn sheet() -> Vec<u8> {
    discs(0x7368, CELL, SHEET_SIDE / CELL).rgba
}
