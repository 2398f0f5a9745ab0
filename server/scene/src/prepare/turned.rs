//! Where a rotated or huge sprite falls on screen.

use glam::{DVec2, IVec2};

use super::camera::Projection;
use super::huge::{self, LONGEST_SIDE};
use super::shape::{self, Window, snap};
use crate::draw::{Quad, Run};
use crate::state::{SheetFrame, Turn};

pub(super) struct Sprite<'a> {
    pub frame: &'a SheetFrame,
    /// The pivot from its batch's origin, on the plane.
    pub at: DVec2,
    /// With the flips in its signs.
    pub scale: DVec2,
    pub linear: bool,
}

impl Sprite<'_> {
    /// Adds it, and returns whether it is in view. `origin` is its batch's, on screen, and the axes of `turn` are
    /// one unit long.
    #[inline(always)]
    pub fn add(
        &self,
        blank: Quad,
        projection: &Projection,
        origin: DVec2,
        turn: impl Fn() -> Turn,
        cull_early: bool,
        run: &mut Run,
    ) -> bool {
        let Some((corners, window)) = self.project(projection, origin, turn, cull_early) else {
            return false;
        };
        shape::add(blank.of(&self.frame.region), corners, &window, projection.size.as_ivec2(), run)
    }

    /// Its snapped corners and the texels between them, unless it is out of view.
    #[inline(always)]
    fn project(
        &self,
        projection: &Projection,
        origin: DVec2,
        turn: impl Fn() -> Turn,
        cull_early: bool,
    ) -> Option<([IVec2; 4], Window)> {
        let (from, to) = (self.frame.corners[0] * self.scale, self.frame.corners[1] * self.scale);
        let in_view = |low: DVec2, high: DVec2| (high.cmpgt(DVec2::ZERO) & low.cmplt(projection.size)).all();
        let pivot = projection.pixels(self.at) + origin;
        // A circle about the pivot spares most unseen sprites their sine and cosine.
        let reach = from.abs().max(to.abs()).element_sum() * projection.zoom;
        if cull_early && !in_view(pivot - reach, pivot + reach) {
            return None;
        }
        let turn = turn();
        let snapped = |corner: DVec2| IVec2::new(snap(corner.x), snap(corner.y));
        if (to - from).abs().max_element() * projection.zoom.max_element() > LONGEST_SIDE {
            let turn = projection.turn.after(turn);
            let (corners, window) = huge::clip(self.frame, pivot, turn, self.scale, projection, self.linear)?;
            return Some((corners.map(snapped), window));
        }
        let corner = |x, y| projection.pixels(self.at + turn.of(DVec2::new(x, y))) + origin;
        let (a, b, c, d) =
            (corner(from.x, from.y), corner(to.x, from.y), corner(to.x, to.y), corner(from.x, to.y));
        let (low, high) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        // Only a position so large that rounding swamps the sprite's size can fail the second test.
        let drawn = in_view(low, high) && (high - low).cmple(DVec2::splat(1.5 * LONGEST_SIDE)).all();
        drawn.then(|| ([snapped(a), snapped(b), snapped(c), snapped(d)], Window::whole(&self.frame.region)))
    }
}
