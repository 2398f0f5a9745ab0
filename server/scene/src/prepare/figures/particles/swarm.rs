//! Particles as sprites, for placing.

use std::ops::Range;

use glam::DVec2;

use super::flight::{Block, Flight, Nozzle, Train};
use crate::prepare::keys::Keys;
use crate::prepare::place::{Places, Source};
use crate::prepare::upright::{Axis, BLOCK};
use crate::state::Turn;

pub(super) struct Swarm<'a> {
    pub flight: &'a Flight,
    pub nozzle: &'a Nozzle,
    pub train: &'a Train,
    /// Those after the present block.
    pub places: Range<usize>,
    pub block: &'a mut Block,
    pub colors: Option<&'a [u32; 256]>,
    /// The row's frame, and the sheet's last.
    pub frames: [usize; 2],
    /// What every particle is turned and scaled by.
    pub turn: Turn,
    pub scale: DVec2,
    pub id: u32,
}

impl Swarm<'_> {
    /// Moves on to the next block, and returns how many it has.
    #[inline(always)]
    pub fn advance(&mut self) -> usize {
        let count = self.places.len().min(BLOCK);
        self.flight.fly(self.nozzle, self.train, self.places.clone(), self.block);
        self.places.start += count;
        count
    }
}

impl Source for Swarm<'_> {
    #[inline(always)]
    fn next_block(&mut self, [x, y]: &mut [Axis; 2]) -> usize {
        let count = self.advance();
        (x.at, y.at) = (self.block.x, self.block.y);
        count
    }

    #[inline(always)]
    fn look_alike(&self) -> bool {
        let &Flight { size, growth, spin, .. } = self.flight;
        self.colors.is_none() && size.x == size.y && growth == 1.0 && spin == DVec2::ZERO
    }

    #[inline(always)]
    fn share_a_frame(&self) -> bool {
        self.flight.frames == 1
    }

    #[inline(always)]
    fn frame(&self, at: usize) -> usize {
        let played = (self.block.spent[at] * f64::from(self.flight.frames)) as u32;
        (self.frames[0] + played as usize).min(self.frames[1])
    }

    #[inline(always)]
    fn tint(&self, at: usize) -> u32 {
        self.colors.map_or(u32::MAX, |colors| colors[usize::from((self.block.spent[at] * 256.0) as u8)])
    }

    #[inline(always)]
    fn is_turned(&self, at: usize) -> bool {
        self.block.angle[at] != 0.0 || self.turn != Turn::NONE
    }

    #[inline(always)]
    fn turn(&self, at: usize) -> Turn {
        self.turn.after(Turn::by(self.block.angle[at] as f32))
    }

    #[inline(always)]
    fn scale(&self, at: usize) -> DVec2 {
        self.scale * self.block.size[at]
    }

    #[inline(always)]
    fn id(&self, _: usize) -> u32 {
        self.id
    }

    /// They all have their emitter's.
    #[inline(always)]
    fn push_keys(&mut self, _: Places, _: &mut Keys) {}
}
