//! The city's maps. Each is one opaque frame whose sides are powers of two.

use fastrand::Rng;

use super::block::{KERB, PITCH};
use crate::Picture;
use crate::art::shaded;

/// From 0 to 1.
fn noise(x: u32, y: u32) -> f32 {
    Rng::with_seed(u64::from(x) << 32 | u64::from(y)).f32()
}

fn square(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    Picture::paint([side; 2], [1, 1], |_, x, y| texel(x, y))
}

/// A whole block of asphalt, with dashes along its edges and crossings at its corners.
pub fn street() -> Picture {
    square(512, |x, y| {
        let [a, b] = [x, y].map(|at| ((at as f32 + 0.5) / 512.0 - 0.5).abs() * PITCH);
        let (out, along) = (a.max(b), a.min(b));
        let dash = out > PITCH / 2.0 - 0.12 && along < KERB - 4.0 && along % 4.0 < 2.0;
        let crossing = (KERB - 3.0..KERB - 0.5).contains(&along) && out > KERB && out % 1.0 < 0.5;
        let color = if dash || crossing { [225, 222, 205] } else { [98, 98, 104] };
        shaded(color, 0.8 + 0.2 * noise(x, y), 1.0)
    })
}

pub fn paving() -> Picture {
    square(128, |x, y| {
        let joint = x % 32 == 0 || y % 32 == 0;
        let light = if joint { 0.6 } else { 0.8 + 0.12 * noise(x / 32, y / 32) + 0.08 * noise(x, y) };
        shaded([186, 180, 172], light, 1.0)
    })
}

/// The colour and the glow of eight windows across and six down, a third of them lit.
pub fn facade() -> [Picture; 2] {
    let window = |x: u32, y: u32| {
        let inside = (7..25).contains(&(x % 32)) && (64..196).contains(&(y * 6 % 256));
        inside.then(|| noise(x / 32, y * 6 / 256))
    };
    let color = square(256, |x, y| match window(x, y) {
        Some(_) => [52, 66, 86, 255],
        None => shaded([220; 3], 0.88 + 0.12 * noise(x / 2, y), 1.0),
    });
    let glow = square(256, |x, y| {
        shaded([255, 214, 140], window(x, y).filter(|&lit| lit > 0.67).unwrap_or(0.0), 1.0)
    });
    [color, glow]
}

/// Black on the left, and white on the right.
pub fn glow() -> Picture {
    square(4, |x, _| shaded([255; 3], f32::from(x >= 2), 1.0))
}
