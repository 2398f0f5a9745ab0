//! A batch's rows, for placing.

use std::ops::Range;

use glam::DVec2;
use multiplane_proto::columns::Attribute::{self, *};

use super::keys::Keys;
use super::place::{Places, Source};
use super::stance::Stance;
use super::upright::{Axis, BLOCK};
use super::walls::Lookout;
use crate::state::{Clock, Ground, Page, Sheet, Turn};

pub(super) struct Sprites<'a, 'b> {
    pub stance: Stance<'a>,
    /// Those after the present block, which starts at `first`.
    pub rows: Range<usize>,
    pub first: usize,
    pub sheet: &'a Sheet,
    pub clock: &'a Clock,
    /// When their world was last reset, if it has been.
    pub world_start: Option<u64>,
    pub lookout: Option<&'a mut Lookout<'b>>,
}

impl Sprites<'_, '_> {
    /// Moves on to the next block, and returns its length.
    #[inline(always)]
    pub fn advance(&mut self) -> usize {
        let count = self.rows.len().min(BLOCK);
        (self.first, self.rows.start) = (self.rows.start, self.rows.start + count);
        count
    }

    #[inline(always)]
    fn page(&self, attribute: Attribute) -> &Page<'_> {
        &self.stance.pages[attribute as usize]
    }

    #[inline(always)]
    fn word(&self, attribute: Attribute, at: usize) -> u32 {
        self.page(attribute).word(self.first + at)
    }

    #[inline(always)]
    fn float(&self, attribute: Attribute, at: usize) -> f32 {
        self.page(attribute).float(self.first + at)
    }
}

impl Source for Sprites<'_, '_> {
    #[inline(always)]
    fn next_block(&mut self, [Axis { at: xs, .. }, Axis { at: ys, .. }]: &mut [Axis; 2]) -> usize {
        let count = self.advance();
        if count == 0 {
            return 0;
        }
        let (xs, ys, ground) = (&mut xs[..count], &mut ys[..count], self.stance.ground);
        self.page(Xy).widen_pairs(self.first, xs, ys);
        if ground != Ground::FLAT {
            xs.iter_mut().zip(&mut *ys).for_each(|(x, y)| (*x, *y) = ground.plane(DVec2::new(*x, *y)).into());
        }
        if !self.page(Z).is_uniform() || self.float(Z, 0) != 0.0 {
            ys.iter_mut().enumerate().for_each(|(at, y)| *y -= f64::from(self.float(Z, at)) * ground.lift);
        }
        count
    }

    #[inline(always)]
    fn look_alike(&self) -> bool {
        [Rotation, Scale, Flip, Tint, Visible].iter().all(|&attribute| self.page(attribute).is_uniform())
    }

    #[inline(always)]
    fn share_a_frame(&self) -> bool {
        [Frame, Clip, Start].iter().all(|&attribute| self.page(attribute).is_uniform())
    }

    #[inline(always)]
    fn frame(&self, at: usize) -> usize {
        let clip = if self.sheet.clips.is_empty() {
            None
        } else {
            self.sheet.clips.get(self.word(Clip, at) as usize)
        };
        let Some(clip) = clip else { return self.word(Frame, at) as usize };
        let ticks = self.clock.since(self.page(Start).wide(self.first + at));
        clip.frame(
            self.world_start.map_or(ticks, |start| ticks.min(self.clock.since(start))),
            self.clock.rate,
        ) as usize
    }

    #[inline(always)]
    fn tint(&self, at: usize) -> u32 {
        self.word(Tint, at) * self.word(Visible, at)
    }

    #[inline(always)]
    fn is_turned(&self, at: usize) -> bool {
        self.float(Rotation, at) != 0.0
    }

    #[inline(always)]
    fn turn(&self, at: usize) -> Turn {
        Turn::by(self.float(Rotation, at))
    }

    #[inline(always)]
    fn scale(&self, at: usize) -> DVec2 {
        let ([x, y], flip) = (self.page(Scale).pair(self.first + at), self.word(Flip, at));
        DVec2::new(
            f32::from_bits(x.to_bits() ^ flip << 31).into(),
            f32::from_bits(y.to_bits() ^ flip >> 1 << 31).into(),
        )
    }

    #[inline(always)]
    fn id(&self, at: usize) -> u32 {
        self.word(Id, at)
    }

    #[inline(always)]
    fn push_keys(&mut self, kept: Places, keys: &mut Keys) {
        self.stance.push_keys(self.first, kept, self.lookout.as_deref_mut(), keys);
    }
}
