//! A tilemap's cells, for placing.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::columns::TileAttribute;

use super::camera::Turn;
use super::keys::{Keys, Order};
use super::place::Source;
use super::plan::PlannedRun;
use super::spans::{Sight, Span, Spans};
use super::upright::BLOCK;
use crate::state::{CHUNK, Chunk, ChunkKey, Scene, Sheet};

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
    /// The cells of the present block that hold a tile.
    block: [Tile; BLOCK],
}

#[derive(Clone, Copy, Default)]
struct Tile {
    /// The y of the top of its cell.
    top: f64,
    z: f32,
    frame: u32,
    tint: u32,
    flip: u8,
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
        let clock = &scene.settings.clock;
        let (ticks, block) = (clock.since(scene.world_start(run.world)), [Tile::default(); BLOCK]);
        Tiles {
            sight,
            spans: &spans.all[range],
            chunks: &spans.chunks,
            ticks,
            rate: clock.rate,
            order: run.order,
            anchor,
            block,
        }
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
        let [from, to] = sheet.frames[self.frame(at)].corners;
        let (middle, size) = ((from + to) / 2.0, to - from);
        let moved = if self.swaps(self.block[at].flip) { (size.y - size.x) / 2.0 } else { 0.0 };
        middle + moved - self.turn(at).of(middle * self.scale(at))
    }
}

impl Source for Tiles<'_> {
    #[inline(always)]
    fn next_block(&mut self, xs: &mut [f64; BLOCK], ys: &mut [f64; BLOCK]) -> usize {
        let &Sight { sheet, ref grid, lift, .. } = self.sight;
        let (step, mut count) = (grid.lines.step(), 0);
        let (stride, along) = ((step.y * CHUNK + step.x) as isize, grid.step(step));
        while let Some(span) = self.spans.first().filter(|span| count + span.cells as usize <= BLOCK) {
            self.spans = &self.spans[1..];
            let chunk = &self.chunks[span.chunk as usize];
            let (tiles, flips) = (chunk.values(TileAttribute::Tile), chunk.values(TileAttribute::Flip));
            let (heights, tints) = (chunk.values(TileAttribute::Z), chunk.values(TileAttribute::Tint));
            let (first, start) = (ChunkKey::first(0, 0).with_cell(span.first).1, grid.top_left(span.first));
            for steps in 0..span.cells {
                let cell = first.wrapping_add_signed(stride * steps as isize);
                let mut frame = tiles.get(cell);
                let Some(mut details) = sheet.details.get(frame as usize) else { continue };
                if let Some(clip) = details.clip {
                    frame = sheet.clips[clip as usize].frame(self.ticks, self.rate);
                    details = &sheet.details[frame as usize];
                }
                let (top_left, z) = (start + along * f64::from(steps), f32::from_bits(heights.get(cell)));
                let (at, flip) = (count % BLOCK, flips.get(cell) as u8);
                self.block[at] = Tile { top: top_left.y, z, frame, tint: tints.get(cell), flip };
                let mut pivot =
                    top_left + DVec2::new(0.0, grid.cell.y - f64::from(z) * lift) + details.tile_pivot;
                if flip != 0 {
                    pivot += self.flipped_pivot(at, sheet);
                }
                (xs[at], ys[at]) = pivot.into();
                count += 1;
            }
        }
        count
    }

    #[inline(always)]
    fn look_alike(&self) -> bool {
        let varies = |chunk: &Chunk| chunk.has(TileAttribute::Flip) || chunk.has(TileAttribute::Tint);
        !self.spans.iter().any(|span| varies(&self.chunks[span.chunk as usize]))
    }

    #[inline(always)]
    fn share_a_frame(&self) -> bool {
        false
    }

    #[inline(always)]
    fn frame(&self, at: usize) -> usize {
        self.block[at].frame as usize
    }

    #[inline(always)]
    fn tint(&self, at: usize) -> u32 {
        self.block[at].tint
    }

    #[inline(always)]
    fn is_turned(&self, at: usize) -> bool {
        self.block[at].flip & if self.sight.grid.is_hexagonal() { 12 } else { SWAPPED } != 0
    }

    #[inline(always)]
    fn turn(&self, at: usize) -> Turn {
        let sixths = [DVec2::X, DVec2::new(0.5, SIN_60), DVec2::new(-0.5, SIN_60), DVec2::NEG_X];
        match self.block[at].flip {
            flip if self.sight.grid.is_hexagonal() => Turn(sixths[usize::from(flip >> 2) % 4]),
            flip if self.swaps(flip) => Turn(DVec2::Y),
            _ => Turn::NONE,
        }
    }

    #[inline(always)]
    fn scale(&self, at: usize) -> DVec2 {
        let flip = self.block[at].flip;
        let [x, y] = [flip & 1, flip & 2].map(|bit| if bit == 0 { 1.0 } else { -1.0 });
        if self.swaps(flip) { DVec2::new(y, -x) } else { DVec2::new(x, y) }
    }

    #[inline(always)]
    fn id(&self, _: usize) -> u32 {
        self.sight.tilemap.tile_id
    }

    #[inline(always)]
    fn push_key(&mut self, at: usize, keys: &mut Keys) {
        let Tile { top, z, .. } = self.block[at];
        match self.order {
            Order::Declared => {}
            Order::Key | Order::Y => keys.push(0.0),
            Order::Depth { by_z } => {
                keys.push_tile(self.anchor + top * self.sight.tilemap.scale, if by_z { z } else { 0.0 })
            }
        }
    }
}
