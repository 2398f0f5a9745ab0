//! The city's meshes and materials. Each stands on its origin.

use super::block::{KERB, PITCH};
use super::{Geometry, textures};
use crate::Picture;

pub const SECTION_HEIGHT: f32 = 9.0;
pub const MAST_HEIGHT: f32 = 11.0;
const WHITE: [f32; 3] = [1.0; 3];
const DARK: [f32; 3] = [0.03, 0.035, 0.045];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prop {
    Street,
    Pavement,
    /// Three storeys of a building, a metre wide until it is scaled.
    Section,
    Tank,
    Tree,
    Car,
    Walker,
    Mast,
    Lantern,
}

/// glTF's metallic-roughness material, opaque and one-sided. Its colour is the instance's tint times the vertex's
/// colour. Maps are sRGB, and repeat.
pub struct Material {
    pub metallic: f32,
    pub roughness: f32,
    pub color_map: Option<Picture>,
    /// Linear.
    pub emissive: [f32; 3],
    pub emissive_map: Option<Picture>,
}

impl Prop {
    pub const ALL: [Prop; 9] = {
        use Prop::*;
        [Street, Pavement, Section, Tank, Tree, Car, Walker, Mast, Lantern]
    };

    pub fn geometry(self) -> Geometry {
        let new = Geometry::default();
        let slab = |side: f32, repeats: f32| {
            let slab = Geometry::default().cuboid([0.0, -0.5, 0.0], [side, 0.5, side], WHITE);
            slab.mapped(|face, [u, v]| [u * repeats, if face == 4 { v * repeats } else { 0.0 }])
        };
        match self {
            Prop::Street => slab(PITCH, 1.0),
            Prop::Pavement => slab(2.0 * KERB, 6.0),
            // Each wall has a quarter of the map, and the roof a strip between two windows.
            Prop::Section => {
                new.cuboid([0.0; 3], [1.0, SECTION_HEIGHT, 1.0], WHITE).mapped(|face, [u, v]| {
                    let quarter = [(u + (face % 2) as f32) / 2.0, (v + (face / 2) as f32) / 2.0];
                    if face == 4 { [u / 64.0, v / 64.0] } else { quarter }
                })
            }
            Prop::Tank => new.lathe(&[[1.0, 0.0], [1.0, 1.8], [1.0, 1.8], [0.6, 2.2], [0.0, 2.4]], 12, WHITE),
            Prop::Tree => {
                let crown = [[0.0, 1.9], [1.3, 2.2], [1.9, 3.1], [1.8, 4.1], [1.1, 5.1], [0.0, 5.6]];
                new.lathe(&[[0.22, 0.0], [0.14, 2.2]], 6, [0.5, 0.12, 0.1]).lathe(&crown, 10, WHITE)
            }
            Prop::Car => {
                let body = new
                    .cuboid([0.0, 0.25, 0.0], [4.2, 0.6, 1.7], WHITE)
                    .cuboid([-0.3, 0.85, 0.0], [2.3, 0.45, 1.55], DARK)
                    .cuboid([-0.3, 1.3, 0.0], [2.2, 0.07, 1.5], WHITE);
                let axle = [[0.0, -0.9], [0.33, -0.9], [0.33, -0.9], [0.33, 0.9], [0.33, 0.9], [0.0, 0.9]];
                body.wheel([-1.3, 0.33, 0.0], &axle, DARK).wheel([1.3, 0.33, 0.0], &axle, DARK)
            }
            Prop::Walker => new
                .lathe(&[[0.14, 0.0], [0.2, 0.85]], 6, [0.1; 3])
                .lathe(&[[0.22, 0.8], [0.27, 1.35], [0.0, 1.52]], 6, WHITE)
                .lathe(&[[0.0, 1.48], [0.13, 1.56], [0.13, 1.72], [0.0, 1.8]], 6, [0.9, 0.6, 0.45]),
            Prop::Mast => new
                .lathe(&[[0.2, 0.0], [0.1, MAST_HEIGHT]], 8, WHITE)
                .cuboid([0.0, MAST_HEIGHT - 0.1, 1.3], [0.14, 0.14, 2.8], WHITE)
                .cuboid([0.0, MAST_HEIGHT - 0.2, 3.0], [0.5, 0.25, 1.1], WHITE),
            Prop::Lantern => {
                let globe = [[0.0, 3.4], [0.28, 3.55], [0.28, 3.85], [0.0, 4.0]];
                let mut lantern = new.lathe(&[[0.09, 0.0], [0.05, 3.4]], 6, DARK);
                let post = lantern.positions.len();
                lantern = lantern.lathe(&globe, 8, WHITE);
                let glows = (0..lantern.positions.len()).map(|vertex| vertex >= post);
                lantern.uvs = glows.map(|glows| [if glows { 0.75 } else { 0.25 }, 0.5]).collect();
                lantern
            }
        }
    }

    pub fn material(self) -> Material {
        let plain = |metallic, roughness| Material {
            metallic,
            roughness,
            color_map: None,
            emissive: [0.0; 3],
            emissive_map: None,
        };
        match self {
            Prop::Street => Material { color_map: Some(textures::street()), ..plain(0.0, 0.7) },
            Prop::Pavement => Material { color_map: Some(textures::paving()), ..plain(0.0, 0.85) },
            Prop::Section => {
                let [color_map, emissive_map] = textures::facade().map(Some);
                Material { color_map, emissive_map, emissive: [0.9; 3], ..plain(0.0, 0.65) }
            }
            Prop::Tank | Prop::Mast => plain(0.6, 0.45),
            Prop::Tree | Prop::Walker => plain(0.0, 0.9),
            Prop::Car => plain(0.3, 0.35),
            Prop::Lantern => Material {
                emissive: [1.0, 0.8, 0.45],
                emissive_map: Some(textures::glow()),
                ..plain(0.0, 0.5)
            },
        }
    }

    /// What its instances choose from, as 0xRRGGBB.
    pub(super) fn tints(self) -> &'static [u32] {
        match self {
            Prop::Street | Prop::Mast | Prop::Lantern => &[0xffffff, 0xf0f0f0],
            Prop::Pavement => &[0xffffff, 0xf2e6d8, 0xe0e4ea],
            Prop::Section => {
                &[0xf2e8d5, 0xc9785a, 0xa9b8c9, 0xe0c08a, 0x9c6450, 0xd9d9de, 0x8fa89a, 0xe8b0a0]
            }
            Prop::Tank => &[0xd0d4da, 0xb08d6a, 0x8a96a6],
            Prop::Tree => &[0x4f8a3a, 0x3c7440, 0x6f9c3c, 0x2f6238, 0x93a23c, 0xc08a34],
            Prop::Car => &[0xf0f0f0, 0xc42b26, 0x2a56b0, 0x30343a, 0xf2c230, 0x9aa2ac, 0x2c7a58, 0xe07426],
            Prop::Walker => &[0xd94a4a, 0x4a78d9, 0xf0e6d2, 0x54b07a, 0xe8c040, 0x9460b8],
        }
    }
}
