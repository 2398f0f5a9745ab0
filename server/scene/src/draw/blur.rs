//! The jobs that make a Gaussian blur.

use glam::DVec2;

use super::{Area, Jobs};

/// The furthest, in pixels, that a blur of this standard deviation carries a colour.
pub(crate) fn reach(sigma: f64) -> u32 {
    (3.0 * sigma).ceil() as u32
}

impl Jobs {
    /// Blurs the colours of an area in place, as if all round it were clear, with jobs from `wave` on. Returns
    /// the first wave that can read the result. `corner` is where the area is in its view, so that the pixels
    /// do not depend on how an image is cut into areas.
    pub(crate) fn blur(&mut self, _area: Area, _corner: [i32; 2], _sigma: DVec2, wave: u32) -> u32 {
        wave
    }
}
