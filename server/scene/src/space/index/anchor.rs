//! The point that boxes are measured from, which keeps f32 precise for a scene that is far from the origin.

use glam::DVec3;

use super::block::{EVERYWHERE, FURTHEST};
use crate::space::{Bounds, Extent};

/// Whatever is rounded to f32 gives way by this share of itself. It covers sixteen roundings: its own, and those of
/// testing it against a plane.
pub(super) const GIVE: f32 = 1.0 / (1 << 20) as f32;
/// The same for f64, in which one box can be worked out in several ways.
pub(super) const FINE_GIVE: f64 = 1e-14;
/// How many rows are asked where the scene is.
pub(super) const SAMPLES: usize = 15;
/// Within this distance of the anchor, boxes are loose by less than a hundredth of a unit.
const NEAR: f64 = 8192.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Anchor(pub DVec3);

impl Anchor {
    /// A box that holds one in the world.
    pub fn enclose(self, Extent { middle, half }: Extent) -> Bounds {
        let (at, fine) = (middle - self.0, (middle.abs() + self.0.abs() + half).element_sum() * FINE_GIVE);
        let half = half + (at.abs() + half) * f64::from(GIVE) + fine + f64::from(f32::MIN_POSITIVE);
        let fits = (at.abs() + half).cmple(DVec3::splat(FURTHEST.into())).all();
        if fits { Bounds { least: (at - half).as_vec3(), most: (at + half).as_vec3() } } else { EVERYWHERE }
    }

    /// Another, if most of some points are far nearer to that. Moving it means working out every box again.
    pub fn better_for(self, mut points: [DVec3; SAMPLES]) -> Option<Anchor> {
        let median = DVec3::from_array([0, 1, 2].map(|axis| {
            points.select_nth_unstable_by(SAMPLES / 2, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        }));
        let gains = |point: &&DVec3| point.distance(self.0) > (16.0 * point.distance(median)).max(NEAR);
        (median.is_finite() && 3 * points.iter().filter(gains).count() >= 2 * SAMPLES)
            .then_some(Anchor(median))
    }
}
