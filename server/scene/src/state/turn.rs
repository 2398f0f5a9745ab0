//! Linear maps of the plane. They are spelt out because glam's matrices may fuse multiply-adds.

use glam::DVec2;

/// What becomes of a unit along x, and of one along y.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Turn {
    pub x: DVec2,
    pub y: DVec2,
}

impl Turn {
    pub const NONE: Turn = Turn { x: DVec2::X, y: DVec2::Y };

    /// The rotation with this cosine and sine, clockwise on screen.
    #[inline(always)]
    pub fn towards(x: DVec2) -> Turn {
        Turn { x, y: x.perp() }
    }

    /// For a row's `rotation`.
    #[inline(always)]
    pub fn by(radians: f32) -> Turn {
        let (sin, cos) = if radians == 0.0 { (0.0, 1.0) } else { libm::sincosf(radians) };
        Turn::towards(DVec2::new(cos.into(), sin.into()))
    }

    #[inline(always)]
    pub fn of(self, v: DVec2) -> DVec2 {
        self.x * v.x + self.y * v.y
    }

    /// `first`, and then this.
    #[inline(always)]
    pub fn after(self, first: Turn) -> Turn {
        Turn { x: self.of(first.x), y: self.of(first.y) }
    }

    /// A scale, and then this.
    #[inline(always)]
    pub fn scaled(self, scale: DVec2) -> Turn {
        Turn { x: self.x * scale.x, y: self.y * scale.y }
    }

    /// This, and then a zoom.
    #[inline(always)]
    pub fn zoomed(self, zoom: DVec2) -> Turn {
        Turn { x: self.x * zoom, y: self.y * zoom }
    }

    /// The scale that it is, if it is only that.
    #[inline(always)]
    pub fn as_scale(self) -> Option<DVec2> {
        (self.x.y == 0.0 && self.y.x == 0.0).then_some(DVec2::new(self.x.x, self.y.y))
    }

    #[inline(always)]
    pub fn lengths(self) -> DVec2 {
        DVec2::new((self.x * self.x).element_sum().sqrt(), (self.y * self.y).element_sum().sqrt())
    }

    #[inline(always)]
    pub fn determinant(self) -> f64 {
        self.x.x * self.y.y - self.x.y * self.y.x
    }

    /// The most that it lengthens anything.
    pub fn stretch(self) -> f64 {
        ((self.x + self.y.perp()).length() + (self.x - self.y.perp()).length()) / 2.0
    }

    /// The inverse, if it is a rotation.
    pub fn transposed(self) -> Turn {
        Turn { x: DVec2::new(self.x.x, self.y.x), y: DVec2::new(self.x.y, self.y.y) }
    }

    /// It is not finite if there is none.
    #[inline(always)]
    pub fn inverse(self) -> Turn {
        let area = self.determinant();
        Turn { x: DVec2::new(self.y.y, -self.x.y) / area, y: DVec2::new(-self.y.x, self.x.x) / area }
    }

    #[inline(always)]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}
