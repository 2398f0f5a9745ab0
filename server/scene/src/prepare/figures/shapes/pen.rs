//! How a row is stroked.

use std::f64::consts::FRAC_PI_4;

use glam::DVec2;
use multiplane_proto::columns::Attribute::{Dash, Stroke, Width};
use multiplane_proto::{BatchKind, Cap};

use super::brush::Brush;
use super::raster::Rule;
use super::{Row, faded};
use crate::draw::Quad;
use crate::state::Turn;

/// Corners are sharp down to this cosine of the turn, which leaves about 53 degrees between the lines.
pub(super) const SHARPEST: f64 = -0.6;
/// How far such a corner sticks out, in half widths.
const LONGEST_MITER: f64 = 2.25;
/// In pixels. Dashes that repeat sooner are drawn as a whole line of the same weight.
const FINEST: f64 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub blank: Quad,
    /// From its units to the screen, and back. In its units it is round.
    pub axes: Turn,
    pub back: Turn,
    /// The most pixels to a unit.
    pub stretch: f64,
    /// Half of its width.
    pub half: f64,
    pub cap: Cap,
    pub round_joins: bool,
    /// A dash's length, and how often it repeats.
    pub dash: Option<[f64; 2]>,
}

/// A straight piece of a path.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    /// On screen.
    pub from: DVec2,
    pub to: DVec2,
    /// In the pen's units.
    pub direction: DVec2,
    pub length: f64,
}

impl Pen {
    /// `None` if it would draw nothing. `own` gives the map from the row's units to the screen.
    #[inline(always)]
    pub fn of(row: &Row, own: impl FnOnce() -> Turn) -> Option<Pen> {
        if row.float(Width) > 0.0 { Pen::of_any_width(row, own()) } else { None }
    }

    pub fn of_any_width(row: &Row, own: Turn) -> Option<Pen> {
        let (set, width) = (&row.figures.style.set, row.float(Width));
        let axes = if set.pixel_stroke() { Turn::NONE.zoomed(row.figures.projection.pixel) } else { own };
        let (mut blank, back, stretch, cap) =
            (row.colored(Stroke)?, axes.inverse(), axes.stretch(), set.cap());
        let pattern = if row.figures.batch.kind == BatchKind::Bars { DVec2::ZERO } else { row.pair(Dash) };
        let (period, mut dash) = (pattern.element_sum(), None);
        if pattern.y > 0.0 && period * stretch >= FINEST {
            dash = Some([pattern.x, period]);
        } else if pattern.y > 0.0 {
            let caps = match cap {
                Cap::Round => FRAC_PI_4 * width,
                Cap::Square => width,
                _ => 0.0,
            };
            blank = faded(blank, ((pattern.x + caps) / period).min(1.0));
        }
        let pen =
            Pen { blank, axes, back, stretch, half: width / 2.0, cap, round_joins: cap == Cap::Round, dash };
        (back.is_finite() && pen.reach().is_finite()).then_some(pen)
    }

    /// The furthest from a path that it draws, in pixels.
    pub fn reach(&self) -> f64 {
        LONGEST_MITER * self.half * self.stretch + 1.0
    }

    /// For a path that never comes back over itself. Its dashes still may overlap.
    pub fn rule(&self) -> Rule {
        if self.dash.is_some() { Rule::UNION } else { Rule::EXACT }
    }

    /// How far a cap goes past the end of a line.
    pub fn overhang(&self) -> f64 {
        if matches!(self.cap, Cap::Round | Cap::Square) { self.half } else { 0.0 }
    }

    /// Its units to one of those that `axes` puts on screen, if that is the same in every direction.
    pub fn units(&self, axes: Turn) -> Option<f64> {
        let Turn { x, y } = self.back.after(axes);
        let (square, other) = (x.length_squared(), y.length_squared());
        ((square - other).abs() + x.dot(y).abs() <= 1e-6 * square).then(|| square.sqrt())
    }

    /// One with no length points along the pen's x.
    #[inline]
    pub fn segment(&self, from: DVec2, to: DVec2) -> Segment {
        let step = self.back.of(to - from);
        let length = step.length();
        Segment { from, to, direction: if length > 0.0 { step / length } else { DVec2::X }, length }
    }

    /// The dashes on a segment that can show, each with whether it began before the segment.
    /// `start` is how far along its path the segment is.
    pub fn dashes(
        &self,
        segment: Segment,
        start: f64,
        brush: &mut Brush,
    ) -> impl Iterator<Item = (Segment, bool)> + use<> {
        let (Segment { from, to, direction, length }, margin, size) = (segment, self.reach(), brush.size);
        let [dash, period] = self.dash.unwrap_or([length, f64::MAX]);
        // A segment that stands for a curve, or for a part that was passed over, is shorter than its length.
        let pace = if length > 0.0 { self.back.of(to - from).length() / length } else { 1.0 };
        let (step, mut near, mut far) = (self.axes.of(direction) * pace, 0f64, length);
        for axis in 0..2 {
            let [a, b] = [-margin, size[axis] + margin].map(|side| (side - from[axis]) / step[axis]);
            (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
        }
        // Of a wide pen's dashes, only those abreast of the view can show, and those that turn its corners.
        let along = self.back.transposed().of(direction) / pace;
        let (middle, reach) =
            (along.dot(size / 2.0 - from), along.abs().dot(size / 2.0 + 1.0) + self.overhang());
        let phase = start % period;
        let [first, last, end] =
            [near.max(middle - reach).min(far), far.min(middle + reach).max(near), length]
                .map(|at| ((phase + at) / period).floor());
        let count = ((last - first) as usize).saturating_add(1);
        let is_seen = near <= far && brush.sink.charge(count.saturating_mul(2));
        let numbers = (0..count).map(move |at| first + at as f64);
        let numbers =
            (first > 0.0).then_some(0.0).into_iter().chain(numbers).chain((end > last).then_some(end));
        numbers.take_while(move |_| is_seen).map(move |number| number * period - phase).filter_map(
            move |begins| {
                let [head, tail] = [begins, begins + dash].map(|end| end.max(0.0).min(length));
                let to = if tail == length { to } else { from + step * tail };
                let is_dot = (dash == 0.0 || length == 0.0) && begins == head;
                let piece = Segment { from: from + step * head, to, direction, length: tail - head };
                (head < tail || is_dot).then_some((piece, begins < 0.0))
            },
        )
    }
}
