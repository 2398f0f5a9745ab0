//! A chain of points on screen. What is out of sight may be cut short, and still counts in full for the dashes.

use glam::DVec2;

use super::arc::{Ellipse, Sight};
use super::pen::Pen;
use crate::state::Turn;

#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub at: DVec2,
    /// From the start, in the pen's units. It is kept only for dashes.
    pub along: f64,
}

#[derive(Default)]
pub(super) struct Path {
    pub knots: Vec<Knot>,
    pub sight: Sight,
    /// From the screen to the units of a pen that has dashes.
    measure: Option<Turn>,
}

impl Path {
    /// Empties it, for a view of `size`.
    pub fn reset(&mut self, size: DVec2, pen: Option<&Pen>) {
        self.knots.clear();
        self.sight = Sight { size, margin: pen.map_or(0.0, Pen::reach) };
        self.measure = pen.filter(|pen| pen.dash.is_some()).map(|pen| pen.back);
    }

    pub fn points(&self) -> impl Iterator<Item = DVec2> + Clone {
        self.knots.iter().map(|knot| knot.at)
    }

    #[inline]
    pub fn line_to(&mut self, at: DVec2) {
        self.chord_to(at, 1.0);
    }

    /// Stands for a part that is out of sight, and `length` long.
    pub fn skip_to(&mut self, at: DVec2, length: f64) {
        self.knots.push(Knot { at, along: self.knots.last().map_or(0.0, |last| last.along + length) });
    }

    /// Makes the last skip go further.
    pub fn skip_on(&mut self, at: DVec2, length: f64) {
        if let Some(last) = self.knots.last_mut() {
            *last = Knot { at, along: last.along + length };
        }
    }

    /// Goes on from the point at `from`. See [`Ellipse::chords`].
    pub fn arc(&mut self, center: DVec2, axes: Turn, from: DVec2, to: DVec2) {
        if axes.x != DVec2::ZERO || axes.y != DVec2::ZERO {
            Ellipse::new(center, axes, self.sight)
                .chords([from, to], &mut |at, ratio| self.chord_to(at, ratio));
        }
    }

    pub fn close(&mut self) {
        if let Some(first) = self.knots.first() {
            self.line_to(first.at);
        }
    }

    pub fn bend(&mut self, to: impl Fn(DVec2) -> DVec2) {
        self.knots.iter_mut().for_each(|knot| knot.at = to(knot.at));
    }

    #[inline]
    fn chord_to(&mut self, at: DVec2, ratio: f64) {
        let Some(last) = self.knots.last() else { return self.skip_to(at, 0.0) };
        // So short a step has no direction but that of its rounding.
        if (at - last.at).abs().max_element() > 1e-9 {
            self.skip_to(at, self.measure.map_or(0.0, |back| back.of(at - last.at).length() * ratio));
        }
    }
}
