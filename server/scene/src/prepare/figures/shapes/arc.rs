//! Arcs as chords. They are halved until they are straight enough or out of sight, so a huge one costs what is
//! seen of it, and no sine is needed.

use glam::DVec2;

use crate::state::Turn;

/// How far a chord may be from its arc, in pixels.
pub(super) const TOLERANCE: f64 = 0.02;
/// The square of the longest chord of a unit circle whose arc can be measured from it.
const LONGEST: f64 = 0.04;
/// Any more halvings, and f64 could not tell a chord from its arc.
const DEEPEST: u32 = 28;

/// A view, and how far outside of it a path can be and still show.
#[derive(Clone, Copy, Default)]
pub(super) struct Sight {
    pub size: DVec2,
    pub margin: f64,
}

impl Sight {
    #[inline(always)]
    pub fn sees(&self, low: DVec2, high: DVec2) -> bool {
        (high.cmpgt(DVec2::splat(-self.margin)) & low.cmplt(self.size + self.margin)).all()
    }
}

/// The unit circle, through `axes` and about `center`.
pub(super) struct Ellipse {
    center: DVec2,
    axes: Turn,
    radius: f64,
    sight: Sight,
}

impl Ellipse {
    pub fn new(center: DVec2, axes: Turn, sight: Sight) -> Ellipse {
        Ellipse { center, axes, radius: axes.stretch(), sight }
    }

    /// Calls `to` with the end of each chord, and how many times longer its arc is. The two unit vectors are at
    /// most a right angle apart.
    pub fn chords(&self, ends: [DVec2; 2], to: &mut impl FnMut(DVec2, f64)) {
        self.halve(ends, DEEPEST, to);
    }

    fn halve(&self, [from, end]: [DVec2; 2], depth: u32, to: &mut impl FnMut(DVec2, f64)) {
        let (square, [a, b]) =
            (from.distance_squared(end), [from, end].map(|at| self.center + self.axes.of(at)));
        let (bulge, margin) = (square / 8.0, self.sight.margin);
        // A very wide pen brings all of a curve within sight, so its chords have to be few.
        let is_bent = (self.radius + margin / 2.0) * bulge > TOLERANCE.max(1e-7 * margin);
        let reach = 2.0 * self.radius * bulge;
        if depth > 0 && is_bent && (square > LONGEST || self.sight.sees(a.min(b) - reach, a.max(b) + reach)) {
            let middle = (from + end).normalize();
            self.halve([from, middle], depth - 1, to);
            return self.halve([middle, end], depth - 1, to);
        }
        to(b, 1.0 + square * (1.0 / 24.0 + square * (3.0 / 640.0 + square * 5.0 / 7168.0)));
    }
}
