//! From the scene's plane to a view's pixels.

use glam::DVec2;

use crate::state::{Ground, Pose, View, cover};

/// A rotation, as its cosine and sine. It is spelt out because glam's matrices may fuse
/// multiply-adds.
#[derive(Clone, Copy)]
pub(super) struct Turn(pub DVec2);

impl Turn {
    pub const NONE: Turn = Turn(DVec2::X);

    /// Clockwise on screen.
    #[inline(always)]
    pub fn of(self, v: DVec2) -> DVec2 {
        self.0 * v.x + self.0.perp() * v.y
    }
}

/// Its pixels are those that are drawn, which in a supersampled view are more than the client gets.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub size: DVec2,
    pub zoom: DVec2,
    pub turn: Turn,
    pub upright: bool,
    pub snap: bool,
    /// The size of one of the client's pixels.
    pub pixel: DVec2,
    /// The point in the middle of the view.
    pub center: DVec2,
    /// With snap: the whole pixels from the plane's origin to the view's top left corner.
    corner: DVec2,
}

impl Projection {
    /// Also gives the pose its snapped centre.
    pub fn new(view: &View, pose: &mut Pose, ground: &Ground) -> Projection {
        let (sin, cos) = if pose.rotation == 0.0 { (0.0, 1.0) } else { libm::sincos(-pose.rotation) };
        let screen = Projection::of_screen(view, DVec2::ZERO, pose.snap);
        let mut projection = Projection {
            zoom: pose.zoom * screen.zoom,
            turn: Turn(DVec2::new(cos, sin)),
            upright: pose.rotation == 0.0,
            center: ground.plane(pose.center),
            ..screen
        };
        if pose.snap {
            projection.corner = screen.whole(projection.pixels(projection.center) - screen.size / 2.0, 0.5);
            projection.center = projection.units(projection.corner + screen.size / 2.0);
            pose.center = ground.world(projection.center);
        }
        projection
    }

    /// For a layer that is fixed to the screen, with its origin at `anchor`.
    pub fn of_screen(view: &View, anchor: DVec2, snap: bool) -> Projection {
        let (size, full) = (DVec2::from(view.drawn_size().map(f64::from)), view.half_size() * 2.0);
        let corner = if snap { (0.5 - anchor * full).floor() * size / full } else { DVec2::ZERO };
        Projection {
            size,
            zoom: size / full,
            pixel: size / full,
            turn: Turn::NONE,
            upright: true,
            snap,
            center: (0.5 - anchor) * full,
            corner,
        }
    }

    /// Rounded to whole pixels of the client's, up from a fraction of `1 - bias`.
    pub fn whole(&self, pixels: DVec2, bias: f64) -> DVec2 {
        (pixels / self.pixel + bias).floor() * self.pixel
    }

    /// For something whose units are this many of the plane's.
    pub fn scaled(&self, scale: f64) -> Projection {
        Projection { zoom: self.zoom * scale, ..*self }
    }

    /// An offset on the plane, as an offset on screen.
    #[inline(always)]
    pub fn pixels(&self, offset: DVec2) -> DVec2 {
        self.turn.of(offset) * self.zoom
    }

    /// The inverse of `pixels`.
    pub fn units(&self, offset: DVec2) -> DVec2 {
        Turn(self.turn.0 * DVec2::new(1.0, -1.0)).of(offset / self.zoom)
    }

    /// Where a point of the plane is on screen.
    pub fn point(&self, at: DVec2) -> DVec2 {
        if self.snap {
            self.pixels(at) - self.corner
        } else {
            self.pixels(at - self.center) + self.size / 2.0
        }
    }

    /// The rectangle that holds all that is in view, measured from a point that is at `origin` on screen.
    pub fn seen_from(&self, origin: DVec2) -> [DVec2; 2] {
        cover([-origin, self.size - origin], |corner| self.units(corner))
    }

    /// The fewest pixels that a unit along each axis of something upright can take.
    #[inline(always)]
    pub fn least_zoom(&self, turned: bool) -> DVec2 {
        if self.upright && !turned { self.zoom } else { DVec2::splat(self.zoom.min_element()) }
    }
}
