//! Cutting quads to crops, with no pass and nothing new for the compositors. An upright crop only narrows a
//! quad's bounds. A turned one gives it edges, and where that makes more than a quad can have, it is cut into
//! bands of rows that each need few enough. The pixels that are left are exactly what they were.

use glam::{DVec2, IVec2};

use super::pane::{Outline, Pane};
use crate::draw::{Edge, Paint, Quad, Run, Shape};

/// The length of a crop's edge normals. With it an edge is good to 1/256 of a pixel across the widest view.
const NORMAL: f64 = (1 << 22) as f64;

/// Its edges count from the picture's top left corner.
#[derive(Default)]
pub(super) struct Cutter {
    pub pane: Pane,
    edges: Vec<Edge>,
}

impl Edge {
    #[inline(always)]
    fn at(self, pixel: IVec2) -> i64 {
        i64::from(self.a) * i64::from(pixel.x) + i64::from(self.b) * i64::from(pixel.y) + self.c
    }

    /// Its least and greatest values in a pane.
    #[inline(always)]
    fn over(self, Pane { low, high }: Pane) -> [i64; 2] {
        let rising = IVec2::new(self.a, self.b).cmpgt(IVec2::ZERO);
        [self.at(IVec2::select(rising, low, high - 1)), self.at(IVec2::select(rising, high - 1, low))]
    }

    fn from(self, pixel: IVec2) -> Edge {
        Edge { c: self.at(pixel), ..self }
    }
}

impl Cutter {
    pub fn reset(&mut self, pane: Pane) {
        self.pane = pane;
        self.edges.clear();
    }

    pub fn edges(&self) -> usize {
        self.edges.len()
    }

    pub fn add(&mut self, outline: Outline) {
        self.pane = self.pane.within(outline.pane());
        if outline.is_upright() || self.pane.is_empty() {
            return;
        }
        let (Outline { corner, sides }, lengths) = (outline, outline.sides.lengths());
        if sides.determinant() == 0.0 {
            return self.reset(Pane::NOTHING);
        }
        let (far, inwards) = (corner + sides.x + sides.y, sides.determinant().signum() * NORMAL);
        let (across, down) = (sides.x.perp() / lengths.x * inwards, sides.y.perp() / lengths.y * inwards);
        for (normal, through) in [(across, corner), (-down, corner), (-across, far), (down, far)] {
            let c = (normal * (DVec2::splat(0.5) - through)).element_sum().clamp(-1e15, 1e15) as i64;
            let edge = Edge { a: normal.x.round() as i32, b: normal.y.round() as i32, c };
            self.edges.extend((edge.over(self.pane)[0] < 0).then_some(edge));
        }
    }

    /// Calls `add` with each piece that is left of a quad, and a function that adds it to a run. `cells` are its
    /// shape and all that follows that, and `shift` is taken off its bounds.
    #[inline]
    pub fn cut(
        &mut self,
        quad: &Quad,
        cells: &[Shape],
        shift: IVec2,
        add: &mut impl FnMut(&dyn Fn(&mut Run)),
    ) {
        let (whole, own) = (Pane::of(quad), self.edges.len());
        let pane = whole.within(self.pane);
        if pane.is_empty() {
            return;
        }
        let (edges, rest) = match cells {
            [shape, ..] if shape.has_edges() => (bytemuck::cast_slice::<_, Edge>(&cells[1..3]), &cells[3..]),
            _ => (&[][..], cells.get(1..).unwrap_or_default()),
        };
        self.edges.extend(edges.iter().map(|edge| edge.from(-whole.low)));
        bands(pane, &self.edges, if cells.is_empty() { 0 } else { 4 }, &mut |band, edges| {
            let (by, quad) = (band.low - whole.low, Quad { bounds: band.moved(-shift).bounds(), ..*quad });
            let Some(&shape) = cells.first() else {
                let along = if quad.paint() == Paint::MirroredCopy { -by.x } else { by.x };
                let texel = quad.texel.wrapping_add_signed(by.y * i32::from(quad.stride) + along);
                return add(&|run| run.add_copy(Quad { texel, ..quad }));
            };
            let moved = |[a, b, c]: [i32; 3]| {
                [a, b, a.wrapping_mul(by.x).wrapping_add(b.wrapping_mul(by.y)).wrapping_add(c)]
            };
            let shift_and_outline = shape.shift_and_outline & !0x20 | if edges.is_some() { 0x20 } else { 0 };
            let shape = Shape { u: moved(shape.u), v: moved(shape.v), shift_and_outline, ..shape };
            add(&|run| {
                run.add(quad, [shape]);
                let edges =
                    edges.map(|edges| bytemuck::cast::<_, [Shape; 2]>(edges.map(|edge| edge.from(band.low))));
                run.shapes.extend(edges.iter().flatten().chain(rest));
            });
        });
        self.edges.truncate(own);
    }
}

/// Splits a pane into bands that each have at most `most` of the edges running through them.
fn bands(mut pane: Pane, edges: &[Edge], most: usize, band: &mut impl FnMut(Pane, Option<[Edge; 4]>)) {
    let (mut crossing, mut count) = ([Edge::default(); 4], 0);
    for &edge in edges {
        match edge.over(pane) {
            [_, ..0] => return,
            [..0, _] => (crossing[count % 4], count) = (edge, count + 1),
            _ => {}
        }
    }
    if count <= most {
        return band(pane, (count > 0).then_some(crossing));
    } else if pane.size().y > 1 {
        let middle = pane.low.y.midpoint(pane.high.y);
        bands(Pane { high: pane.high.with_y(middle), ..pane }, edges, most, band);
        return bands(Pane { low: pane.low.with_y(middle), ..pane }, edges, most, band);
    }
    for edge in edges.iter().filter(|edge| edge.a != 0) {
        let steps =
            edge.at(pane.low.with_x(0)).div_euclid(edge.a.abs().into()).clamp(-1 << 24, 1 << 24) as i32;
        match edge.a > 0 {
            true => pane.low.x = pane.low.x.max(-steps),
            false => pane.high.x = pane.high.x.min(steps + 1),
        }
    }
    if !pane.is_empty() {
        band(pane, None);
    }
}
