//! People, in mid-stride.

use glam::{IVec2, Vec3A, vec2};

use super::Model;
use crate::demo::paint::rgb;

pub const STRIDES: [f32; 5] = [-1.0, -0.65, 0.0, 0.65, 1.0];
/// Coat, skin and hair.
pub const LOOKS: [[u32; 3]; 9] = [
    [0xffd030, 0xf4c8a0, 0x5a3420],
    [0xe04848, 0xf4c8a0, 0x302428],
    [0x3878d8, 0xb87c50, 0x201c20],
    [0x30a878, 0xf0bc94, 0xc86828],
    [0xf8f4ec, 0x8c5838, 0x201c20],
    [0x9058c8, 0xf4c8a0, 0xf0cc68],
    [0xf08830, 0xd8a070, 0x5a3420],
    [0x304878, 0xf4c8a0, 0xd8d8d8],
    [0xf078a8, 0xd8a070, 0x302428],
];

/// The first look has a balloon.
pub fn person(scale: f32, look: usize, way: IVec2, stride: f32) -> Model {
    let (mut model, [coat, skin, hair]) = (Model::new(scale), LOOKS[look].map(rgb));
    let at = |ahead: f32, side: f32, z: f32| Vec3A::from(way.as_vec2().rotate(vec2(ahead, side)).extend(z));
    for side in [-1.0, 1.0] {
        let swing = 0.08 * stride * side;
        model.rod([at(0.0, 0.035 * side, 0.2), at(swing, 0.035 * side, 0.0)], 0.028, rgb(0x40384c));
        model.rod([at(0.0, 0.075 * side, 0.34), at(-swing, 0.095 * side, 0.18)], 0.024, coat * 0.85);
    }
    model.lathe([at(0.0, 0.0, 0.14), at(0.0, 0.0, 0.36)], |up| 0.082 * (1.0 - up * up * up).sqrt(), |_| coat);
    model.ball(at(0.005, 0.0, 0.41), 0.066, skin);
    model.ball(at(-0.015, 0.0, 0.43), 0.066, hair);
    if look == 0 {
        model.rod([at(0.0, 0.09, 0.2), at(-0.1, 0.09, 0.85)], 0.008, Vec3A::ONE);
        model.ball(at(-0.1, 0.09, 0.92), 0.13, rgb(0xf02838));
    }
    model
}
