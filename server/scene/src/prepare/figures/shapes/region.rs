//! What a polygon fills. It is tessellated, and the sides that no two triangles share are its outline. That goes
//! round every point once or not at all, however the polygon crosses itself and whichever way its holes run, so the
//! area that it leaves in a pixel is exact, and there is nothing between the triangles to show.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{DVec2, Vec2};
use lyon_tessellation::math::point;
use lyon_tessellation::{
    FillGeometryBuilder, FillOptions, FillTessellator, FillVertex, GeometryBuilder, GeometryBuilderError,
    VertexId,
};

use super::chains::{Chains, rings};
use crate::prepare::sink::Sink;

/// The most vertices times the edges that are open at each, which is what the tessellator's time follows.
const MOST_STEPS: usize = 1 << 24;
/// The most crossings for each point, so that what is remembered stays in proportion to what was sent.
const MOST_CROSSINGS: usize = 2;
/// Points are scaled to about two to this power, since the tessellator's tolerances are absolute.
const MAGNITUDE: i32 = 16;

pub(super) struct Region {
    /// Without one its own points are filled, even-odd. That is exact if it is convex. If it could not be
    /// tessellated, it is inexact only in the pixels that several edges pass through.
    pub outline: Option<(Vec<[f32; 2]>, Chains)>,
    /// With no outline it may be rough.
    pub area: f64,
}

impl Region {
    pub fn of(points: &[[f32; 2]], sink: &mut Sink) -> Region {
        let plain =
            Region { outline: None, area: rings(points).map(|ring| area(&points[ring])).fold(0.0, f64::max) };
        if is_convex(points) {
            return plain;
        }
        let (most, open) = ((1 + MOST_CROSSINGS) * points.len(), most_open(points));
        let mut triangles = Triangles { most: most.min(MOST_STEPS / open), ..Triangles::default() };
        // The tessellator asserts things that rounding can make false.
        let done = points.len() <= triangles.most
            && catch_unwind(AssertUnwindSafe(|| triangles.tessellate(points))).unwrap_or(false);
        sink.charge(4 * points.len() + triangles.points.len() * (8 + open / 4));
        done.then(|| triangles.outline(perimeter(points, rings(points)))).flatten().unwrap_or(plain)
    }
}

fn area(ring: &[[f32; 2]]) -> f64 {
    sides(ring).map(|[from, to]| (from - wide(ring[0])).perp_dot(to - from)).sum::<f64>().abs() / 2.0
}

fn perimeter(points: &[[f32; 2]], rings: impl Iterator<Item = Range<usize>>) -> f64 {
    rings.flat_map(|ring| sides(&points[ring])).map(|[from, to]| from.distance(to)).sum()
}

fn wide(point: [f32; 2]) -> DVec2 {
    Vec2::from(point).as_dvec2()
}

fn sides(ring: &[[f32; 2]]) -> impl Iterator<Item = [DVec2; 2]> + Clone {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [wide(from), wide(to)])
}

/// Whether they are a single ring that turns one way, once.
fn is_convex(points: &[[f32; 2]]) -> bool {
    let ring = &points[rings(points).next().unwrap_or_default()];
    let steps = sides(ring).map(|[from, to]| to - from).filter(|&step| step != DVec2::ZERO);
    let (mut turns, mut reversals) = ([false; 2], 0);
    let is_forward = |step: DVec2| (step.x, step.y) > (0.0, 0.0);
    for (step, next) in steps.clone().zip(steps.cycle().skip(1)) {
        let turn = step.perp_dot(next);
        turns = [turns[0] || turn > 0.0, turns[1] || turn < 0.0];
        reversals += usize::from(is_forward(step) != is_forward(next));
    }
    ring.len() + 1 >= points.len() && turns != [true; 2] && reversals <= 2
}

/// The most edges that touch any one level, and at least 1.
fn most_open(points: &[[f32; 2]]) -> usize {
    let edges = || rings(points).flat_map(|ring| sides(&points[ring]));
    let [tops, bottoms] = [f64::min, f64::max].map(|end| {
        let mut levels: Vec<f64> = edges().map(|[from, to]| end(from.y, to.y)).collect();
        levels.sort_unstable_by(f64::total_cmp);
        levels
    });
    let mut closed = 0;
    let open = tops.iter().enumerate().map(|(before, top)| {
        closed += bottoms[closed..].iter().take_while(|&bottom| bottom < top).count();
        before + 1 - closed
    });
    open.max().unwrap_or(1)
}

#[derive(Default)]
struct Triangles {
    /// The most points that it takes.
    most: usize,
    scale: f64,
    points: Vec<[f32; 2]>,
    /// Each triangle's, all running the same way round.
    sides: Vec<[u32; 2]>,
    area: f64,
}

impl Triangles {
    /// Returns whether it got to the end.
    fn tessellate(&mut self, points: &[[f32; 2]]) -> bool {
        let furthest = points.as_flattened().iter().fold(0f32, |most, side| most.max(side.abs()));
        // A power of two changes no point.
        let scale = libm::scalbn(1.0, MAGNITUDE - libm::frexpf(furthest).1);
        let scaled = |&at: &[f32; 2]| point((wide(at).x * scale) as f32, (wide(at).y * scale) as f32);
        self.scale = scale;
        let (mut tessellator, options) =
            (FillTessellator::new(), FillOptions::even_odd().with_tolerance(0.01));
        let mut builder = tessellator.builder(&options, self);
        for ring in rings(points).filter(|ring| ring.len() >= 3) {
            builder.begin(scaled(&points[ring.start]));
            points[ring.start + 1..ring.end].iter().for_each(|at| _ = builder.line_to(scaled(at)));
            builder.end(true);
        }
        builder.build().is_ok()
    }

    /// `None` unless it is as long as the polygon's edges. Where those overlap, the tessellator can go wrong.
    fn outline(mut self, length: f64) -> Option<Region> {
        self.sides.sort_unstable_by_key(|&[from, to]| (from.min(to), from.max(to), from));
        let mut outer: Vec<[u32; 2]> = Vec::new();
        for [from, to] in self.sides {
            if outer.pop_if(|last| *last == [to, from]).is_none() {
                outer.push([from, to]);
            }
        }
        // As many sides leave each point as reach it, so any walk along them ends where it began.
        outer.sort_unstable();
        let mut next = vec![outer.len(); self.points.len()];
        outer.iter().enumerate().rev().for_each(|(side, &[from, _])| next[from as usize] = side);
        let (mut points, mut loops) = (Vec::with_capacity(outer.len()), Vec::new());
        for first in 0..self.points.len() {
            let (start, mut at) = (points.len(), first);
            while let Some(&[_, to]) = outer.get(next[at]).filter(|side| side[0] as usize == at) {
                points.push(self.points[at]);
                next[at] += 1;
                at = to as usize;
            }
            loops.extend((points.len() > start).then_some(start..points.len()));
        }
        let is_whole = (perimeter(&points, loops.iter().cloned()) - length).abs() <= 1e-6 * length;
        let chains = Chains::new(&points, loops.into_iter(), true);
        is_whole.then_some(Region { outline: Some((points, chains)), area: self.area })
    }
}

impl GeometryBuilder for Triangles {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        let [first, second, third] = [a, b, c].map(|corner| wide(self.points[corner.to_usize()]));
        let area = (second - first).perp_dot(third - first) / 2.0;
        self.area += area.abs();
        let [b, c] = if area > 0.0 { [c, b] } else { [b, c] };
        self.sides.extend([[a.0, b.0], [b.0, c.0], [c.0, a.0]]);
    }
}

impl FillGeometryBuilder for Triangles {
    fn add_fill_vertex(&mut self, vertex: FillVertex) -> Result<VertexId, GeometryBuilderError> {
        if self.points.len() >= self.most {
            return Err(GeometryBuilderError::TooManyVertices);
        }
        self.points.push(vertex.position().to_array().map(|side| (f64::from(side) / self.scale) as f32));
        Ok(VertexId(self.points.len() as u32 - 1))
    }
}
