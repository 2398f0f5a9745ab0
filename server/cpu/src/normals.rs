//! Drawing the directions that quads face. They are sampled and blended as colours are, and turned in between.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Blend, Entry, Paint, Quad, SCRATCH};

use crate::canvas::{Canvas, LANES};
use crate::color::Color;
use crate::copy::Overlap;

/// The bits of fraction in a turn.
const BITS: u32 = 14;
const UPRIGHT: Turn = [[1 << BITS, 0], [0, 1 << BITS]];

/// The directions on screen of a texture's right and down.
pub(crate) type Turn = [[i32; 2]; 2];

pub(crate) struct Facing {
    /// What to draw in the quad's place.
    pub quad: Quad,
    pub turn: Option<Turn>,
}

impl Facing {
    /// `None` if the quad adds nothing.
    pub fn of(list: &DrawList, entry: Entry) -> Option<Facing> {
        let mut quad = *list.quad(entry);
        if quad.blend() != Blend::Normal {
            return None;
        }
        let mapped = || quad.texture == SCRATCH || list.textures[usize::from(quad.texture)].normals;
        let signed = |backwards: bool| if backwards { -1 << BITS } else { 1 << BITS };
        let turn = match quad.paint() {
            Paint::Light => return None,
            paint @ (Paint::Copy | Paint::MirroredCopy) if mapped() => {
                Some([[signed(paint == Paint::MirroredCopy), 0], [0, signed(quad.stride < 0)]])
            }
            Paint::Nearest | Paint::Linear if mapped() => {
                let ([a, b, _], [c, d, _]) = (list.shape(entry).u, list.shape(entry).v);
                Some([direction([a, b]).unwrap_or(UPRIGHT[0]), direction([c, d]).unwrap_or(UPRIGHT[1])])
            }
            _ => None,
        };
        let (alpha, color) = (quad.tint[3], turn.map_or(0, |_| quad.tint[3]));
        quad.tint = [color, color, color, alpha];
        Some(Facing { quad, turn: turn.filter(|&turn| turn != UPRIGHT) })
    }
}

/// A gradient with a length of one.
fn direction(gradient: [i32; 2]) -> Option<[i32; 2]> {
    let sizes = gradient.map(i32::unsigned_abs);
    let zeros = 31 - sizes[0].max(sizes[1]).checked_ilog2()?;
    let [x, y] = sizes.map(|size| size << zeros >> 21);
    let length = (x * x + y * y).isqrt();
    Some(
        [(x, gradient[0]), (y, gradient[1])]
            .map(|(size, sign)| ((size << BITS) / length) as i32 * sign.signum()),
    )
}

/// Turns the normals that a quad has left on a clear canvas, and draws them on another.
#[inline(always)]
pub(crate) fn lay<S: Simd>(simd: S, from: &Canvas, [across, down]: &Turn, to: &mut Canvas, overlap: Overlap) {
    let ([left, top, right, bottom], lanes) = (overlap.bounds, u32x16::from_fn(simd, |lane| lane as u32));
    for (from, to) in from.rows[top..bottom].iter().zip(&mut to.rows[top..bottom]) {
        for at in (left..right).step_by(LANES) {
            let color = from.load(simd, at).only(lanes.simd_lt((right - at) as u32));
            let (red_blue, green_alpha): (i32x16<S>, i32x16<S>) =
                (color.red_blue.bitcast(), color.green_alpha.bitcast());
            let (blue, alpha) = (red_blue >> 16 & 0xffff, green_alpha >> 16 & 0xffff);
            // 128 parts in 255.
            let middle = (blue * 32897) >> 16 & 0xffff;
            let (x, y) = ((red_blue & 0xffff) - middle, (green_alpha & 0xffff) - middle);
            let red = (middle + ((x * across[0] + y * down[0]) >> BITS)).max(0).min(alpha);
            let green = (middle + ((x * across[1] + y * down[1]) >> BITS)).max(0).min(alpha);
            let turned = Color {
                red_blue: (red | blue << 16).bitcast(),
                green_alpha: (green | alpha << 16).bitcast(),
            };
            to.store(at, turned.onto(to.load(simd, at), Blend::Normal));
        }
    }
}
