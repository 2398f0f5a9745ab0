//! Fitting a sun's shadow maps to what is in view.
//!
//! The depths in view are cut into slices, and each map covers what the receivers have in one. Depths and sides are rounded
//! to steps, and texels line up on a grid of the world, so shadows do not crawl as the eye moves.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Mat4};

use super::slices::step_up;
use super::{Extent, Frustum, Volume};
use crate::draw::SHADOW_REACH;

/// How much further than its slice a map is used, since what is deepest in view may be a rounding past the last.
const OVERLAP: f64 = 1e-4;

/// The sun's space has the eye at its origin, and its light goes along z.
pub(super) struct Sunlight {
    turn: DMat3,
    /// The depths of each receiver, and its box.
    receivers: Vec<([f64; 2], Extent)>,
    /// A corner of the texels.
    anchor: DVec2,
    size: u32,
}

/// Where a map lies in the sun's space.
pub(super) struct Map {
    depths: [f64; 2],
    pub texel: f64,
    corner: DVec2,
    /// The box that is looked up in it.
    wanted: [DVec3; 2],
    /// Its one receiver, if that is flat, and so cannot shade itself.
    pub floor: Option<Extent>,
}

impl Map {
    pub fn far(&self) -> f32 {
        (self.depths[1] + self.depths[1].abs() * OVERLAP) as f32
    }
}

impl Sunlight {
    /// `direction` and `anchor` are in the world.
    pub fn new(
        frustum: &Frustum,
        direction: DVec3,
        anchor: DVec3,
        receivers: &[Extent],
        size: u32,
    ) -> Sunlight {
        let (x, y) = direction.any_orthonormal_pair();
        // Looking along z with x to the right and y up is left-handed, as clip space is.
        let turn = DMat3::from_cols(y, x, direction).transpose();
        Sunlight {
            turn,
            receivers: receivers.iter().map(|extent| (frustum.depths_of(extent), *extent)).collect(),
            anchor: (turn * (anchor - frustum.gaze.position)).truncate(),
            size,
        }
    }

    /// Of the box round one in the world.
    fn corners(&self, frustum: &Frustum, extent: &Extent) -> [DVec3; 2] {
        let (middle, half) =
            (self.turn * (extent.middle - frustum.gaze.position), self.turn.abs() * extent.half);
        [middle - half, middle + half]
    }

    /// For the slice between two depths, unless that is empty, or too small or too large for f32.
    pub fn fit(&self, frustum: &Frustum, depths: [f64; 2]) -> Option<Map> {
        let joined = |[least, most]: [DVec3; 2], [low, high]: [DVec3; 2]| [least.min(low), most.max(high)];
        let corners = depths.into_iter().flat_map(|depth| frustum.corners(depth));
        let [least, most] = corners.map(|corner| [self.turn * corner; 2]).reduce(joined)?;
        let slack = 2.0 * OVERLAP * depths[0].abs().max(depths[1].abs());
        let within = self
            .receivers
            .iter()
            .filter(|([from, to], _)| *from <= depths[1] + slack && *to >= depths[0] - slack);
        let mut within = within.map(|(_, extent)| extent);
        let [low, high] = within.clone().map(|extent| self.corners(frustum, extent)).reduce(joined)?;
        let floor =
            within.next().filter(|only| only.half.min_element() == 0.0 && within.next().is_none()).copied();
        let least = least.max(low).min(most);
        let most = most.min(high).max(least);
        let margin = f64::from(SHADOW_REACH + 1);
        let inner = f64::from(self.size) - 2.0 * margin - 1.0;
        let texel = step_up((most - least).truncate().max_element().max((most - least).z / 1e3), 4.0) / inner;
        let wanted = [least - margin * texel, most + margin * texel];
        let corner = ((wanted[0].truncate() - self.anchor) / texel).floor() * texel + self.anchor;
        (1e-30..1e30).contains(&texel).then_some(Map { depths, texel, corner, wanted, floor })
    }

    /// All that can shade what a map is for: its box, drawn out towards the sun.
    pub fn volume(&self, frustum: &Frustum, Map { wanted: [least, most], .. }: &Map) -> Volume {
        let from = [0, 1].map(|axis| self.turn.row(axis).extend(-least[axis]));
        let to = [0, 1, 2].map(|axis| (-self.turn.row(axis)).extend(most[axis]));
        Volume::new(frustum.gaze.position, from.into_iter().chain(to))
    }

    /// The same for the slice itself, which leaves out more. It takes several volumes.
    pub fn hull(&self, frustum: &Frustum, Map { depths, texel, .. }: &Map) -> Vec<Volume> {
        let ([near, far], light) = (depths.map(|depth| frustum.corners(depth)), self.turn.row(2));
        let margin = 1.5 * f64::from(SHADOW_REACH) * texel + 2.0 * OVERLAP * depths[1].abs();
        let least = |normal: DVec3| {
            near.iter().chain(&far).map(|corner| normal.dot(*corner)).fold(f64::MAX, f64::min)
        };
        // The planes along the light that touch it at an edge, and those of its faces that the light leaves by.
        let outline = frustum.edges(*depths).flat_map(|[from, to]| {
            let normal = (to - from).cross(light).normalize();
            [normal, -normal].into_iter().filter(move |normal| normal.dot(from) < least(*normal) + texel)
        });
        let (view, back) = (frustum.volume(0.0), frustum.turn.row(2));
        let faces =
            view.planes().iter().map(|plane| plane.truncate()).chain([back]).filter(|it| it.dot(light) < 0.0);
        let planes: Vec<_> =
            outline.chain(faces).map(|normal| normal.extend(margin - least(normal))).collect();
        planes.chunks(6).map(|planes| Volume::new(frustum.gaze.position, planes.iter().copied())).collect()
    }

    /// As [`Frustum::cover`], for a map.
    pub fn cover(&self, map: &Map, extent: &Extent) -> f64 {
        extent.area_towards(self.turn.row(2)) / (map.texel * f64::from(self.size)).powi(2)
    }

    /// As [`Cascade::projection`](crate::draw::Cascade::projection) and its window.
    pub fn projection(&self, frustum: &Frustum, map: &Map, casters: &[Extent]) -> (Mat4, [u32; 4]) {
        let (side, [least, most]) = (map.texel * f64::from(self.size), map.wanted);
        // Depths are compared with some slack for rounding, which is a share of their range. That must grow with the largest
        // caster, but not with the furthest.
        let largest =
            casters.iter().map(|extent| self.turn.row(2).abs().dot(extent.half)).fold(0.0, f64::max);
        let nearest = least.z - 2.0 * largest;
        let turn = self.turn * frustum.turn.transpose();
        let across = |axis: usize| turn.row(axis).extend(-map.corner[axis]) * 2.0 / side - DVec4::W;
        let depth = (-turn.row(2)).extend(most.z) / (most.z - nearest);
        let texels = |point: DVec3| (point.truncate() - map.corner) / map.texel;
        let [from, to] = [texels(least).floor(), texels(most).ceil()]
            .map(|it| it.as_uvec2().min(glam::UVec2::splat(self.size)));
        (
            DMat4::from_cols(across(0), across(1), depth, DVec4::W).transpose().as_mat4(),
            [from.x, self.size - to.y, to.x, self.size - from.y],
        )
    }
}
