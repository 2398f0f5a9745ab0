//! Sprites that hang from nodes, for placing.

use glam::DVec2;

use super::keys::Keys;
use super::place::{Places, Source};
use super::sprites::Sprites;
use super::stance::Hanging;
use super::upright::{Axis, BLOCK};
use crate::state::Turn;

pub(super) struct Hung<'a, 'b> {
    sprites: Sprites<'a, 'b>,
    hanging: Hanging<'a>,
    /// No parent changes anything but their places.
    plain: bool,
    /// If not, for each of the present block: its turn with axes one unit long, and its scale.
    turns: [Turn; BLOCK],
    scales: [DVec2; BLOCK],
}

impl<'a, 'b> Hung<'a, 'b> {
    #[inline(always)]
    pub fn new(sprites: Sprites<'a, 'b>, hanging: Hanging<'a>) -> Self {
        let plain = hanging.transforms.plain;
        Hung { sprites, hanging, plain, turns: [Turn::NONE; BLOCK], scales: [DVec2::ONE; BLOCK] }
    }
}

impl Source for Hung<'_, '_> {
    #[inline(always)]
    fn next_block(&mut self, [Axis { at: xs, .. }, Axis { at: ys, .. }]: &mut [Axis; 2]) -> usize {
        let count = self.sprites.advance();
        for at in 0..count {
            let (foot, lift) = self.sprites.stance.place(self.sprites.first + at);
            (xs[at], ys[at]) = (foot.x, foot.y - lift);
        }
        for at in (0..count).take_while(|_| !self.plain) {
            let whole = self.hanging.parent(self.sprites.first + at).turn.after(self.sprites.turn(at));
            let scale = whole.as_scale().unwrap_or_else(|| whole.lengths());
            self.turns[at] =
                if whole.as_scale().is_some() { Turn::NONE } else { whole.scaled(scale.recip()) };
            self.scales[at] = scale * self.sprites.scale(at);
        }
        count
    }

    #[inline(always)]
    fn look_alike(&self) -> bool {
        self.plain && self.sprites.look_alike()
    }

    #[inline(always)]
    fn share_a_frame(&self) -> bool {
        self.sprites.share_a_frame()
    }

    #[inline(always)]
    fn frame(&self, at: usize) -> usize {
        self.sprites.frame(at)
    }

    #[inline(always)]
    fn tint(&self, at: usize) -> u32 {
        let own = self.sprites.tint(at);
        if self.plain { own } else { self.hanging.parent(self.sprites.first + at).tinted(own) }
    }

    #[inline(always)]
    fn is_turned(&self, at: usize) -> bool {
        if self.plain { self.sprites.is_turned(at) } else { self.turns[at] != Turn::NONE }
    }

    #[inline(always)]
    fn turn(&self, at: usize) -> Turn {
        if self.plain { self.sprites.turn(at) } else { self.turns[at] }
    }

    #[inline(always)]
    fn scale(&self, at: usize) -> DVec2 {
        if self.plain { self.sprites.scale(at) } else { self.scales[at] }
    }

    #[inline(always)]
    fn id(&self, at: usize) -> u32 {
        self.sprites.stance.id(self.sprites.first + at)
    }

    #[inline(always)]
    fn push_keys(&mut self, kept: Places, keys: &mut Keys) {
        self.sprites.push_keys(kept, keys);
    }
}
