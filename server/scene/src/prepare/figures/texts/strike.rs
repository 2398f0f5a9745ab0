//! How glyphs are to be rasterised for a text's size and turn on screen.

use std::hash::{Hash, Hasher};

use crate::prepare::shape::ROUNDER;
use crate::state::Turn;

/// Steps to a pixel in the size of an em and in an outline's width, so that near sizes share their glyphs.
const STEPS: f64 = 8.0;
/// Between these pixels to an em, turned text is sampled from upright glyphs, so that turning it costs no
/// rasterising. Smaller glyphs would flicker, and larger ones are few.
const SAMPLED: std::ops::Range<f64> = 6.0..48.0;
/// From this many pixels to an em, baselines lie between pixels. Below it, lines would look unevenly spaced.
const CRISP: f64 = 8.0;
/// Texels to a pixel in sampled glyphs. With fewer they blur, and with more they are jagged.
const DETAIL: f64 = 1.9;

/// All that a glyph's texels depend on, but for the glyph and where it is within a pixel.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Strike {
    /// From ems to texels.
    pub axes: Turn,
    /// In texels.
    pub outline: f64,
    pub hollow: bool,
    /// Whether its glyphs are for bilinear sampling, and so have a clear border.
    pub sampled: bool,
}

fn stepped(pixels: f64) -> f64 {
    // This rounds far faster than a call would, alike in a mirror, and never to -0, which would hash apart.
    (pixels * STEPS + ROUNDER - ROUNDER) / STEPS
}

impl Strike {
    /// One texel to a pixel. `axes` go from ems to pixels.
    pub fn exact(axes: Turn, outline: f64, hollow: bool) -> Strike {
        let axes = Turn { x: axes.x.map(stepped), y: axes.y.map(stepped) };
        Strike { axes, outline: stepped(outline), hollow, sampled: false }
    }

    /// The one to sample in place of this, if any.
    pub fn upright(self) -> Option<Strike> {
        let ems = self.baseline().is_none().then(|| self.axes.lengths())?;
        let suits = SAMPLED.contains(&ems.min_element())
            && SAMPLED.contains(&ems.max_element())
            // A shear would distort the outline, and crowd the texels.
            && self.axes.determinant().abs() > 0.95 * ems.element_product();
        suits.then(|| {
            // Sixteen sizes from each to its double.
            let texels = (ems * DETAIL).map(|side| f64::from_bits((side.to_bits() + (1 << 47)) >> 48 << 48));
            let outline = stepped(self.outline * DETAIL);
            Strike { axes: Turn::NONE.scaled(texels), outline, sampled: true, ..self }
        })
    }

    /// Along which axes of the screen a glyph can be between pixels.
    pub fn phased(self) -> [bool; 2] {
        let whole = self.baseline().filter(|&axis| self.axes.y[axis].abs() >= CRISP);
        [whole != Some(0), whole != Some(1)]
    }

    /// If its lines run along an axis of the screen and it is not sheared, the other axis.
    pub fn baseline(self) -> Option<usize> {
        let Turn { x: across, y: down } = self.axes;
        (0..2).find(|&axis| across[axis] == 0.0 && down[1 - axis] == 0.0)
    }
}

/// Its numbers are never NaN.
impl Eq for Strike {}

impl Hash for Strike {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Turn { x: across, y: down } = self.axes;
        [across.x, across.y, down.x, down.y, self.outline].map(f64::to_bits).hash(state);
    }
}
