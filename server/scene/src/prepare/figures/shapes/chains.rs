//! A row's points in short links, each with a box, so that those out of sight are passed over.

use std::ops::Range;

use glam::{DVec2, Vec2};

use super::brush::Brush;
use super::path::Path;
use super::pen::Pen;
use crate::state::Turn;

/// The most steps in a link. With fewer there are more boxes to test, and with more, more steps near the view.
const LINK: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Bounds([Vec2; 2]);

struct Link {
    /// It shares its first point with the link before, if that is of the same chain.
    points: Range<u32>,
    bounds: Bounds,
    length: f64,
    is_last: bool,
}

pub(super) struct Chains {
    links: Vec<Link>,
    pub bounds: Bounds,
    closed: bool,
}

/// From a row's units to the screen.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub at: DVec2,
    pub axes: Turn,
}

impl Placing {
    #[inline(always)]
    fn of(&self, point: [f32; 2]) -> DVec2 {
        self.at + self.axes.of(Vec2::from(point).as_dvec2())
    }

    /// The corners of the box round a box.
    #[inline(always)]
    pub fn around(&self, Bounds([low, high]): Bounds) -> [DVec2; 2] {
        let [x, y] = [(self.axes.x, 0), (self.axes.y, 1)]
            .map(|(step, axis)| [step * f64::from(low[axis]), step * f64::from(high[axis])]);
        [self.at + x[0].min(x[1]) + y[0].min(y[1]), self.at + x[0].max(x[1]) + y[0].max(y[1])]
    }
}

impl Bounds {
    fn of(points: &[[f32; 2]]) -> Bounds {
        let widen =
            |[low, high]: [Vec2; 2], &point| [low.min(Vec2::from(point)), high.max(Vec2::from(point))];
        Bounds(points.iter().fold([Vec2::MAX, Vec2::MIN], widen))
    }
}

/// For each of `rest`, whether it is back at `first`, but for such rounding as sines and cosines leave. That goes by
/// how far they have been along each axis, so that neither short steps nor thin shapes count.
pub(super) fn returns(first: [f32; 2], rest: &[[f32; 2]]) -> impl Iterator<Item = bool> {
    rest.iter().scan(DVec2::ZERO, move |furthest, &point| {
        let gap = (Vec2::from(point).as_dvec2() - Vec2::from(first).as_dvec2()).abs();
        *furthest = furthest.max(gap);
        Some(gap.cmple(1e-6 * *furthest).all())
    })
}

/// A point that repeats the first of its ring closes that, and is no part of it.
pub(super) fn rings(points: &[[f32; 2]]) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (first, rest) = points.get(start..)?.split_first()?;
        let ring = start..start + 1 + returns(*first, rest).position(|is_back| is_back).unwrap_or(rest.len());
        start = ring.end + 1;
        Some(ring)
    })
}

impl Chains {
    /// No chain may be empty.
    pub fn new(points: &[[f32; 2]], chains: impl Iterator<Item = Range<usize>>, closed: bool) -> Chains {
        let links = chains.flat_map(|Range { start, end }| {
            (start..(end - 1).max(start + 1)).step_by(LINK).map(move |first| {
                let own = &points[first..end.min(first + LINK + 1)];
                let step = |ends: &[[f32; 2]]| {
                    Vec2::from(ends[0]).as_dvec2().distance(Vec2::from(ends[1]).as_dvec2())
                };
                Link {
                    points: first as u32..(first + own.len()) as u32,
                    bounds: Bounds::of(own),
                    length: own.windows(2).map(step).sum(),
                    is_last: first + own.len() == end,
                }
            })
        });
        Chains { links: links.collect(), bounds: Bounds::of(points), closed }
    }

    /// Strokes each chain, or with no pen adds its edges. `points` are those that they were made from.
    pub fn trace(&self, points: &[[f32; 2]], placing: Placing, pen: Option<&Pen>, brush: &mut Brush) {
        // Dashes must know how long all that they pass over is, in the pen's units.
        let units = pen.filter(|pen| pen.dash.is_some()).map_or(Some(0.0), |pen| pen.units(placing.axes));
        brush.with_path(pen, |brush, path: &mut Path| {
            // The box round the links that have just been passed over.
            let mut passed: Option<[DVec2; 2]> = None;
            for link in &self.links {
                let own = &points[link.points.start as usize..link.points.end as usize];
                let [low, high] = placing.around(link.bounds);
                let skipped = units.filter(|_| !path.sight.sees(low, high));
                if !brush.sink.charge(if skipped.is_some() { 1 } else { own.len() }) {
                    return;
                }
                let joined = passed.take().map(|[least, most]| [least.min(low), most.max(high)]);
                if let Some(units) = skipped {
                    let end = placing.of(own[own.len() - 1]);
                    passed = joined.filter(|&[low, high]| !path.sight.sees(low, high));
                    if passed.is_some() {
                        path.skip_on(end, link.length * units);
                    } else {
                        path.line_to(placing.of(own[0]));
                        path.skip_to(end, link.length * units);
                    }
                    passed = passed.or(Some([low, high])).filter(|_| !link.is_last);
                } else {
                    own.iter().for_each(|&point| path.line_to(placing.of(point)));
                }
                if link.is_last {
                    if self.closed {
                        path.close();
                    }
                    match pen {
                        Some(pen) => brush.stroke(pen, path, self.closed),
                        None => brush.ring_of(path.points()),
                    }
                    path.knots.clear();
                }
            }
        });
    }
}
