//! Circles, rectangles and bars.

use glam::DVec2;
use multiplane_proto::columns::Attribute::*;

use super::brush::Brush;
use super::discs::{add_round, round_radius};
use super::path::Path;
use super::pen::Pen;
use super::raster::Rule;
use super::rounded::{Rounded, WHOLE};
use super::{Row, colored};
use crate::draw::Quad;
use crate::state::Turn;

#[inline(always)]
pub(super) fn circle(row: &Row, brush: &mut Brush) {
    let (axes, radius) = (row.figures.sized(&row.posed), row.float(Radius));
    let circle = || Rounded::circle(row.posed.at, axes, radius);
    match (row.colored(Fill), round_radius(axes, radius)) {
        (Some(blank), Some(pixels)) => {
            brush.sink.add(1, |run| add_round(blank, row.posed.at, pixels, brush.size, run))
        }
        (Some(blank), None) => brush.fill_box(blank, &circle(), WHOLE),
        (None, _) => {}
    }
    if let Some(pen) = Pen::of(row, || row.figures.lying(&row.posed)) {
        // Dashes start from its own x axis.
        brush.stroke_box(&pen, &if pen.dash.is_some() { Rounded { axes, ..circle() } } else { circle() });
    }
}

pub(super) fn rectangle(row: &Row, brush: &mut Brush) {
    let rounded = placed(row, row.figures.sized(&row.posed));
    if let Some(blank) = row.colored(Fill) {
        brush.fill_box(blank, &rounded, WHOLE);
    }
    if let Some(pen) = Pen::of(row, || row.figures.lying(&row.posed)) {
        brush.stroke_box(&pen, &rounded);
    }
}

pub(super) fn bar(row: &Row, brush: &mut Brush) {
    let Row { figures, posed, .. } = row;
    let rounded =
        placed(row, if figures.style.set.pixel_size() { figures.facing(posed) } else { posed.upright() });
    let value = row.float(Value).clamp(0.0, 1.0);
    let shade = figures.style.colors.as_ref().map(|colors| colors[(value * 255.0 + 0.5) as usize]);
    let fill = row.colored(Fill).and_then(|fill| shade.map_or(Some(fill), |shade| colored(fill, shade)));
    let split = (2.0 * value - 1.0) * rounded.half.x;
    if let Some(back) = row.colored(Back).filter(|_| value < 1.0) {
        // It reaches a pixel under an opaque fill, or the background would show between them.
        let is_hidden = fill.is_some_and(|fill| fill.tint[3] == u16::MAX && !figures.adds_up());
        let under = if is_hidden { rounded.axes.x.abs().max_element().recip() } else { 0.0 };
        brush.fill_box(back, &rounded, [split - under, WHOLE[1]]);
    }
    if let Some(fill) = fill {
        brush.fill_box(fill, &rounded, [WHOLE[0], split]);
    }
    if let Some(pen) = Pen::of(row, || posed.upright()) {
        brush.stroke_box(&pen, &rounded);
    }
}

#[inline(always)]
fn placed(row: &Row, axes: Turn) -> Rounded {
    let size = row.pair(Size);
    let radius = DVec2::splat(row.float(Radius).min(size.min_element() / 2.0));
    Rounded {
        center: row.posed.at + axes.of((0.5 - row.pair(Anchor)) * size),
        axes,
        half: size / 2.0,
        radius,
    }
}

impl Brush<'_, '_> {
    /// Fills a span of a box's own x.
    #[inline(always)]
    pub(super) fn fill_box(&mut self, blank: Quad, rounded: &Rounded, span: [f64; 2]) {
        if !self.slab(blank, rounded, span) {
            self.trace_box(blank, rounded, span);
        }
    }

    fn trace_box(&mut self, blank: Quad, rounded: &Rounded, span: [f64; 2]) {
        if self.start(rounded.center - rounded.reach(), rounded.center + rounded.reach(), Rule::EXACT) {
            self.with_path(None, |brush, path| {
                outline(rounded, span, path);
                brush.ring_of(path.points());
            });
            self.finish(blank);
        }
    }

    fn stroke_box(&mut self, pen: &Pen, rounded: &Rounded) {
        // How far the pen reaches along each of the box's axes.
        let by = rounded.axes.inverse().after(pen.axes).transposed().lengths() * pen.half;
        let is_thin_ellipse = rounded.radius == rounded.half && pen.reach() < 6.0;
        let keeps_form =
            rounded.radius == DVec2::ZERO || is_thin_ellipse || pen.units(rounded.axes).is_some();
        if pen.dash.is_none() && keeps_form && by.is_finite() {
            if rounded.half.cmple(by).any() {
                return self.fill_box(pen.blank, &rounded.grown(by), WHOLE);
            } else if self.ring(pen.blank, rounded, by) {
                return;
            }
        }
        let (pen, reach) = (&Pen { round_joins: false, ..*pen }, rounded.reach() + pen.reach());
        if self.start(rounded.center - reach, rounded.center + reach, pen.rule()) {
            self.with_path(Some(pen), |brush, path| {
                outline(rounded, WHOLE, path);
                brush.stroke(pen, path, true);
            });
            self.finish(pen.blank);
        }
    }
}

/// It starts on the side with the greatest x, and what is outside of `span` is pressed flat against that.
fn outline(rounded: &Rounded, span: [f64; 2], path: &mut Path) {
    let &Rounded { center, axes, half, radius } = rounded;
    let mut from = DVec2::X;
    for _ in 0..4 {
        let corner = center + axes.of((from + from.perp()) * (half - radius));
        path.line_to(corner + axes.of(from * radius));
        path.arc(corner, axes.scaled(radius), from, from.perp());
        from = from.perp();
    }
    path.close();
    if span != WHOLE {
        let back = axes.inverse();
        path.bend(|at| {
            let x = back.of(at - center).x;
            at + axes.x * (x.max(span[0]).min(span[1]) - x)
        });
    }
}
