//! What a stroke covers, however often it goes over itself. Areas that overlap would add up, so the raster is given
//! only those parts of edges that have nothing on one side.
//!
//! Each row of pixels is cut into bands in which no edge ends or crosses another. There the edges have an order from
//! left to right, and counting along that finds the outer ones.

use glam::DVec2;

use super::raster::{ONE, Raster};
use crate::prepare::pane::Pane;
use crate::prepare::shape::round;
use crate::prepare::sink::Sink;

/// A band as thin as this is not cut again, and is taken to be all like its middle.
const THINNEST: i32 = ONE / 16;
/// In pixels. Edges that are nearer may be in either order, and may be joined.
const NEAR: f64 = 1.0 / 256.0;

/// In a pane, from the top down.
#[derive(Clone, Copy)]
struct Edge {
    x: [f64; 2],
    /// [`ONE`] is a pixel.
    y: [i32; 2],
    /// What it adds to the winding of all that is to its right.
    sign: i32,
}

#[derive(Default)]
pub(super) struct Union {
    edges: Vec<Edge>,
    /// Those that reach the row that is being swept, and their parts in it.
    open: Vec<Edge>,
    parts: Vec<Edge>,
    /// The parts in a band, after those of the bands that it was cut from.
    stack: Vec<Edge>,
}

impl Edge {
    fn x_at(&self, y: i32) -> f64 {
        let share = f64::from(y - self.y[0]) / f64::from(self.y[1] - self.y[0]);
        self.x[0] + (self.x[1] - self.x[0]) * share
    }

    fn within(&self, [top, bottom]: [i32; 2]) -> Edge {
        let y = [self.y[0].max(top), self.y[1].min(bottom)];
        let x = [0, 1].map(|end| if y[end] == self.y[end] { self.x[end] } else { self.x_at(y[end]) });
        Edge { x, y, sign: self.sign }
    }

    fn span(&self) -> [f64; 2] {
        if self.x[0] < self.x[1] { self.x } else { [self.x[1], self.x[0]] }
    }
}

impl Union {
    /// Level edges are needed too. Returns what to charge, which bounds the memory that edges take.
    pub fn edge(&mut self, from: DVec2, to: DVec2, pane: Pane) -> usize {
        let (low, high) = (pane.low.as_dvec2(), pane.high.as_dvec2());
        let (sign, upper, lower) = if from.y < to.y { (1, from, to) } else { (-1, to, from) };
        if !(lower.y > low.y && upper.y < high.y && upper.x.min(lower.x) < high.x) {
            return 0;
        }
        let slope = (lower.x - upper.x) / (lower.y - upper.y);
        let near = if upper.y.abs() <= lower.y.abs() { upper } else { lower };
        let ends = [upper, lower].map(|end| {
            let y = end.y.clamp(low.y, high.y);
            DVec2::new(if y == end.y { end.x } else { near.x + (y - near.y) * slope }, y) - low
        });
        let y = ends.map(|end| round(end.y * f64::from(ONE)));
        if (ends[1].x - ends[0].x).is_finite() {
            self.edges.push(Edge { x: ends.map(|end| end.x), y, sign });
        }
        7 + ((y[1] - y[0]) / ONE) as usize / 2
    }

    /// Gives the raster the outline of its edges, and forgets them.
    pub fn drain(&mut self, raster: &mut Raster, sink: &mut Sink) {
        self.edges.sort_by_key(|edge| edge.y[0]);
        let mut next = 0;
        for row in 0..raster.pane.size().y {
            let band = [row * ONE, (row + 1) * ONE];
            let begun = self.edges[next..].iter().take_while(|edge| edge.y[0] < band[1]).count();
            self.open.extend(&self.edges[next..next + begun]);
            next += begun;
            self.parts.clear();
            self.parts.extend(self.open.iter().map(|edge| edge.within(band)));
            self.open.retain(|edge| edge.y[1] > band[1]);
            if !sink.charge(0) {
                break;
            }
            self.row(band, raster, sink);
        }
        self.edges.clear();
        self.open.clear();
    }

    /// Takes its parts in clusters. No edge passes between two of those, so there the winding is the same all the
    /// way down, and each is cut only as finely as it needs itself.
    fn row(&mut self, band: [i32; 2], raster: &mut Raster, sink: &mut Sink) {
        self.parts.sort_by(|a, b| a.span()[0].total_cmp(&b.span()[0]));
        let (mut next, mut winding) = (0, 0);
        while let Some(first) = self.parts.get(next) {
            let (mut right, mut change) = (first.span()[1], 0);
            self.stack.clear();
            while let Some(part) = self.parts.get(next).filter(|part| part.span()[0] <= right + NEAR) {
                (right, next) = (right.max(part.span()[1]), next + 1);
                change += i64::from(part.sign * (part.y[1] - part.y[0]));
                self.stack.extend((part.y[0] < part.y[1]).then_some(part));
            }
            self.band(0, band, winding, raster, sink);
            winding += (change + i64::from(ONE / 2)).div_euclid(ONE.into()) as i32;
        }
    }

    /// Its parts are on the stack from `start`, and `winding` is that to their left.
    fn band(&mut self, start: usize, band: [i32; 2], mut winding: i32, raster: &mut Raster, sink: &mut Sink) {
        let ([top, bottom], end) = (band, self.stack.len());
        if start == end || !sink.charge((end - start) / 2) {
            return;
        }
        let (parts, middle) = (&mut self.stack[start..], top.midpoint(bottom));
        let ends = parts.iter().flat_map(|part| part.y).filter(|&y| top < y && y < bottom);
        let corner = ends.min_by_key(|y| y.abs_diff(middle));
        let is_ordered = corner.is_none() && {
            parts.sort_by(|a, b| (a.x[0] + a.x[1]).total_cmp(&(b.x[0] + b.x[1])));
            parts.windows(2).all(|pair| (0..2).all(|end| pair[0].x[end] <= pair[1].x[end] + NEAR))
        };
        if !is_ordered && bottom - top > THINNEST {
            let cut = corner.unwrap_or(middle);
            for half in [[top, cut], [cut, bottom]] {
                for at in start..end {
                    let part = self.stack[at];
                    if part.y[0] < half[1] && part.y[1] > half[0] {
                        self.stack.push(part.within(half));
                    }
                }
                self.band(end, half, winding, raster, sink);
                self.stack.truncate(end);
            }
            return;
        }
        if !is_ordered {
            for part in parts.iter_mut() {
                part.sign *= i32::from(part.y[0] <= middle && middle < part.y[1]);
                part.x = [part.x_at(middle); 2];
            }
            parts.sort_by(|a, b| a.x[0].total_cmp(&b.x[0]));
        }
        for part in parts {
            let step = i32::from(winding + part.sign != 0) - i32::from(winding != 0);
            winding += part.sign;
            if step != 0 {
                sink.charge(raster.cross(top / ONE, part.span(), step * (bottom - top)) / 4);
            }
        }
    }
}
