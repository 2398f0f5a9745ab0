//! How much of each pixel of a window a glyph covers. The glyph may be of any size: the time taken follows
//! the window's. Only arithmetic that IEEE defines exactly is used.

use glam::DVec2;

use crate::state::Curve;

/// How far a line may stray from its curve, in pixels.
const TOLERANCE: f64 = 1.0 / 32.0;
/// Once there are this many lines, curves are no longer halved.
const LINES: usize = 1 << 14;
const HALVINGS: u32 = 48;

type Line = [DVec2; 2];

/// Rows of `size[0]` values from 0 to 1. With an `outline`, in pixels, the glyph is grown by that, and if it is
/// `hollow` only what that adds is left.
pub(super) fn cover(curves: &[Curve], size: [usize; 2], outline: f64, hollow: bool) -> Vec<f32> {
    let half = DVec2::from(size.map(|side| side as f64 / 2.0));
    let mut flattener = Flattener { middle: half, radius: length(half) + 1.0, outline, lines: Vec::new() };
    curves.iter().for_each(|&curve| flattener.add(curve, HALVINGS));
    let lines = flattener.lines;

    let mut inside = vec![0.0; size[0] * size[1]];
    lines.iter().for_each(|&line| accumulate(line, size, &mut inside));
    for row in inside.chunks_exact_mut(size[0]) {
        let mut winding = 0.0;
        for cell in row {
            winding += *cell;
            *cell = winding.abs().min(1.0);
        }
    }
    if outline == 0.0 {
        return inside;
    }
    let mut near = vec![0.0; inside.len()];
    Grower { outline, size, near: &mut near, lines: lines.into_iter().map(Segment::new).collect() }.block(
        [0, 0],
        size[0].max(size[1]).next_power_of_two(),
        0,
    );
    let grown = inside.iter().zip(near).map(|(&inside, near)| {
        // A distance alone does not tell which side of an edge a pixel's centre is on.
        let grown = if inside >= 0.5 { (inside + outline as f32).min(1.0) } else { inside }.max(near);
        if hollow { grown - inside } else { grown }
    });
    grown.collect()
}

/// glam's may be compiled to fused multiply-adds.
fn length(vector: DVec2) -> f64 {
    (vector * vector).element_sum().sqrt()
}

/// A line, ready for measuring from.
#[derive(Clone, Copy)]
struct Segment {
    from: DVec2,
    along: DVec2,
    /// From an offset to the part of the way along that it is.
    gradient: DVec2,
}

impl Segment {
    fn new([from, to]: Line) -> Segment {
        let along = to - from;
        Segment { from, along, gradient: along / (along * along).element_sum().max(1e-100) }
    }

    #[inline(always)]
    fn squared_distance(&self, point: DVec2) -> f64 {
        let offset = point - self.from;
        let away = offset - self.along * (offset * self.gradient).element_sum().clamp(0.0, 1.0);
        (away * away).element_sum()
    }
}

struct Flattener {
    /// Of a circle round the window.
    middle: DVec2,
    radius: f64,
    outline: f64,
    lines: Vec<Line>,
}

impl Flattener {
    fn add(&mut self, [a, b, c, d]: Curve, halvings: u32) {
        let (low, high) = (a.min(b).min(c.min(d)) - self.middle, a.max(b).max(c.max(d)) - self.middle);
        let (nearest, furthest) = (length(low.max(-high).max(DVec2::ZERO)), length((-low).max(high)));
        // If neither a curve nor its outline's edge crosses the window, its chord does just as well.
        let matters = nearest <= self.radius
            || (nearest <= self.outline + self.radius && furthest >= self.outline - self.radius);
        let chord = Segment::new([a, d]);
        let bent = chord.squared_distance(b).max(chord.squared_distance(c)) > TOLERANCE * TOLERANCE;
        if !matters || halvings == 0 || self.lines.len() >= LINES || !bent {
            return self.lines.push([a, d]);
        }
        let (ab, bc, cd) = ((a + b) / 2.0, (b + c) / 2.0, (c + d) / 2.0);
        let (abc, bcd) = ((ab + bc) / 2.0, (bc + cd) / 2.0);
        self.add([a, ab, abc, (abc + bcd) / 2.0], halvings - 1);
        self.add([(abc + bcd) / 2.0, bcd, cd, d], halvings - 1);
    }
}

/// Adds to each cell how much more of it is to the right of a line than of the cell before, signed by the
/// line's direction.
fn accumulate([from, to]: Line, [width, height]: [usize; 2], cells: &mut [f32]) {
    let (sign, upper, lower) = if from.y < to.y { (1.0, from, to) } else { (-1.0, to, from) };
    let (top, bottom) = (upper.y.max(0.0), lower.y.min(height as f64));
    if top >= bottom {
        return;
    }
    let x_at = |y: f64| upper.x + (lower.x - upper.x) * ((y - upper.y) / (lower.y - upper.y));
    for (y, row) in cells.chunks_exact_mut(width).enumerate().skip(top as usize) {
        let (top, bottom) = (top.max(y as f64), bottom.min(y as f64 + 1.0));
        if top >= bottom {
            break;
        }
        let (left, right) = (x_at(top).min(x_at(bottom)), x_at(top).max(x_at(bottom)));
        // The part of the line in this row that is left of x, as a signed height.
        let before = |x: f64| {
            let part = if x >= right { 1.0 } else { ((x - left) / (right - left)).max(0.0) };
            sign * (bottom - top) * part
        };
        let mut done = before(0.0);
        row[0] += done as f32;
        for x in left as usize..width.min((right as usize).saturating_add(1)) {
            let (edge, upto) = (x as f64, before(x as f64 + 1.0));
            let middle = (left.max(edge) + right.clamp(edge, edge + 1.0)) / 2.0 - edge;
            row[x] += ((upto - done) * (1.0 - middle)) as f32;
            if let Some(next) = row.get_mut(x + 1) {
                *next += ((upto - done) * middle) as f32;
            }
            done = upto;
        }
    }
}

/// Marks what is within `outline` of any line. It quarters the window only where the edge of that passes.
struct Grower<'a> {
    outline: f64,
    size: [usize; 2],
    near: &'a mut [f32],
    /// A stack: each block adds those of its parent's lines that can be the nearest to a pixel of its own.
    lines: Vec<Segment>,
}

impl Grower<'_> {
    fn block(&mut self, [x, y]: [usize; 2], side: usize, first: usize) {
        let [width, height] = self.size;
        if x >= width || y >= height {
            return;
        }
        let nearest = |lines: &[Segment], point: DVec2| {
            let squares = lines.iter().map(|line| line.squared_distance(point));
            squares.fold(f64::INFINITY, |least, square| if square < least { square } else { least }).sqrt()
        };
        if side <= 2 {
            for (y, row) in self.near.chunks_exact_mut(width).enumerate().skip(y).take(side) {
                for (x, cell) in row.iter_mut().enumerate().skip(x).take(side) {
                    let distance = nearest(&self.lines[first..], DVec2::new(x as f64, y as f64) + 0.5);
                    *cell = (self.outline + 0.5 - distance).clamp(0.0, 1.0) as f32;
                }
            }
            return;
        }
        let middle = DVec2::new(x as f64, y as f64) + side as f64 / 2.0;
        let radius = (side - 1) as f64 * std::f64::consts::FRAC_1_SQRT_2;
        let distance = nearest(&self.lines[first..], middle);
        if distance - radius >= self.outline + 0.5 {
            return;
        } else if distance + radius <= self.outline - 0.5 {
            let rows = self.near.chunks_exact_mut(width).skip(y).take(side);
            return rows.for_each(|row| row[x..width.min(x + side)].fill(1.0));
        }
        let (end, reach) = (self.lines.len(), (distance + radius).min(self.outline + 0.5) + radius);
        for at in first..end {
            if self.lines[at].squared_distance(middle) <= reach * reach {
                self.lines.push(self.lines[at]);
            }
        }
        let half = side / 2;
        [[x, y], [x + half, y], [x, y + half], [x + half, y + half]]
            .into_iter()
            .for_each(|at| self.block(at, half, end));
        self.lines.truncate(end);
    }
}
