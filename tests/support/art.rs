//! Small images for tests.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbaImage};
use multiplane_client::SheetOptions;

pub type Rgba = [u8; 4];

pub const BLACK: Rgba = [0, 0, 0, 255];
pub const WHITE: Rgba = [255; 4];
pub const RED: Rgba = [255, 0, 0, 255];
pub const GREEN: Rgba = [0, 255, 0, 255];
pub const BLUE: Rgba = [0, 0, 255, 255];
pub const CLEAR: Rgba = [0; 4];

pub fn paint(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> Rgba) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| texel(x, y).into())
}

pub fn sheet(image: &RgbaImage) -> SheetOptions {
    SheetOptions::rgba(image.width(), image.height(), image.to_vec())
}

pub fn solid(side: u32, color: Rgba) -> SheetOptions {
    sheet(&paint(side, side, |_, _| color))
}

/// Opaque, and no two texels alike.
pub fn numbered(width: u32, height: u32) -> RgbaImage {
    paint(width, height, |x, y| [x as u8, y as u8, 128 + (x >> 8) as u8 + 8 * (y >> 8) as u8, 255])
}

/// Red and green above blue and white.
pub fn quadrants() -> RgbaImage {
    paint(2, 2, |x, y| [[RED, GREEN], [BLUE, WHITE]][y as usize][x as usize])
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A red, a green, a blue and a white frame.
pub fn palette(side: u32) -> SheetOptions {
    sheet(&paint(4 * side, side, |x, _| [RED, GREEN, BLUE, WHITE][(x / side) as usize])).cell(side, side)
}
