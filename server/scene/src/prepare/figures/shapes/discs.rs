//! Filled circles. Most are round on screen, and need less than a slab.

use glam::DVec2;

use super::rounded::Rounded;
use super::slab::{LEAST_ROUND, ROUNDEST, add_ellipse, centers_between};
use crate::draw::{Form, Paint, Quad, Run, Shape};
use crate::prepare::shape::round;
use crate::state::Turn;

/// A circle's radius in pixels, if it is round on screen and of a size for [`add_round`].
#[inline(always)]
pub(super) fn round_radius(Turn { x, y }: Turn, radius: f64) -> Option<f64> {
    let pixels = radius * x.length();
    ((y == x.perp() || y == -x.perp()) && (LEAST_ROUND..=ROUNDEST).contains(&pixels)).then_some(pixels)
}

/// Adds at most one quad, of a form that is simpler than a slab.
#[inline(always)]
pub(super) fn add_round(blank: Quad, center: DVec2, radius: f64, size: DVec2, run: &mut Run) {
    let pane = centers_between(center - (radius + 0.5), center + (radius + 0.5), size);
    if !pane.is_empty() && center.is_finite() {
        let step = f64::from(1 << 26) / radius;
        let first = (pane.low.as_dvec2() + 0.5 - center) * step;
        let maps = [[round(step), 0, round(first.x)], [0, round(step), round(first.y)]];
        let quad = Quad { bounds: pane.bounds(), paint: Paint::Figure as u8, ..blank };
        run.add(quad, [Shape::of_figure(Form::Disc, maps, [round(32.0 * radius) as u16, 0], 26)]);
    }
}

/// Adds at most one quad, for a view of `size`. `radius` is in the units that `axes` turns into pixels, and is held
/// to about a thousand of those.
#[inline(always)]
pub(in crate::prepare) fn disc(
    blank: Quad,
    center: DVec2,
    axes: Turn,
    radius: f64,
    size: DVec2,
    run: &mut Run,
) {
    if let Some(pixels) = round_radius(axes, radius.abs()) {
        return add_round(blank, center, pixels, size, run);
    }
    add_ellipse(blank, &Rounded::circle(center, axes, radius.abs()), size, run);
}
