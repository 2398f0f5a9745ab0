//! The area that edges enclose in each pixel. An edge adds to the pixels that it passes through how much more is
//! covered than in the pixel to the left, so only the tiles that edges touch are stored.

use glam::{DVec2, IVec2};

use crate::draw::Quad;
use crate::prepare::pane::Pane;
use crate::prepare::shape::round;

/// The side of a tile. Larger ones hold more that no edge touches, and smaller ones make more quads.
pub(super) const TILE: usize = 8;
/// The area of a pixel.
pub(super) const ONE: i32 = 1 << 14;

/// Added for each edge that is left of a pixel's centre. An odd number makes a sum's top bit differ from the next.
const CENTER: i32 = i32::MIN;

/// One column of a tile.
pub(super) type Column = [i32; TILE];
pub(super) type Tile = [Column; TILE];

/// From the area in a pixel to its coverage.
#[derive(Clone, Copy, Default)]
pub(in crate::prepare) struct Rule {
    even_odd: bool,
    /// The edges may go round a point many times, and it is covered once.
    pub(super) unites: bool,
    /// From 0, for none, to 2.
    seal: f32,
}

impl Rule {
    pub(super) const EXACT: Rule = Rule { even_odd: false, unites: false, seal: 0.0 };
    pub(super) const UNION: Rule = Rule { unites: true, ..Rule::EXACT };
    pub(super) const EVEN_ODD: Rule = Rule { even_odd: true, ..Rule::EXACT };

    /// For what may share edges. Two halves of a pixel that are drawn one over the other let more through than the
    /// whole would, so edges are strengthened by as much as makes up for that. An opaque shape then covers
    /// every pixel whose centre it holds. That is with a `strength` of 1, and with 0 it keeps its weight.
    pub fn sealed(blank: Quad, strength: f64) -> Rule {
        let through = 1.0 - f64::from(blank.tint[3]) / f64::from(u16::MAX);
        let seal = 4.0 / (1.0 + through.sqrt()) - 2.0;
        Rule { seal: if strength > 0.0 { (seal * strength.min(1.0)) as f32 } else { 0.0 }, ..Rule::EVEN_ODD }
    }

    /// From 0 to 255.
    #[inline(always)]
    pub(super) fn levels(self, areas: Column) -> [u32; TILE] {
        let areas = match self.even_odd {
            true => areas.map(|sum| match sum ^ (sum << 1) {
                ..0 => ONE,
                _ => (sum.wrapping_add(ONE) & (2 * ONE - 1)) - ONE,
            }),
            false => areas,
        };
        areas.map(|area| {
            let least = |a: f32, b: f32| if a < b { a } else { b };
            let area = least((area as f32).abs() / ONE as f32, 1.0);
            let level = 255.0 * least(area + least(self.seal * area * (1.0 - area), area), 1.0);
            // Adding 2^23 leaves the nearest integer in the low bits.
            (level + 8_388_608.0).to_bits() & 0xff
        })
    }
}

#[derive(Default)]
pub(super) struct Raster {
    pub pane: Pane,
    pub rule: Rule,
    /// Tiles across the pane.
    pub across: usize,
    /// For each tile of the pane, one more than its place in `tiles`, or 0.
    places: Vec<u32>,
    tiles: Vec<Tile>,
    /// The numbers in the pane of those that are stored.
    touched: Vec<u32>,
}

impl Raster {
    pub fn start(&mut self, pane: Pane, rule: Rule) {
        self.touched.drain(..).for_each(|number| self.places[number as usize] = 0);
        self.tiles.clear();
        let [across, down] = pane.size().to_array().map(|side| (side as usize).div_ceil(TILE));
        self.places.resize(self.places.len().max(across * down), 0);
        (self.pane, self.rule, self.across) = (pane, rule, across);
    }

    /// Puts [`Raster::touched`] in order, which is row by row.
    pub fn sort(&mut self) {
        self.touched.sort_unstable();
    }

    pub fn touched(&self) -> &[u32] {
        &self.touched
    }

    pub fn tile(&self, number: usize) -> &Tile {
        self.tiles.get((self.places[number] as usize).wrapping_sub(1)).unwrap_or(&[[0; TILE]; TILE])
    }

    /// Returns about how many pixels it touched.
    pub fn edge(&mut self, from: DVec2, to: DVec2) -> usize {
        let (IVec2 { x: width, y: height }, corner) = (self.pane.size(), self.pane.low.as_dvec2());
        // Two shapes that share an edge must work it out alike, so it always runs downwards.
        let (sign, upper, lower) = if from.y < to.y { (1, from, to) } else { (-1, to, from) };
        let slope = (lower.x - upper.x) / (lower.y - upper.y);
        let (top, bottom) = ((upper.y - corner.y).max(0.0), (lower.y - corner.y).min(height.into()));
        if !(top < bottom && slope.is_finite()) || upper.x.min(lower.x) - corner.x >= width.into() {
            return 0;
        }
        let near = if upper.y.abs() <= lower.y.abs() { upper } else { lower };
        let x_at = |y: f64| near.x + (y + corner.y - near.y) * slope - corner.x;
        let (mut y, mut x, mut row, mut work) = (top, x_at(top), top as i32, 0);
        while y < bottom {
            let (next_y, middle) = (bottom.min(f64::from(row + 1)), f64::from(row) + 0.5);
            let (next_x, drop) = (x_at(next_y), round(next_y * f64::from(ONE)) - round(y * f64::from(ONE)));
            work += self.cross(row, if x < next_x { [x, next_x] } else { [next_x, x] }, sign * drop);
            if self.rule.seal == 2.0 && y <= middle && middle < next_y {
                let before = (x_at(middle) - 0.5).min(width.into());
                self.add(if before < 0.0 { 0 } else { before as i32 + 1 }, row, CENTER);
            }
            (y, x, row) = (next_y, next_x, row + 1);
        }
        work
    }

    /// Shares out `drop` along the part of an edge that is in one row.
    #[inline(always)]
    pub fn cross(&mut self, row: i32, [left, right]: [f64; 2], drop: i32) -> usize {
        let width = self.pane.size().x;
        let (first, last) = ((left as i32).clamp(0, width), (right as i32).clamp(0, width));
        if right <= 0.0 || (first == last && left >= 0.0) || right - left < 1e-6 {
            let own = round(f64::from(drop) * (f64::from(first + 1) - (left + right) / 2.0).clamp(0.0, 1.0));
            self.add(first, row, own);
            self.add(first + 1, row, drop.wrapping_sub(own));
            return 1;
        }
        // The integral of how much of a pixel is to the right of a point that is `depth` left of its far side.
        let integral = |depth: f64| if depth < 1.0 { depth.max(0.0) * depth / 2.0 } else { depth - 0.5 };
        let (scale, mut given) = (f64::from(drop) / (right - left), 0);
        for column in first..=last {
            let side = f64::from(column + 1);
            let total = round(scale * (integral(side - left) - integral(side - right)));
            self.add(column, row, total.wrapping_sub(std::mem::replace(&mut given, total)));
        }
        self.add(last + 1, row, drop.wrapping_sub(given));
        (last - first).unsigned_abs() as usize + 2
    }

    #[inline(always)]
    fn add(&mut self, x: i32, y: i32, area: i32) {
        if x >= self.pane.size().x {
            return;
        }
        let (x, y) = (x as usize, y as usize);
        let number = y / TILE * self.across + x / TILE;
        if self.places[number] == 0 {
            self.tiles.push([[0; TILE]; TILE]);
            self.touched.push(number as u32);
            self.places[number] = self.tiles.len() as u32;
        }
        let cell = &mut self.tiles[self.places[number] as usize - 1][x % TILE][y % TILE];
        *cell = cell.wrapping_add(area);
    }
}
