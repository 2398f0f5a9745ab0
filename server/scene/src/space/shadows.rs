//! Fitting a sun's shadow maps to what is in view.
//!
//! The depths in view are cut into slices, and each map covers what the receivers have in one. Depths and sides are rounded
//! to steps, and texels line up on a grid of the world, so shadows do not crawl as the eye moves.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Mat4};
use multiplane_proto::SetLighting;

use super::frustum::span;
use super::{Extent, Frustum, Volume};
use crate::draw::SHADOW_REACH;

/// By default, how many times as deep as its start a slice may reach. More wastes texels far away, and less costs passes.
const SLICE_RATIO: f64 = 8.0;
/// Slices are spread over no more than this ratio of depths. The first reaches back to the eye all the same.
const WIDEST_RATIO: f64 = 256.0;

/// How much further than its slice a map is used, since what is deepest in view may be a rounding past the last.
const OVERLAP: f64 = 1e-4;

/// The sun's space has the eye at its origin, and its light goes along z.
pub(super) struct Sunlight {
    turn: DMat3,
    /// The box round all receivers.
    receivers: [DVec3; 2],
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
}

impl Map {
    pub fn far(&self) -> f32 {
        (self.depths[1] + self.depths[1].abs() * OVERLAP) as f32
    }
}

/// The depths at which slices start and end.
pub(super) fn slices(
    frustum: &Frustum,
    receivers: &[Extent],
    depths: [f64; 2],
    lighting: &SetLighting,
) -> Vec<f64> {
    // A floor or a room that the eye is in reaches far out of view. It also says nothing of where the detail is, unless it
    // is all that there is.
    let is_small = |[from, to]: &[f64; 2]| 4.0 * from > *to;
    let detail = span(receivers.iter().map(|extent| frustum.depths_of(extent)).filter(is_small));
    let large = receivers.iter().filter(|extent| !is_small(&frustum.depths_of(extent)));
    let seen = span(large.filter_map(|extent| frustum.depths_within(extent, depths)).chain(detail));
    let [near, far] = seen.map_or(depths, |seen| seen.map(|depth| depth.clamp(depths[0], depths[1])));
    let far = far.min(lighting.shadow_distance.unwrap_or(f64::INFINITY));
    if far < near {
        return Vec::new();
    } else if frustum.gaze.orthographic || lighting.cascades() == 1 {
        return vec![near, far];
    }
    let [from, to] = detail.unwrap_or([near, far]);
    let to = step_up(to.clamp(near, far), 2.0).min(far);
    let from = step_up(from.clamp(near, far) / 2.0, 1.0).max(to / WIDEST_RATIO).min(to);
    let beyond = u32::from(far > 1.5 * to);
    let to = if beyond == 0 { step_up(far, 2.0) } else { to };
    let count = match lighting.cascades() {
        0 => (libm::log(to / from) / libm::log(SLICE_RATIO)).ceil().clamp(1.0, 3.0) as u32,
        count => count - beyond,
    };
    let cuts = (1..count + beyond).map(|cut| from * libm::pow(to / from, f64::from(cut) / f64::from(count)));
    [near].into_iter().chain(cuts.filter(|&cut| near < cut && cut < far)).chain([far]).collect()
}

/// The next power of two, with this many steps from each to the next.
fn step_up(value: f64, steps: f64) -> f64 {
    libm::exp2((libm::log2(value) * steps).ceil() / steps)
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
        let mut sunlight = Sunlight {
            turn,
            receivers: [DVec3::INFINITY, DVec3::NEG_INFINITY],
            anchor: (turn * (anchor - frustum.gaze.position)).truncate(),
            size,
        };
        for extent in receivers {
            let [least, most] = sunlight.corners(frustum, extent);
            sunlight.receivers = [sunlight.receivers[0].min(least), sunlight.receivers[1].max(most)];
        }
        sunlight
    }

    /// Of the box round one in the world.
    fn corners(&self, frustum: &Frustum, extent: &Extent) -> [DVec3; 2] {
        let (middle, half) =
            (self.turn * (extent.middle - frustum.gaze.position), self.turn.abs() * extent.half);
        [middle - half, middle + half]
    }

    /// For the slice between two depths, unless that is too small or too large for f32.
    pub fn fit(&self, frustum: &Frustum, depths: [f64; 2]) -> Option<Map> {
        let corners =
            depths.into_iter().flat_map(|depth| frustum.corners(depth)).map(|corner| self.turn * corner);
        let [least, most] =
            corners.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[a, b], it| [a.min(it), b.max(it)]);
        let least = least.max(self.receivers[0]).min(most);
        let most = most.min(self.receivers[1]).max(least);
        let margin = f64::from(SHADOW_REACH + 1);
        let inner = f64::from(self.size) - 2.0 * margin - 1.0;
        let texel = step_up((most - least).truncate().max_element().max((most - least).z / 1e3), 4.0) / inner;
        let wanted = [least - margin * texel, most + margin * texel];
        let corner = ((wanted[0].truncate() - self.anchor) / texel).floor() * texel + self.anchor;
        (1e-30..1e30).contains(&texel).then_some(Map { depths, texel, corner, wanted })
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
        let sides = (0..4).map(|at| [near[at], far[at]]);
        let rims = [near, far]
            .into_iter()
            .flat_map(|rim| [[0, 1], [1, 3], [3, 2], [2, 0]].map(|edge| edge.map(|at| rim[at])));
        // The planes along the light that touch it at an edge, and those of its faces that the light leaves by.
        let outline = sides.chain(rims).flat_map(|[from, to]| {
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

    /// As [`Cascade::projection`](crate::draw::Cascade::projection) and its window.
    pub fn projection(&self, frustum: &Frustum, map: &Map, casters: &[Extent]) -> (Mat4, [u32; 4]) {
        let (side, [least, most]) = (map.texel * f64::from(self.size), map.wanted);
        let nearest = casters
            .iter()
            .map(|extent| self.corners(frustum, extent)[0].z - map.texel)
            .fold(least.z, f64::min);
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
