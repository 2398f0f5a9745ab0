//! The edges round a stroke. They all wind the same way, so where its pieces overlap they never cancel.

use glam::DVec2;
use multiplane_proto::Cap;

use super::arc::{Ellipse, Sight, TOLERANCE};
use super::brush::Brush;
use super::path::Path;
use super::pen::{Pen, SHARPEST, Segment};

/// A stroke that is under way.
struct Stroker<'a> {
    pen: &'a Pen,
    cap: Cap,
    /// The last segment, and where its two sides begin. The first side's edges run forwards, and the other's back.
    last: Option<(Segment, [DVec2; 2])>,
}

impl Brush<'_, '_> {
    /// A path that is `closed` ends where it began.
    pub(super) fn stroke(&mut self, pen: &Pen, path: &Path, closed: bool) {
        let mut stroker = Stroker { pen, cap: pen.cap, last: None };
        let mut segments = path.knots.windows(2).map(|ends| (pen.segment(ends[0].at, ends[1].at), ends));
        if let [only] = path.knots[..] {
            stroker.add(pen.segment(only.at, only.at), self);
        } else if pen.dash.is_some() {
            for (segment, ends) in segments {
                // Its arc is a little longer than a chord, and dashes are measured along that.
                let segment = Segment { length: ends[1].along - ends[0].along, ..segment };
                stroker.add_dashes(segment, ends[0].along, self);
            }
        } else if closed && let Some((first, _)) = segments.next() {
            // It starts in the middle of a segment, where its two butt ends meet exactly.
            let (middle, length) = ((first.from + first.to) / 2.0, first.length / 2.0);
            stroker.cap = Cap::Butt;
            stroker.add(Segment { from: middle, length, ..first }, self);
            segments.for_each(|(segment, _)| stroker.add(segment, self));
            stroker.add(Segment { to: middle, length, ..first }, self);
        } else {
            segments.for_each(|(segment, _)| stroker.add(segment, self));
        }
        stroker.lift(self);
    }
}

impl Stroker<'_> {
    fn add_dashes(&mut self, segment: Segment, start: f64, brush: &mut Brush) {
        for (dash, began) in self.pen.dashes(segment, start, brush) {
            if !brush.sink.charge(0) {
                return;
            }
            if !(began && self.last.is_some_and(|(last, _)| last.to == dash.from)) {
                self.lift(brush);
            }
            self.add(dash, brush);
        }
    }

    /// From the middle of the stroke to its first side, on screen.
    fn offset(&self, direction: DVec2) -> DVec2 {
        self.pen.axes.of(direction.perp() * self.pen.half)
    }

    fn add(&mut self, next: Segment, brush: &mut Brush) {
        let sides = match self.last {
            Some((last, [first, second])) => {
                [self.join(last, next, first, 1.0, brush), self.join(last, next, second, -1.0, brush)]
            }
            None => {
                self.end(next.from, -next.direction, brush);
                [next.from + self.offset(next.direction), next.from - self.offset(next.direction)]
            }
        };
        self.last = Some((next, sides));
    }

    fn lift(&mut self, brush: &mut Brush) {
        if let Some((Segment { to, direction, .. }, [first, second])) = self.last.take() {
            brush.edge(first, to + self.offset(direction));
            self.end(to, direction, brush);
            brush.edge(to - self.offset(direction), second);
        }
    }

    /// Takes one side from `from` round the corner between two segments, and returns where it got to.
    fn join(&self, last: Segment, next: Segment, mut from: DVec2, side: f64, brush: &mut Brush) -> DVec2 {
        let (Pen { half, stretch, round_joins, .. }, size) = (*self.pen, brush.size);
        let mut go = |to: DVec2| {
            if side > 0.0 {
                brush.edge(from, to)
            } else {
                brush.edge(to, from)
            }
            from = to;
        };
        let (corner, [a, b]) = (next.from, [last.direction, next.direction]);
        let (cosine, sine) = (a.dot(b), a.perp_dot(b));
        let [before, after] = [a, b].map(|direction| self.offset(direction) * side);
        let is_inner = (sine >= 0.0) == (side > 0.0);
        let is_mitered = match is_inner {
            true => 2.0 * half * sine.abs() < (1.0 + cosine) * last.length.min(next.length),
            false => cosine > SHARPEST && (!round_joins || half * stretch * (1.0 - cosine) < 2.0 * TOLERANCE),
        };
        if is_mitered {
            go(corner + (before + after) / (1.0 + cosine));
        } else if is_inner {
            [corner + before, corner, corner + after].into_iter().for_each(go);
        } else {
            go(corner + before);
            self.round(corner, [a.perp() * side, (a - b).normalize_or(a), b.perp() * side], size, go);
        }
        from
    }

    /// A cap that faces `direction`, from the first side to the second.
    fn end(&self, at: DVec2, direction: DVec2, brush: &mut Brush) {
        let (offset, size) = (self.offset(direction), brush.size);
        let mut from = at + offset;
        let mut go = |to: DVec2| brush.edge(std::mem::replace(&mut from, to), to);
        match self.cap {
            Cap::Round => self.round(at, [direction.perp(), direction, -direction.perp()], size, go),
            Cap::Square => {
                let far = at + self.offset(-direction.perp());
                [far + offset, far - offset, at - offset].into_iter().for_each(go);
            }
            _ => go(at - offset),
        }
    }

    /// Goes round the pen's rim from the first of three directions, through the second to the third.
    fn round(&self, at: DVec2, [from, middle, to]: [DVec2; 3], size: DVec2, mut go: impl FnMut(DVec2)) {
        let axes = self.pen.axes.scaled(DVec2::splat(self.pen.half));
        let rim = Ellipse::new(at, axes, Sight { size, margin: 0.0 });
        for ends in [[from, middle], [middle, to]] {
            rim.chords(ends, &mut |point, _| go(point));
        }
    }
}
