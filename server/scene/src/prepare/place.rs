//! From sprites and tiles to quads. Those that cannot be seen are dropped here.
//!
//! A corner is worked out on the plane first and then projected, so things that share a corner there
//! share it on screen, at any zoom.

use std::num::NonZero;

use glam::DVec2;

use super::camera::Projection;
use super::keys::Keys;
use super::members::{Look, premultiplied};
use super::turned::Sprite;
use super::upright::{Axis, BLOCK, HUGE, Mapping, STRETCHED, UNSEEN, copy, map, stretched};
use crate::draw::{Paint, Quad, Region, Run, Shape};
use crate::state::{Sheet, SheetFrame, Turn};

/// Sprites or tiles, a block at a time. `at` is a place in the present block.
pub(super) trait Source {
    /// Moves on, and writes where each one's pivot is from the origin. Returns how many there are.
    fn next_block(&mut self, axes: &mut [Axis; 2]) -> usize;
    /// Whether all have the same tint, turn and scale.
    fn look_alike(&self) -> bool;
    fn share_a_frame(&self) -> bool;
    fn frame(&self, at: usize) -> usize;
    /// Straight-alpha RGBA, with no alpha if it is hidden.
    fn tint(&self, at: usize) -> u32;
    fn is_turned(&self, at: usize) -> bool;
    fn turn(&self, at: usize) -> Turn;
    /// With the flips in its signs.
    fn scale(&self, at: usize) -> DVec2;
    fn id(&self, at: usize) -> u32;
    fn push_keys(&mut self, kept: Places, keys: &mut Keys);
}

/// Some places in a block, a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Places(pub u64);

impl Places {
    /// As many as `count`, or as a block has.
    #[inline(always)]
    pub fn first(count: usize) -> Places {
        Places(u64::MAX >> (BLOCK - count.min(BLOCK)))
    }
}

impl Iterator for Places {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let at = NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(at as usize % BLOCK)
    }
}

/// How one camera draws a piece.
pub(super) struct Placer<'a> {
    pub sheet: &'a Sheet,
    pub look: Look,
    pub projection: &'a Projection,
    /// On screen.
    pub origin: DVec2,
    pub shortcuts: bool,
}

/// What a piece's quads go into, and the scratch for making them.
pub(super) struct Workbench<'a> {
    pub axes: &'a mut [Axis; 2],
    pub run: &'a mut Run,
    pub keys: &'a mut Keys,
}

impl Placer<'_> {
    #[inline(always)]
    pub fn place(&self, source: &mut impl Source, bench: &mut Workbench) {
        // Most sprites and tiles look alike, and the loops are much shorter for it.
        if self.shortcuts && source.look_alike() {
            self.place_as::<true>(source, bench)
        } else {
            self.place_as::<false>(source, bench)
        }
    }

    /// A quad with no bounds, texels or id yet.
    #[inline(always)]
    pub fn blank(&self, tint: [u16; 4]) -> Quad {
        let paint = if self.sheet.linear { Paint::Linear } else { Paint::Nearest } as u8;
        Quad { paint, ..self.look.blank(tint) }
    }

    #[inline(always)]
    fn tint(&self, source: &impl Source, at: usize) -> [u16; 4] {
        self.look.tinted(premultiplied(source.tint(at).to_le_bytes()))
    }

    /// The pixels to a unit of a frame, if that is so few that a smaller copy may be needed.
    #[inline(always)]
    fn shrinkage(&self, source: &impl Source, at: usize) -> Option<DVec2> {
        if !self.sheet.linear {
            return None;
        }
        let pixels = source.scale(at).abs() * self.projection.least_zoom(source.is_turned(at));
        self.sheet.shrinks(pixels).then_some(pixels)
    }

    #[inline(always)]
    fn frame(&self, source: &impl Source, at: usize) -> SheetFrame {
        match self.shrinkage(source, at) {
            Some(pixels) => self.sheet.frame_at(source.frame(at), pixels),
            None => self.sheet.frames[source.frame(at)],
        }
    }

    /// That of `frame`, without copying the rest.
    #[inline(always)]
    fn region(&self, source: &impl Source, at: usize) -> &Region {
        let frame = source.frame(at);
        let mip = match self.shrinkage(source, at) {
            Some(pixels) => self.sheet.mips(frame, pixels).last(),
            None => None,
        };
        mip.map_or(&self.sheet.frames[frame].region, |mip| &mip.region)
    }

    #[inline(always)]
    fn place_as<const ALIKE: bool>(
        &self,
        source: &mut impl Source,
        Workbench { axes, run, keys }: &mut Workbench,
    ) {
        let mut count = source.next_block(axes);
        if count == 0 {
            return;
        }
        let (first_tint, first_turned) = (self.tint(source, 0), source.is_turned(0));
        let may_shrink = self.shrinkage(source, 0).is_some();
        let same_size = ALIKE && (source.share_a_frame() || self.sheet.frames_alike && !may_shrink);
        if same_size {
            self.measure(source, 1, axes);
            for axis in &mut **axes {
                axis.size_all_as_first();
            }
        }
        while count > 0 && !(ALIKE && first_tint[3] == 0) {
            let all = Places::first(count);
            let mut turned = if !self.projection.upright || ALIKE && first_turned { all.0 } else { 0 };
            for at in 0..if ALIKE { 0 } else { count } {
                turned |= u64::from(source.is_turned(at)) << at;
            }
            let (mut kept, mut classes) = (turned, if turned == 0 { 0 } else { HUGE });
            if turned != all.0 {
                if !same_size {
                    self.measure(source, count, axes);
                }
                let (seen, any) = self.project(count, axes);
                (kept, classes) = (kept | seen & all.0, classes | any);
            }

            let (frames, blank) = (&self.sheet.frames[..], self.blank(first_tint));
            let parts = {
                #[inline(always)]
                |at| (Quad { id: source.id(at), ..blank }, &frames[source.frame(at)].region)
            };
            if ALIKE && !may_shrink && classes & (HUGE | STRETCHED) == 0 {
                for at in Places(kept) {
                    let (blank, region) = parts(at);
                    run.add_copy(copy(blank, region, at, axes));
                }
            } else if ALIKE && !may_shrink && classes & HUGE == 0 {
                for at in Places(kept) {
                    let (blank, region) = parts(at);
                    run.add(stretched(blank, region, at, axes), [map(region, at, axes)]);
                }
            } else {
                for at in Places(kept) {
                    let tint = if ALIKE { first_tint } else { self.tint(source, at) };
                    let class =
                        if turned >> at & 1 == 0 { axes[0].class[at] | axes[1].class[at] } else { HUGE };
                    if tint[3] == 0 {
                        kept &= !(1 << at);
                    } else if class & HUGE != 0 {
                        kept &= !(u64::from(!self.add_turned(source, tint, at, axes, run)) << at);
                    } else {
                        let (region, blank) =
                            (self.region(source, at), Quad { id: source.id(at), ..self.blank(tint) });
                        if class & STRETCHED != 0 || !self.shortcuts {
                            run.add(stretched(blank, region, at, axes), [map(region, at, axes)]);
                        } else {
                            run.add_copy(copy(blank, region, at, axes));
                        }
                    }
                }
            }
            source.push_keys(Places(kept), keys);
            count = source.next_block(axes);
        }
    }

    /// Tells the axes the size of the first `count` of the block.
    #[inline(always)]
    fn measure(&self, source: &impl Source, count: usize, [x, y]: &mut [Axis; 2]) {
        for at in 0..count {
            let (SheetFrame { region: Region { size, .. }, corners }, scale) =
                (self.frame(source, at), source.scale(at));
            for (end, corner) in corners.into_iter().enumerate() {
                (x.ends[end][at], y.ends[end][at]) = (corner * scale).into();
            }
            (x.texels[at], y.texels[at]) = (size[0] as i32, size[1] as i32);
            [x.unit[at], y.unit[at]] = [1 << Shape::shift_for(size[0], size[1]); 2];
        }
    }

    /// Works out where the block would be if none of it were turned. Returns the places that are in view,
    /// and their classes together.
    #[inline(always)]
    fn project(&self, count: usize, [x, y]: &mut [Axis; 2]) -> (u64, i32) {
        let (&Projection { zoom, snap, size, pixel, .. }, linear) = (self.projection, self.sheet.linear);
        x.project(
            count,
            Mapping {
                zoom: zoom.x,
                origin: self.origin.x,
                size: size.x as i32,
                grid: snap.then_some(pixel.x),
                linear,
            },
        );
        y.project(
            count,
            Mapping {
                zoom: zoom.y,
                origin: self.origin.y,
                size: size.y as i32,
                grid: snap.then_some(pixel.y),
                linear,
            },
        );
        let (mut seen, mut classes) = (0, if self.shortcuts { 0 } else { STRETCHED });
        for (at, class) in x.class[..count].iter().zip(&y.class).map(|(x, y)| x | y).enumerate() {
            seen |= u64::from(class & UNSEEN == 0) << at;
            classes |= if class & UNSEEN == 0 { class } else { 0 };
        }
        if classes & STRETCHED != 0 {
            x.stretch(count, linear);
            y.stretch(count, linear);
        }
        (seen, classes)
    }

    /// For one that is turned or huge. Returns whether it is in view.
    #[inline(always)]
    fn add_turned(
        &self,
        source: &impl Source,
        tint: [u16; 4],
        at: usize,
        [x, y]: &[Axis; 2],
        run: &mut Run,
    ) -> bool {
        let shrunk;
        let frame = match self.shrinkage(source, at) {
            None => &self.sheet.frames[source.frame(at)],
            Some(_) => {
                shrunk = self.frame(source, at);
                &shrunk
            }
        };
        let sprite = Sprite {
            frame,
            at: DVec2::new(x.at[at], y.at[at]),
            scale: source.scale(at),
            linear: self.sheet.linear,
        };
        let quad = Quad { id: source.id(at), ..self.blank(tint) };
        let turn = {
            #[inline(always)]
            || source.turn(at)
        };
        sprite.add(quad, self.projection, self.origin, turn, self.shortcuts, run)
    }
}
