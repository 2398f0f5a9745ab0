//! Working out the boxes of rows.
//!
//! Meshes are done eight at a time in f32. Rows with numbers too large or too small for that are done in f64, as lamps are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use multiplane_proto::columns::Attribute::{self, Orientation, Position, Scale, Visible};

use super::anchor::Anchor;
use super::block::{Block, LANES, NOWHERE, ones, prefetch_all};
use super::placed::{Parents, Piece, Placed};
use crate::draw::{RUN, prefetch};
use crate::mesh::Mesh;
use crate::space::{Bounds, Extent, Places, Rows};
use crate::state::{NONE, Page, rest_of};

/// Where few blocks have changed, it asks for memory this many of them before it needs it.
const AHEAD: usize = 4;

/// What each row of a batch is the place of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Lamp,
    /// Its vertices and its lamps, where it has any: a box, and how far round that they reach, whatever the scale.
    Mesh([Option<(Bounds, f32)>; 2]),
}

impl Shape {
    pub fn of(mesh: &Mesh) -> Shape {
        Shape::Mesh(
            [Some((mesh.bounds, 0.0)), mesh.lamps].map(|it| it.filter(|(bounds, _)| !bounds.is_empty())),
        )
    }
}

/// Measures a stretch of a batch's rows.
pub(super) struct Gauge<'a> {
    pub shape: Shape,
    pub anchor: Anchor,
    pub places: &'a Places,
    pub rows: Rows<'a>,
    /// The slot that each hangs from, or nothing if none does.
    pub parents: &'a [u32],
    /// Where they are in their page.
    pub within: Range<usize>,
}

impl Gauge<'_> {
    /// Gives the rows that are marked their boxes. `marks` and `blocks` are those of the whole page.
    pub fn measure(&self, marks: &[u8], blocks: &mut [Block]) {
        dispatch!(Level::new(), simd => self.measure_with(simd, marks, blocks));
    }

    #[inline(always)]
    fn measure_with<S: Simd>(&self, simd: S, marks: &[u8], blocks: &mut [Block]) {
        let (Range { start, end }, visible) = (self.within.clone(), self.rows.pages[Visible as usize]);
        let pieces = match self.shape {
            Shape::Mesh(pieces) => pieces.map(|piece| piece.map(Piece::new)),
            Shape::Lamp => [None; 2],
        };
        let mut parents = Parents::new(self.rows.origin, self.anchor);
        let (mut list, mut count) = ([0; RUN / LANES], 0);
        for (at, &marked) in marks[..end.div_ceil(LANES)].iter().enumerate().skip(start / LANES) {
            list[count] = at as u16;
            count += usize::from(marked != 0);
        }
        // The processor foresees by itself the blocks that follow one another.
        let is_sparse = 2 * count * LANES < end - start;
        let mut later = list[..if is_sparse { count } else { 0 }].iter().map(|&at| usize::from(at));
        later.by_ref().take(AHEAD).for_each(|at| self.ask_for(at, blocks));
        for at in list[..count].iter().map(|&at| usize::from(at)) {
            later.next().into_iter().for_each(|at| self.ask_for(at, blocks));
            let (block, first) = (&mut blocks[at], at * LANES);
            let lanes = start.saturating_sub(first)..(end - first).min(LANES);
            let marked = marks[at] & (0xff << lanes.start) & (0xff >> (LANES - lanes.end));
            let mut shown = if visible.is_uniform() && visible.word(0) == 0 { 0 } else { marked };
            for lane in ones(if visible.is_uniform() { 0 } else { marked }) {
                shown &= !(u8::from(visible.word(first + lane - start) == 0) << lane);
            }
            let mut done = 0;
            if pieces[0].is_some() || pieces[1].is_some() {
                let position = self.wide(simd, Position, first);
                let mut placed =
                    Placed::new(simd, self.wide(simd, Orientation, first), self.wide(simd, Scale, first));
                if self.parents.is_empty() {
                    placed.stand(simd, position, &parents);
                } else {
                    for lane in ones(shown) {
                        parents.take(lane, self.parents[first + lane - start], self.places);
                    }
                    placed.hang(simd, position, &parents);
                }
                done = placed.enclose(simd, &pieces, marked, block) & shown;
            }
            for lane in ones(marked & !done) {
                let is_shown = shown >> lane & 1 == 1;
                block.set(lane, if is_shown { self.exact(first + lane - start) } else { NOWHERE });
            }
        }
    }

    #[inline(always)]
    fn ask_for(&self, at: usize, blocks: &[Block]) {
        prefetch_all(&blocks[at]);
        for column in [Orientation as usize, rest_of(Orientation), Scale as usize, rest_of(Scale)] {
            let ((words, step), row) =
                (self.rows.pages[column].words(), (at * LANES).saturating_sub(self.within.start));
            prefetch(words.as_ptr().wrapping_add(row * step));
            prefetch(words.as_ptr().wrapping_add((row + LANES - 1) * step));
        }
    }

    #[inline(always)]
    fn wide<S: Simd>(&self, simd: S, attribute: Attribute, first: usize) -> [f32x8<S>; 4] {
        let (x, y) = self.pairs(simd, &self.rows.pages[attribute as usize], first);
        let (z, w) = self.pairs(simd, &self.rows.pages[rest_of(attribute)], first);
        [x, y, z, w]
    }

    /// Lanes that are outside of the stretch repeat its nearest row.
    #[inline(always)]
    fn pairs<S: Simd>(&self, simd: S, page: &Page, first: usize) -> (f32x8<S>, f32x8<S>) {
        let (Range { start, end }, (words, step)) = (self.within.clone(), page.words());
        let floats: &[f32] = bytemuck::cast_slice(words);
        if step == 0 {
            (f32x8::splat(simd, floats[0]), f32x8::splat(simd, floats[1]))
        } else if first < start || end < first + LANES {
            let pairs: [_; LANES] =
                std::array::from_fn(|lane| page.pair((first + lane).clamp(start, end - 1) - start));
            (pairs.map(|it| it[0]).simd_into(simd), pairs.map(|it| it[1]).simd_into(simd))
        } else if step == 1 {
            let both = f32x8::from_slice(simd, &floats[first - start..][..LANES]);
            (both, both)
        } else {
            let floats = &floats[2 * (first - start)..][..2 * LANES];
            f32x8::from_slice(simd, &floats[..LANES]).deinterleave(f32x8::from_slice(simd, &floats[LANES..]))
        }
    }

    fn exact(&self, row: usize) -> Bounds {
        let parent = self.places.of(self.parents.get(row).copied().unwrap_or(NONE));
        match self.shape {
            Shape::Lamp => {
                let [position, direction] = self.rows.aim(row, parent);
                self.anchor.enclose(self.rows.shine(row).extent(position, direction))
            }
            Shape::Mesh(pieces) => {
                let transform = *parent * self.rows.transform(row);
                pieces.into_iter().flatten().fold(NOWHERE, |all, (bounds, radius)| {
                    let Extent { middle, half } = bounds.extent().under(&transform);
                    all.joined(self.anchor.enclose(Extent { middle, half: half + f64::from(radius) }))
                })
            }
        }
    }
}
