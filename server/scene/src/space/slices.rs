//! Cutting the depths in view into slices, one for each shadow map.
//!
//! The cuts depend on nothing but the least and the most depth, and move in steps. So whatever else comes into view, a
//! texel at any depth stays within a few times the size of a pixel there.

use multiplane_proto::SetLighting;

use super::frustum::span;
use super::{Extent, Frustum};

/// By default, how many times as deep as its start a slice may reach. More wastes texels far away, and less costs passes.
const RATIO: f64 = 6.0;
/// With too few slices for that, all but the last still reach no further than this, since near shadows matter most.
const WIDEST_RATIO: f64 = 8.0;
const MOST_SLICES: f64 = 4.0;

/// The depths at which slices start and end. `depths` hold all receivers.
pub(super) fn slices(
    frustum: &Frustum,
    receivers: &[Extent],
    depths: [f64; 2],
    lighting: &SetLighting,
) -> Vec<f64> {
    // In an orthographic view, slices grow from one that is about as deep as the view is wide.
    let [corner, .., opposite] = frustum.corners(0.0);
    let width = corner.distance(opposite);
    // A floor or a room that the eye is in reaches far out of view.
    let seen = receivers.iter().filter_map(|extent| match frustum.depths_of(extent) {
        [from, to]
            if frustum.gaze.orthographic && to - from < width
                || !frustum.gaze.orthographic && to < 4.0 * from =>
        {
            Some([from, to])
        }
        _ => frustum.depths_within(extent, depths),
    });
    let [near, far] = span(seen).map_or(depths, |seen| seen.map(|depth| depth.clamp(depths[0], depths[1])));
    let far = far.min(lighting.shadow_distance.unwrap_or(f64::INFINITY));
    if far < near {
        return Vec::new();
    }
    let shift = if frustum.gaze.orthographic { width / 2.0 - near } else { 0.0 };
    let (from, to) = (step_up((near + shift) / 2.0, 1.0), step_up(far + shift, 2.0));
    let count = match lighting.cascades() {
        0 => (libm::log(to / from) / libm::log(RATIO)).ceil().clamp(1.0, MOST_SLICES),
        count => count.into(),
    };
    let ratio = libm::pow(to / from, count.recip()).min(WIDEST_RATIO);
    let cuts = (1..count as u32).map(|cut| from * libm::pow(ratio, cut.into()) - shift);
    [near].into_iter().chain(cuts.filter(|&cut| near < cut && cut < far)).chain([far]).collect()
}

/// The next power of two, with this many steps from each to the next.
pub(super) fn step_up(value: f64, steps: f64) -> f64 {
    libm::exp2((libm::log2(value) * steps).ceil() / steps)
}
