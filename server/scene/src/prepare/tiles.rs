//! A tilemap's cells, for placing.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::columns::TileAttribute;

use super::keys::{Keys, Order};
use super::place::{Places, Source};
use super::plan::PlannedRun;
use super::spans::{Sight, Span, Spans};
use super::upright::{Axis, BLOCK};
use crate::state::{CHUNK, Chunk, Scene, Sheet, Turn};

/// The depth of a floor: under everything but a parallax image.
const FLOOR: f64 = f32::MIN as f64;
const SWAPPED: u8 = 4;
const SIN_60: f64 = 0.866_025_403_784_438_6;

pub(super) struct Tiles<'a> {
    sight: &'a Sight<'a>,
    spans: &'a [Span],
    chunks: &'a [Arc<Chunk>],
    /// Its world's clock, and the scene's rate.
    ticks: f64,
    rate: f64,
    order: Order,
    /// The depth of the map's origin.
    anchor: f64,
    /// None is flipped or tinted.
    plain: bool,
    lone: bool,
    has_floor: bool,
    /// For each cell of the present block that holds a tile: the y of its top, and its attributes.
    tops: [f64; BLOCK],
    heights: [f32; BLOCK],
    frames: [u32; BLOCK],
    tints: [u32; BLOCK],
    flips: [u8; BLOCK],
}

impl<'a> Tiles<'a> {
    pub fn new(
        sight: &'a Sight,
        spans: &'a Spans,
        range: Range<usize>,
        scene: &Scene,
        run: &PlannedRun,
        anchor: f64,
    ) -> Tiles<'a> {
        let (clock, chunks, spans) = (&scene.settings.clock, &spans.chunks, &spans.all[range]);
        let varies = |chunk: &Chunk| chunk.has(TileAttribute::Flip) || chunk.has(TileAttribute::Tint);
        Tiles {
            sight,
            spans,
            chunks,
            ticks: clock.since(scene.world_start(run.world)),
            rate: clock.rate,
            order: run.sorting.order,
            anchor,
            plain: !spans.iter().any(|span| varies(&chunks[span.chunk as usize])),
            lone: run.lone,
            has_floor: run.has_floor,
            tops: [0.0; BLOCK],
            heights: [0.0; BLOCK],
            frames: [0; BLOCK],
            tints: [u32::MAX; BLOCK],
            flips: [0; BLOCK],
        }
    }

    /// Reads as many whole spans as fit in a block, and returns how many tiles they have.
    #[inline(always)]
    fn read(&mut self, lefts: &mut [f64; BLOCK]) -> usize {
        let grid = &self.sight.grid;
        let (step, mut count) = (grid.lines.step(), 0);
        let (stride, along) = ((step.y * CHUNK + step.x) as isize, grid.step(step));
        while let Some(span) = self.spans.first().filter(|span| count + span.cells as usize <= BLOCK) {
            self.spans = &self.spans[1..];
            let chunk = &self.chunks[span.chunk as usize];
            let (tiles, heights) = (chunk.values(TileAttribute::Tile), chunk.values(TileAttribute::Z));
            let (mut cell, start, mut steps) = (Chunk::place_of(span.first), grid.top_left(span.first), 0.0);
            for _ in 0..span.cells {
                // An empty cell is written too, and then overwritten, since which are empty cannot be predicted.
                let (at, frame) = (count % BLOCK, tiles.get(cell));
                (lefts[at], self.tops[at]) = (start + along * steps).into();
                (self.frames[at], self.heights[at]) = (frame, f32::from_bits(heights.get(cell)));
                if !self.plain {
                    self.tints[at] = chunk.values(TileAttribute::Tint).get(cell);
                    self.flips[at] = chunk.values(TileAttribute::Flip).get(cell) as u8;
                }
                (cell, steps, count) =
                    (cell.wrapping_add_signed(stride), steps + 1.0, count + usize::from(frame != u32::MAX));
            }
        }
        count.min(BLOCK)
    }

    /// Swapping x and y is a mirror and then a quarter turn.
    #[inline(always)]
    fn swaps(&self, flip: u8) -> bool {
        flip & SWAPPED != 0 && !self.sight.grid.is_hexagonal()
    }

    /// Where the pivot of a flipped tile is from where it would be. It is flipped about its middle, and
    /// if that swaps its sides, keeps its bottom left corner.
    #[inline(always)]
    fn flipped_pivot(&self, at: usize, sheet: &Sheet) -> DVec2 {
        let [from, to] = sheet.details[self.frame(at)].whole;
        let (middle, size) = ((from + to) / 2.0, to - from);
        let moved = if self.swaps(self.flips[at]) { (size.y - size.x) / 2.0 } else { 0.0 };
        middle + moved - self.turn(at).of(middle * self.scale(at))
    }
}

impl Source for Tiles<'_> {
    #[inline(always)]
    fn next_block(&mut self, [Axis { at: xs, .. }, Axis { at: ys, .. }]: &mut [Axis; 2]) -> usize {
        let (&Sight { sheet, ref grid, lift, .. }, count) = (self.sight, self.read(xs));
        let shared = sheet.tile_pivot.unwrap_or_default();
        for at in 0..count {
            xs[at] += shared.x;
            ys[at] = self.tops[at] + (grid.cell.y - f64::from(self.heights[at]) * lift) + shared.y;
        }
        for at in (0..count).take_while(|_| sheet.tile_pivot.is_none()) {
            if let Some(clip) = sheet.details[self.frames[at] as usize].clip {
                self.frames[at] = sheet.clips[clip as usize].frame(self.ticks, self.rate);
            }
            (xs[at], ys[at]) =
                (DVec2::new(xs[at], ys[at]) + sheet.details[self.frames[at] as usize].tile_pivot).into();
        }
        for at in (0..count).take_while(|_| !self.plain).filter(|&at| self.flips[at] != 0) {
            (xs[at], ys[at]) = (DVec2::new(xs[at], ys[at]) + self.flipped_pivot(at, sheet)).into();
        }
        count
    }

    #[inline(always)]
    fn look_alike(&self) -> bool {
        self.plain
    }

    #[inline(always)]
    fn share_a_frame(&self) -> bool {
        false
    }

    #[inline(always)]
    fn frame(&self, at: usize) -> usize {
        self.frames[at] as usize
    }

    #[inline(always)]
    fn tint(&self, at: usize) -> u32 {
        self.tints[at]
    }

    #[inline(always)]
    fn is_turned(&self, at: usize) -> bool {
        self.flips[at] & if self.sight.grid.is_hexagonal() { 12 } else { SWAPPED } != 0
    }

    #[inline(always)]
    fn turn(&self, at: usize) -> Turn {
        let sixths = [DVec2::X, DVec2::new(0.5, SIN_60), DVec2::new(-0.5, SIN_60), DVec2::NEG_X];
        match self.flips[at] {
            flip if self.sight.grid.is_hexagonal() => Turn::towards(sixths[usize::from(flip >> 2) % 4]),
            flip if self.swaps(flip) => Turn::towards(DVec2::Y),
            _ => Turn::NONE,
        }
    }

    #[inline(always)]
    fn scale(&self, at: usize) -> DVec2 {
        let flip = self.flips[at];
        let [x, y] = [flip & 1, flip & 2].map(|bit| if bit == 0 { 1.0 } else { -1.0 });
        if self.swaps(flip) { DVec2::new(y, -x) } else { DVec2::new(x, y) }
    }

    #[inline(always)]
    fn id(&self, _: usize) -> u32 {
        self.sight.tilemap.tile_id
    }

    #[inline(always)]
    fn push_keys(&mut self, kept: Places, keys: &mut Keys) {
        let &Sight { tilemap, sheet, ref grid, lift, .. } = self.sight;
        let ground = grid.cell.y + tilemap.place.shift.y / tilemap.scale;
        let depth = |at: usize| {
            let height = || sheet.details[self.frame(at)].tile_height + f64::from(self.heights[at]) * lift;
            if self.has_floor && height() <= ground {
                FLOOR
            } else {
                self.anchor + self.tops[at] * tilemap.scale
            }
        };
        let lift = (lift * tilemap.scale) as f32;
        match self.order {
            Order::Declared | Order::Tree => {}
            Order::Distance => kept.for_each(|_| keys.push(FLOOR as f32)),
            Order::Key | Order::Y => kept.for_each(|_| keys.push(0.0)),
            Order::Depth { .. } if self.lone => kept.for_each(|at| keys.push(depth(at) as f32)),
            Order::Depth { by_z } => kept
                .for_each(|at| keys.push_tile(depth(at), if by_z { self.heights[at] * lift } else { 0.0 })),
        }
    }
}
