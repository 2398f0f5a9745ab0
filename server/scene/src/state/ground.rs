//! From a scene's world to its plane, where y is down and everything is upright.

use glam::DVec2;
use multiplane_proto::{Axes, Error, Isometric};

use crate::decode::positive;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ground {
    pub isometric: bool,
    /// Multiplies (x, y), or if it is isometric (x - y, x + y).
    pub unit: DVec2,
    /// How far one unit of z lifts.
    pub lift: f64,
}

impl Ground {
    pub const FLAT: Ground = Ground { isometric: false, unit: DVec2::ONE, lift: 1.0 };
    pub const Y_UP: Ground = Ground { unit: DVec2::new(1.0, -1.0), ..Ground::FLAT };

    pub fn new(set: Isometric) -> Result<Ground, Error> {
        let width = positive("tile_width", set.tile_width.unwrap_or(64.0))?;
        let height = positive("tile_height", set.tile_height.unwrap_or(width / 2.0))?;
        let lift = positive("z_height", set.z_height.unwrap_or(height))?;
        Ok(Ground { isometric: true, unit: DVec2::new(width, height) / 2.0, lift })
    }

    pub fn is_y_up(&self) -> bool {
        self.unit.y < 0.0
    }

    /// For something that is placed on the plane if `plane` is set.
    pub fn unless(self, plane: bool) -> Ground {
        if plane { Ground::FLAT } else { self }
    }

    #[inline(always)]
    pub fn plane(&self, world: DVec2) -> DVec2 {
        self.unit * if self.isometric { DVec2::new(world.x - world.y, world.x + world.y) } else { world }
    }

    pub fn world(&self, plane: DVec2) -> DVec2 {
        let v = plane / self.unit;
        if self.isometric { DVec2::new(v.y + v.x, v.y - v.x) / 2.0 } else { v }
    }

    /// The rectangle on the plane that holds one in the world.
    pub fn cover(&self, corners: [DVec2; 2]) -> [DVec2; 2] {
        cover(corners, |corner| self.plane(corner))
    }

    pub fn axes(&self) -> Axes {
        let [x, y, z] = [self.plane(DVec2::X), self.plane(DVec2::Y), DVec2::new(0.0, -self.lift)];
        Axes { x: Some(x.to_array().into()), y: Some(y.to_array().into()), z: Some(z.to_array().into()) }
    }

    pub fn message(&self) -> Option<Isometric> {
        let [tile_width, tile_height] = (self.unit * 2.0).to_array().map(Some);
        self.isometric.then_some(Isometric { tile_width, tile_height, z_height: Some(self.lift) })
    }
}

/// The least and the most corner of the rectangle that holds what a linear map makes of another.
pub(crate) fn cover([low, high]: [DVec2; 2], map: impl Fn(DVec2) -> DVec2) -> [DVec2; 2] {
    let [a, b, c, d] = [low, high, low.with_x(high.x), low.with_y(high.y)].map(map);
    [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))]
}
