//! The sheet as a texture. Each frame gets a border that repeats its edge, which clamps sampling to
//! the frame at no cost to the fragment shader.

use multiplane_workloads::{CELL, SHEET_SIDE, sheet};

const COLUMNS: u32 = SHEET_SIDE / CELL;
/// The distance between frames, in texels.
pub const PITCH: u32 = CELL + 2;
/// The side of the texture, in texels. A power of two makes every frame's coordinates exact.
pub const SIDE: u32 = (COLUMNS * PITCH).next_power_of_two();

/// The column and row of a frame.
pub fn cell(frame: u32) -> [u8; 2] {
    [(frame % COLUMNS) as u8, (frame / COLUMNS) as u8]
}

/// The texture as premultiplied BGRA.
pub fn texels() -> Vec<u8> {
    let sheet = sheet();
    let sheet = sheet.as_chunks::<4>().0;
    let source = |at: u32| at / PITCH * CELL + (at % PITCH).clamp(1, CELL) - 1;
    let mut texels = vec![[0; 4]; (SIDE * SIDE) as usize];
    for y in 0..COLUMNS * PITCH {
        for x in 0..COLUMNS * PITCH {
            let [r, g, b, a] = premultiply(sheet[(source(y) * SHEET_SIDE + source(x)) as usize]);
            texels[(y * SIDE + x) as usize] = [b, g, r, a];
        }
    }
    texels.into_flattened()
}

fn premultiply([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    let [r, g, b] = [r, g, b].map(|channel| ((u32::from(channel) * u32::from(a) + 127) / 255) as u8);
    [r, g, b, a]
}
