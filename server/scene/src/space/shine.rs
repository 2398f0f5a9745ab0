//! What a light gives, and how far that reaches.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::Extent;

/// How much of its half angle a cone fades over, if it was given one angle.
const SOFT_EDGE: f32 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Shine {
    /// Linear, with the intensity in it.
    pub color: Vec3,
    pub radius: f32,
    /// As in the `cone` column.
    pub cone: [f32; 2],
}

impl Shine {
    /// As [`Lamp::cone`](crate::draw::Lamp::cone).
    pub fn falloff(&self) -> [f32; 2] {
        let [outer, inner] = self.cone.map(|angle| (angle / 2.0).min(PI));
        if outer == PI && inner >= outer {
            return [-2.0, 1.0];
        }
        let inner = if inner == outer { outer * (1.0 - SOFT_EDGE) } else { inner };
        let edge = libm::cosf(outer);
        [edge, 1.0 / (libm::cosf(inner) - edge).max(1e-6)]
    }

    /// The smallest box round all that a lamp lights: its ball, or the part of that within its cone. `direction` is one
    /// unit long.
    pub fn extent(&self, position: DVec3, direction: DVec3) -> Extent {
        let cos = f64::from(self.falloff()[0]).max(-1.0);
        let sin = (1.0 - cos * cos).sqrt();
        // Along an axis, the cone reaches furthest at the axis itself if it holds that, and otherwise at its rim or its tip.
        let reach = |towards: DVec3| {
            towards.map(|it| {
                if it >= cos { 1.0 } else { (it * cos + (1.0 - it * it).max(0.0).sqrt() * sin).max(0.0) }
            })
        };
        let (up, down, radius) = (reach(direction), reach(-direction), f64::from(self.radius) / 2.0);
        Extent { middle: position + (up - down) * radius, half: (up + down) * radius }
    }
}
