//! Rectangles of pixels, and the outlines that cut quads.

use glam::{DVec2, IVec2};

use super::shape::{first_pixel, snap};
use crate::draw::{BIN, Quad};
use crate::state::Turn;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Pane {
    pub low: IVec2,
    pub high: IVec2,
}

/// A parallelogram on screen.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub corner: DVec2,
    pub sides: Turn,
}

impl Pane {
    /// It leaves any other as it is when they are joined.
    pub const NOTHING: Pane = Pane { low: IVec2::splat(1 << 24), high: IVec2::splat(-1 << 24) };

    pub fn of_size(size: IVec2) -> Pane {
        Pane { low: IVec2::ZERO, high: size }
    }

    #[inline(always)]
    pub fn of(quad: &Quad) -> Pane {
        let [left, top, right, bottom] = quad.bounds.map(i32::from);
        Pane { low: IVec2::new(left, top), high: IVec2::new(right, bottom) }
    }

    #[inline(always)]
    pub fn bounds(self) -> [u16; 4] {
        [self.low.x, self.low.y, self.high.x, self.high.y].map(|side| side as u16)
    }

    pub fn size(self) -> IVec2 {
        self.high - self.low
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.low.cmpge(self.high).any()
    }

    #[inline(always)]
    pub fn within(self, other: Pane) -> Pane {
        Pane { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline(always)]
    pub fn joined(self, other: Pane) -> Pane {
        Pane { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline(always)]
    pub fn moved(self, by: IVec2) -> Pane {
        Pane { low: self.low + by, high: self.high + by }
    }

    pub fn grown(self, by: IVec2) -> Pane {
        Pane { low: self.low - by, high: self.high + by }
    }

    /// In a picture of `size` that is mirrored along some axes.
    pub fn mirrored(self, flip: glam::BVec2, size: IVec2) -> Pane {
        Pane {
            low: IVec2::select(flip, size - self.high, self.low),
            high: IVec2::select(flip, size - self.low, self.high),
        }
    }

    /// Bins across and down, if it is cut into them from its top left.
    #[inline(always)]
    pub fn bins(self) -> [u32; 2] {
        self.size().max(IVec2::ZERO).to_array().map(|side| (side as u32).div_ceil(BIN as u32))
    }

    pub fn bin_count(self) -> usize {
        self.bins().iter().product::<u32>() as usize
    }

    /// Each of its bins that a part of it touches, and what of that part is there.
    #[inline(always)]
    pub fn cut(self, part: Pane) -> impl Iterator<Item = (usize, Pane)> {
        let (side, across) = (BIN as i32, self.bins()[0] as i32);
        let (first, last) = ((part.low - self.low) / side, (part.high - 1 - self.low) / side);
        (first.y..last.y + 1).flat_map(move |y| {
            (first.x..last.x + 1).map(move |x| {
                let low = self.low + IVec2::new(x, y) * side;
                ((y * across + x) as usize, part.within(Pane { low, high: low + side }))
            })
        })
    }
}

impl Outline {
    pub fn is_upright(&self) -> bool {
        self.sides.as_scale().is_some() || (self.sides.x.x, self.sides.y.y) == (0.0, 0.0)
    }

    /// The pixels whose centres are in the box round it.
    pub fn pane(&self) -> Pane {
        if !(self.corner.is_finite() && self.sides.is_finite()) {
            return Pane::NOTHING;
        }
        let Turn { x, y } = self.sides;
        let pixel =
            |at: DVec2| IVec2::from(at.to_array().map(|side| first_pixel(snap(side.clamp(-1e6, 1e6)))));
        let [low, high] =
            [DVec2::min, DVec2::max].map(|end| self.corner + end(x, DVec2::ZERO) + end(y, DVec2::ZERO));
        Pane { low: pixel(low), high: pixel(high) }
    }
}
