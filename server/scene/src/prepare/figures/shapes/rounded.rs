//! The shape that circles, rectangles, bars and lines all are.

use glam::DVec2;

use crate::state::Turn;

/// All of a box, as a span of its own x.
pub(super) const WHOLE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A box with round corners, in units of its own.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    /// On screen.
    pub center: DVec2,
    pub axes: Turn,
    pub half: DVec2,
    pub radius: DVec2,
}

impl Rounded {
    /// With axes that are at right angles on screen, whatever `axes` does.
    #[inline(always)]
    pub fn circle(center: DVec2, axes: Turn, radius: f64) -> Rounded {
        let (squares, skew) = (axes.x * axes.x + axes.y * axes.y, axes.x.x * axes.x.y + axes.y.x * axes.y.y);
        let axes = if skew.abs() <= 1e-6 * squares.min_element() {
            Turn::NONE.scaled(squares.map(f64::sqrt))
        } else {
            let difference = (squares.x - squares.y) / 2.0;
            let spread = (difference * difference + skew * skew).sqrt();
            let major = (squares.element_sum() / 2.0 + spread).sqrt();
            let along = match difference > 0.0 {
                true => DVec2::new(spread + difference, skew),
                false => DVec2::new(skew, spread - difference),
            };
            Turn::towards(along.normalize()).scaled(DVec2::new(major, axes.determinant().abs() / major))
        };
        Rounded { center, axes, half: DVec2::splat(radius), radius: DVec2::splat(radius) }
    }

    /// Sharp corners stay sharp.
    pub fn grown(&self, by: DVec2) -> Rounded {
        let radius =
            if self.radius == DVec2::ZERO { DVec2::ZERO } else { (self.radius + by).max(DVec2::ZERO) };
        Rounded { half: self.half + by, radius, ..*self }
    }

    /// How far it reaches on screen from its middle, at most.
    #[inline(always)]
    pub fn reach(&self) -> DVec2 {
        self.axes.x.abs() * self.half.x + self.axes.y.abs() * self.half.y
    }
}
