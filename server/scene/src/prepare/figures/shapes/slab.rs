//! Boxes with round corners, as quads whose coverage the compositors work out.
//!
//! A slab's u and v are distances from its middle, counted in pixels along whichever of the screen's axes they change
//! most on. The pixels across a line then always add up to its width, however thin it is and wherever it lies.

use std::f64::consts::PI;

use bytemuck::cast;
use glam::{DVec2, IVec2};

use super::brush::Brush;
use super::faded;
use super::rounded::{Rounded, WHOLE};
use crate::draw::{Form, Paint, Quad, Run, Shape, Slab};
use crate::prepare::pane::Pane;
use crate::prepare::shape::round;
use crate::state::Turn;

/// In pixels. Corners that are larger are traced, since a slab places them only to 1/16,000 of their radius.
pub(super) const ROUNDEST: f64 = 256.0;
/// In pixels. A circle that is smaller would change its weight as it moved.
pub(super) const LEAST_ROUND: f64 = 1.3;
/// In pixels from the middle. What is longer is cut down to the view, so that u and v fit 32 bits.
const LONGEST: f64 = 4096.0;
/// In pixels from the middle. A ring with a larger hole is traced, so that it costs no more than its length.
const WIDEST_HOLE: f64 = 64.0;
/// The directions that a slab is measured in.
struct Bearings {
    /// The change in u, and in v, for a pixel across and down.
    u: DVec2,
    v: DVec2,
    /// From u and v to the screen.
    axes: Turn,
    /// From the box's units to u and v.
    scale: DVec2,
}

/// A slab in pixels.
#[derive(Clone, Copy)]
struct Sides {
    span: [f64; 2],
    half: DVec2,
    radius: DVec2,
}

impl Bearings {
    #[inline(always)]
    fn of(axes: Turn) -> Option<Bearings> {
        let area = axes.determinant();
        let longest = DVec2::new(axes.y.abs().max_element(), axes.x.abs().max_element());
        let (u, v) = (axes.y.perp() / longest.x * -area.signum(), axes.x.perp() / longest.y * area.signum());
        let scale = area.abs() / longest;
        let axes = Turn { x: axes.x / scale.x, y: axes.y / scale.y };
        (axes.is_finite() && scale.is_finite()).then_some(Bearings { u, v, axes, scale })
    }

    #[inline(always)]
    fn sides(&self, rounded: &Rounded, span: [f64; 2]) -> Sides {
        let (mut half, mut radius) = (rounded.half * self.scale, rounded.radius * self.scale);
        if radius.min_element() < LEAST_ROUND && radius != DVec2::ZERO {
            // Corners so small are drawn sharp, in a box that has the same area.
            let kept = 1.0 - (1.0 - PI / 4.0) * (radius / half).element_product();
            half *= match (radius == half, half.x > half.y) {
                (true, _) => DVec2::splat(kept.sqrt()),
                (false, true) => DVec2::new(kept, 1.0),
                (false, false) => DVec2::new(1.0, kept),
            };
            radius = DVec2::ZERO;
        }
        let span = [(span[0] * self.scale.x).max(-half.x), (span[1] * self.scale.x).min(half.x)];
        Sides { span, half, radius }
    }

    /// Whether a slab's corners would be as sharp all the way round as its sides are.
    #[inline(always)]
    fn suit(&self, rounded: &Rounded) -> bool {
        let radius = rounded.radius * self.scale;
        let (least, most) = (radius.min_element(), radius.max_element());
        most < 1.75
            || (least >= LEAST_ROUND && most <= ROUNDEST.min(2.5 * least) && self.u.dot(self.v).abs() < 0.3)
    }

    /// The pixels of a view that a slab can touch.
    #[inline(always)]
    fn pane(&self, center: DVec2, sides: &Sides, size: DVec2) -> Option<Pane> {
        let [from, to] = sides.span;
        let middle = center + self.axes.x * ((from + to) / 2.0);
        let reach = self.axes.x.abs() * ((to - from) / 2.0 + 0.5) + self.axes.y.abs() * (sides.half.y + 0.5);
        let pane = centers_between(middle - reach, middle + reach, size);
        (from < to && sides.half.y > 0.0 && !pane.is_empty()).then_some(pane)
    }

    #[inline(always)]
    fn quad(&self, blank: Quad, form: Form, center: DVec2, pane: Pane) -> (Quad, Shape) {
        let first = pane.low.as_dvec2() + 0.5 - center;
        let map = |step: DVec2| [fixed(step.x), fixed(step.y), fixed(step.dot(first))];
        let quad = Quad { bounds: pane.bounds(), paint: Paint::Figure as u8, ..blank };
        (quad, Shape::of_figure(form, [map(self.u), map(self.v)], [0; 2], 16))
    }

    /// Brings the ends that are far outside of a pane to just outside of it. Fails if nothing is inside.
    fn shorten(&self, center: &mut DVec2, sides: &mut Sides, pane: Pane) -> Option<()> {
        let (middle, extent) = ((pane.low + pane.high).as_dvec2() / 2.0, pane.size().as_dvec2() / 2.0);
        let mut moved = DVec2::ZERO;
        for (axis, step) in [self.u, self.v].into_iter().enumerate() {
            let (at, half) = (step.dot(middle - *center), sides.half[axis]);
            let reach = step.abs().dot(extent) + 2.0 + 2.0 * sides.radius[axis];
            let [from, to] = [(-half - at).max(-reach), (half - at).min(reach)];
            if !(from < to && at.is_finite()) {
                return None;
            }
            (moved[axis], sides.half[axis]) = ((from + to) / 2.0, (to - from) / 2.0);
            if axis == 0 {
                sides.span = sides.span.map(|end| (end - at).clamp(from, to) - moved.x);
            }
        }
        // An end that is this near is outside of the pane, so it need not be round.
        sides.radius *= f64::from(sides.half.cmpge(sides.radius * (1.0 - 1e-9)).all());
        *center = middle + self.axes.of(moved);
        Some(())
    }

    /// What a slab can touch of some rows of its pane.
    fn narrow(&self, center: DVec2, sides: &Sides, rows: Pane) -> Pane {
        let [top, bottom] = [rows.low.y, rows.high.y - 1].map(|y| f64::from(y) + 0.5 - center.y);
        let (mut left, mut right) = (f64::from(rows.low.x), f64::from(rows.high.x));
        for (step, half) in [(self.u, sides.half.x), (self.v, sides.half.y)] {
            if step.x.abs() > 1e-9 {
                let ([a, b], reach) =
                    ([top, bottom].map(|y| -step.y * y / step.x), (half + 0.5) / step.x.abs());
                left = left.max((center.x + a.min(b) - reach).floor());
                right = right.min((center.x + a.max(b) + reach).ceil());
            }
        }
        Pane { low: rows.low.with_x(left as i32), high: rows.high.with_x(right as i32) }
    }
}

impl Sides {
    #[inline(always)]
    fn cell(&self) -> Shape {
        let (half, radius) = (self.half.to_array().map(fixed), self.radius.to_array());
        let inverse = radius.map(|radius| if radius == 0.0 { 0 } else { round(f64::from(1 << 22) / radius) });
        cast(Slab { span: self.span.map(fixed), half, radius: radius.map(fixed), inverse })
    }
}

#[inline(always)]
fn fixed(pixels: f64) -> i32 {
    round(pixels * f64::from(Slab::PIXEL))
}

/// The pixels of a view whose centres are strictly between two corners.
#[inline(always)]
pub(super) fn centers_between(low: DVec2, high: DVec2, size: DVec2) -> Pane {
    let nearest = |at: DVec2| {
        let at = at.max(DVec2::ZERO).min(size);
        IVec2::new(round(at.x), round(at.y))
    };
    Pane { low: nearest(low + 1e-6), high: nearest(high - 1e-6) }
}

/// Adds at most one quad, however badly a slab suits it.
pub(super) fn add_ellipse(blank: Quad, circle: &Rounded, size: DVec2, run: &mut Run) {
    let Some(bearings) = Bearings::of(circle.axes) else { return };
    let radius = circle.radius.min(DVec2::splat(Slab::ROUNDEST / bearings.scale.max_element()));
    let sides = bearings.sides(&Rounded { half: radius, radius, ..*circle }, WHOLE);
    if let Some(pane) = bearings.pane(circle.center, &sides, size).filter(|_| circle.center.is_finite()) {
        let (quad, shape) = bearings.quad(blank, Form::Slab, circle.center, pane);
        run.add(quad, [shape, sides.cell()]);
    }
}

impl Brush<'_, '_> {
    /// Fills a span of a box's own x. Returns false, and draws nothing, if it must be traced instead.
    #[inline(always)]
    pub(super) fn slab(&mut self, blank: Quad, rounded: &Rounded, span: [f64; 2]) -> bool {
        let Some(bearings) = Bearings::of(rounded.axes) else { return true };
        if !bearings.suit(rounded) {
            return false;
        }
        let sides = bearings.sides(rounded, span);
        let Some(pane) = bearings.pane(rounded.center, &sides, self.size) else { return true };
        if sides.half.max_element() < 16.0 {
            let (quad, shape) = bearings.quad(blank, Form::Slab, rounded.center, pane);
            self.sink.add(1, |run| run.add(quad, [shape, sides.cell()]));
        } else {
            self.large_slab(blank, &bearings, rounded.center, sides, pane);
        }
        true
    }

    /// One that slants is cut into bands of rows, so that its bounds hold little else.
    fn large_slab(
        &mut self,
        blank: Quad,
        bearings: &Bearings,
        mut center: DVec2,
        mut sides: Sides,
        pane: Pane,
    ) {
        if sides.half.max_element() > LONGEST && bearings.shorten(&mut center, &mut sides, pane).is_none() {
            return;
        }
        let slants = bearings.u.element_product() != 0.0 || bearings.v.element_product() != 0.0;
        let rows = match (slants && pane.size().x > 16, sides.half.min_element() < 16.0) {
            (false, _) => pane.size().y,
            (true, true) => 16,
            (true, false) => 64,
        };
        for top in (pane.low.y..pane.high.y).step_by(rows as usize) {
            let band =
                Pane { low: pane.low.with_y(top), high: pane.high.with_y(pane.high.y.min(top + rows)) };
            let band = if slants { bearings.narrow(center, &sides, band) } else { band };
            if self.sink.charge(1) && !band.is_empty() {
                let (quad, shape) = bearings.quad(blank, Form::Slab, center, band);
                self.sink.add(1, |run| run.add(quad, [shape, sides.cell()]));
            }
        }
    }

    /// Fills what is within `by` of a box's edge, which must leave a hole. It fails as [`Brush::slab`] does.
    pub(super) fn ring(&mut self, mut blank: Quad, rounded: &Rounded, mut by: DVec2) -> bool {
        let Some(bearings) = Bearings::of(rounded.axes) else { return true };
        let thickness = 2.0 * (by * bearings.scale).max_element();
        if thickness < 1.0 && (rounded.radius * bearings.scale).min_element() >= LEAST_ROUND + 0.5 {
            // A curve that is thinner than a pixel would look like a rope.
            (blank, by) = (faded(blank, thickness), by / thickness);
        }
        let [outer, inner] = [by, -by].map(|by| rounded.grown(by));
        let [sides, hole] = [&outer, &inner].map(|edge| bearings.sides(edge, WHOLE));
        let is_small = hole.half.min_element() <= WIDEST_HOLE && sides.half.max_element() <= 4.0 * ROUNDEST;
        if !(is_small && bearings.suit(&outer) && bearings.suit(&inner)) {
            return false;
        }
        if let Some(pane) = bearings.pane(rounded.center, &sides, self.size) {
            let (quad, shape) = bearings.quad(blank, Form::Ring, rounded.center, pane);
            self.sink.add(1, |run| run.add(quad, [shape, sides.cell(), hole.cell()]));
        }
        true
    }
}
