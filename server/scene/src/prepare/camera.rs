//! From the world to a view's pixels.

use glam::DVec2;

use crate::state::{Camera, View};

/// A rotation, as its cosine and sine. It is spelt out because glam's matrices may fuse
/// multiply-adds.
#[derive(Clone, Copy)]
pub(super) struct Turn(pub DVec2);

impl Turn {
    /// Clockwise on screen.
    #[inline(always)]
    pub fn of(self, v: DVec2) -> DVec2 {
        self.0 * v.x + self.0.perp() * v.y
    }
}

#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub size: DVec2,
    pub zoom: f64,
    pub turn: Turn,
    pub upright: bool,
    pub snap: bool,
    /// Multiplies a world position to make its y point down.
    pub axes: DVec2,
    center: DVec2,
    /// With snap: the whole pixels from the world's origin to the view's top left corner.
    corner: DVec2,
}

impl Projection {
    pub fn new(view: &View, camera: &Camera, y_up: bool) -> Projection {
        let (sin, cos) = libm::sincos(-camera.rotation);
        let mut projection = Projection {
            size: view.half_size() * 2.0,
            zoom: camera.zoom,
            turn: Turn(DVec2::new(cos, sin)),
            upright: camera.rotation == 0.0,
            snap: camera.snap,
            axes: DVec2::new(1.0, if y_up { -1.0 } else { 1.0 }),
            center: view.center(camera),
            corner: DVec2::ZERO,
        };
        projection.corner =
            (projection.pixels(view.center(camera) * projection.axes) - view.half_size() + 0.5).floor();
        projection
    }

    /// An offset in the world, y down, as an offset on screen.
    #[inline(always)]
    pub fn pixels(&self, offset: DVec2) -> DVec2 {
        self.turn.of(offset) * self.zoom
    }

    /// Where a world point is on screen.
    pub fn point(&self, world: DVec2) -> DVec2 {
        if self.snap {
            self.pixels(world * self.axes) - self.corner
        } else {
            self.pixels((world - self.center) * self.axes) + self.size / 2.0
        }
    }

    /// The world point in the middle of the view.
    pub fn center(&self) -> DVec2 {
        if !self.snap {
            return self.center;
        }
        let back = Turn(self.turn.0 * DVec2::new(1.0, -1.0));
        back.of(self.corner + self.size / 2.0) / self.zoom * self.axes
    }
}
