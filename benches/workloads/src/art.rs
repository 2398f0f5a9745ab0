//! The scenes' pictures.

use fastrand::Rng;

use crate::bounce;

/// Straight-alpha RGBA, cut into frames of `cell` texels, left to right and then down.
#[derive(Clone)]
pub struct Picture {
    pub size: [u32; 2],
    pub cell: [u32; 2],
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn frames(&self) -> u32 {
        self.size[0] / self.cell[0] * (self.size[1] / self.cell[1])
    }

    /// `texel` is given a frame's number and a place in it.
    pub(crate) fn paint(
        cell: [u32; 2],
        [across, down]: [u32; 2],
        texel: impl Fn(usize, u32, u32) -> [u8; 4],
    ) -> Picture {
        let size = [cell[0] * across, cell[1] * down];
        let rgba = (0..size[0] * size[1]).flat_map(|at| {
            let (x, y) = (at % size[0], at / size[0]);
            texel((y / cell[1] * across + x / cell[0]) as usize, x % cell[0], y % cell[1])
        });
        Picture { size, cell, rgba: rgba.collect() }
    }
}

fn color(rng: &mut Rng) -> [u8; 3] {
    [rng.u8(64..), rng.u8(64..), rng.u8(64..)]
}

pub fn shaded(color: [u8; 3], light: f32, alpha: f32) -> [u8; 4] {
    let [r, g, b] = color.map(|channel| (f32::from(channel) * light) as u8);
    [r, g, b, (alpha.clamp(0.0, 1.0) * 255.0).round() as u8]
}

/// A square of shaded discs, each with a soft edge of one texel.
pub fn discs(seed: u64, cell: u32, across: u32) -> Picture {
    let (rng, side) = (&mut Rng::with_seed(seed), cell as f32);
    let discs: Vec<_> =
        (0..across * across).map(|_| (color(rng), side / 2.0 - 1.25 + 0.5 * rng.f32())).collect();
    Picture::paint([cell; 2], [across; 2], |frame, x, y| {
        let (color, radius) = discs[frame];
        let from = |center: f32| {
            let [dx, dy] = [x, y].map(|at| at as f32 + 0.5 - center);
            (dx * dx + dy * dy).sqrt()
        };
        shaded(color, 1.0 - from(side * 11.0 / 32.0) / side, radius + 0.5 - from(side / 2.0))
    })
}

/// One frame: a translucent ellipse that fades towards its edge. It is not black, so that it shows on black.
pub fn shadow(cell: [u32; 2]) -> Picture {
    Picture::paint(cell, [1, 1], |_, x, y| {
        let [dx, dy] = [(x, cell[0]), (y, cell[1])].map(|(at, side)| (2 * at + 1) as f32 / side as f32 - 1.0);
        shaded([40, 40, 72], 1.0, (1.0 - dx * dx - dy * dy).min(0.6))
    })
}

/// A column of health bars with translucent borders. Each is a texel fuller and a little greener than the last.
pub fn bars(cell: [u32; 2]) -> Picture {
    let inside = cell[0] - 2;
    Picture::paint(cell, [1, inside], |frame, x, y| {
        let green = (255 * frame as u32 / inside) as u8;
        let full = (1..=1 + frame as u32).contains(&x) && (1..cell[1] - 1).contains(&y);
        if full { [255 - green, green, 32, 255] } else { [16, 16, 16, 192] }
    })
}

/// A square of opaque tiles, with dark edges at the top and the left.
pub fn tiles(cell: u32, across: u32) -> Picture {
    let rng = &mut Rng::with_seed(0x7469);
    let colors: Vec<_> = (0..across * across).map(|_| color(rng)).collect();
    Picture::paint([cell; 2], [across; 2], |frame, x, y| {
        shaded(colors[frame], if x == 0 || y == 0 { 0.3 } else { 0.4 + 0.02 * (x ^ y) as f32 }, 1.0)
    })
}

/// A row of square frames, each an isometric block whose sides are as tall as its top.
pub fn blocks(side: u32, count: u32) -> Picture {
    let rng = &mut Rng::with_seed(0x626c);
    let colors: Vec<_> = (0..count).map(|_| color(rng)).collect();
    Picture::paint([side; 2], [count, 1], |frame, x, y| {
        let [x, y] = [x, y].map(|at| (at as f32 + 0.5) / side as f32);
        let slope = (x - 0.5).abs() / 2.0;
        let wall = if x < 0.5 { 0.45 } else { 0.3 };
        let light = if y < 0.5 - slope { 0.7 - 0.2 * y } else { wall };
        shaded(colors[frame], light, f32::from(y > slope && y < 1.0 - slope))
    })
}

/// One frame that repeats without a seam. Its alpha runs over `alpha`, which may start below 0.
pub fn clouds(color: [u8; 3], alpha: [f32; 2]) -> Picture {
    Picture::paint([512, 256], [1, 1], |_, x, y| {
        let (x, y) = (f64::from(x) / 256.0, f64::from(y) / 128.0);
        let depth = (bounce(x + y, 1.0) + bounce(2.0 * x - y, 1.0) + bounce(3.0 * y - x, 1.0)) as f32 / 3.0;
        shaded(color, 0.8 + 0.2 * depth, alpha[0] + (alpha[1] - alpha[0]) * depth)
    })
}
