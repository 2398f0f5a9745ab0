//! `crowd`: characters, each a node from which a shadow, a body and a health bar hang. Each part is a sprite
//! on a layer of its own, sampled by the nearest texel. Only the nodes move.

use fastrand::Rng;

use crate::{Picture, VIEW, art, bounce};

pub const CHARACTERS: usize = 10_000;

/// One part of every character.
pub struct Part {
    pub picture: Picture,
    /// Where the middle of its frame is, from the node.
    pub offset: [f32; 2],
    /// Whether its layer is sorted by y. If not, it draws in the order of the characters.
    pub sorted: bool,
    pub frame: Vec<u32>,
}

pub struct Crowd {
    /// From the lowest layer up.
    pub parts: [Part; 3],
    /// Each character's node, which is at its feet.
    pub xy: Vec<[f32; 2]>,
    /// x and y at tick 0, and what a tick adds to them.
    paths: Vec<[[f64; 2]; 2]>,
}

impl Crowd {
    /// The scene at tick 0.
    pub fn new(characters: usize) -> Crowd {
        let rng = &mut Rng::with_seed(0x6372);
        let parts = [
            (art::shadow([20, 8]), [0.0, 0.0], false),
            (art::discs(0x6362, 16, 16), [0.0, -7.0], true),
            (art::bars([16, 4]), [0.0, -19.0], false),
        ]
        .map(|(picture, offset, sorted)| {
            let frame = (0..characters).map(|_| rng.u32(..picture.frames())).collect();
            Part { picture, offset, sorted, frame }
        });
        let mut path = |_| VIEW.map(|side| [rng.f64() * f64::from(2 * side), 1.0 + 2.0 * rng.f64()]);
        let paths = (0..characters).map(&mut path).collect();
        let mut scene = Crowd { parts, xy: vec![[0.0; 2]; characters], paths };
        scene.seek(0);
        scene
    }

    /// Moves every node to where it is at `tick`.
    pub fn seek(&mut self, tick: u64) {
        for (xy, path) in self.xy.iter_mut().zip(&self.paths) {
            *xy = std::array::from_fn(|axis| {
                let [start, step] = path[axis];
                bounce(start + step * tick as f64, VIEW[axis].into()) as f32
            });
        }
    }
}
