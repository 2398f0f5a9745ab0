//! From sprites and tiles to quads. Those that cannot be seen are dropped here.
//!
//! A corner is worked out on the plane first and then projected, so things that share a corner there
//! share it on screen, at any zoom.

use glam::DVec2;

use super::camera::{Projection, Turn};
use super::keys::Keys;
use super::members::{Style, premultiplied};
use super::shape;
use super::turned::Sprite;
use super::upright::{Axis, BLOCK, FLIPPED, HUGE, Mapping, STRETCHED, UNSEEN};
use crate::draw::{Blend, Paint, Quad, Run, Shape};
use crate::state::{Sheet, SheetFrame};

/// Sprites or tiles, a block at a time. `at` is a place in the present block.
pub(super) trait Source {
    /// Moves on, and writes where each one's pivot is from the origin. Returns how many there are.
    fn next_block(&mut self, xs: &mut [f64; BLOCK], ys: &mut [f64; BLOCK]) -> usize;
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
    fn push_key(&mut self, at: usize, keys: &mut Keys);
}

/// How one camera draws a piece.
pub(super) struct Placer<'a> {
    pub sheet: &'a Sheet,
    pub style: Style,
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

#[derive(Clone, Copy)]
struct Look {
    tint: [u16; 4],
    turned: bool,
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

    #[inline(always)]
    pub fn quad(&self, tint: [u16; 4], id: u32, texel: u32, stride: i32, paint: Paint) -> Quad {
        let Style { texture, blend, .. } = self.style;
        Quad {
            bounds: [0; 4],
            tint,
            texel,
            id,
            stride: stride as i16,
            texture,
            shape: 0,
            blend: blend as u8,
            paint: paint as u8,
        }
    }

    #[inline(always)]
    fn look(&self, source: &impl Source, at: usize) -> Look {
        Look {
            tint: self.style.tinted(premultiplied(source.tint(at).to_le_bytes())),
            turned: source.is_turned(at),
        }
    }

    /// The pixels to a unit of a frame, if that is so few that a smaller copy may be needed.
    #[inline(always)]
    fn shrinkage(&self, source: &impl Source, at: usize) -> Option<DVec2> {
        let pixels = || source.scale(at).abs() * self.projection.least_zoom(source.is_turned(at));
        self.sheet.linear.then(pixels).filter(|&pixels| self.sheet.shrinks(pixels))
    }

    #[inline(always)]
    fn frame(&self, source: &impl Source, at: usize) -> SheetFrame {
        match self.shrinkage(source, at) {
            Some(pixels) => self.sheet.frame_at(source.frame(at), pixels),
            None => self.sheet.frames[source.frame(at)],
        }
    }

    #[inline(always)]
    fn place_as<const ALIKE: bool>(
        &self,
        source: &mut impl Source,
        Workbench { axes: [x, y], run, keys }: &mut Workbench,
    ) {
        let &Projection { zoom, snap, upright, .. } = self.projection;
        let (size, linear) = (self.projection.size.as_ivec2(), self.sheet.linear);
        let not_a_copy = if self.shortcuts { 0 } else { STRETCHED };
        let mut count = source.next_block(&mut x.at, &mut y.at);
        if count == 0 {
            return;
        }
        let first_look = self.look(source, 0);
        let same_size = ALIKE
            && (source.share_a_frame() || self.sheet.frames_alike && self.shrinkage(source, 0).is_none());
        let mut sized = 0;

        while count > 0 {
            if upright && if ALIKE { !first_look.turned } else { (0..count).any(|at| !source.is_turned(at)) }
            {
                for at in sized..count {
                    let (frame, scale) = (self.frame(source, at), source.scale(at));
                    for end in 0..2 {
                        (x.ends[end][at], y.ends[end][at]) = (frame.corners[end] * scale).into();
                    }
                    (x.texels[at], y.texels[at]) = (frame.region.size[0] as i32, frame.region.size[1] as i32);
                    [x.unit[at], y.unit[at]] =
                        [1 << Shape::shift_for(frame.region.size[0], frame.region.size[1]); 2];
                }
                sized = if same_size { sized.max(count) } else { 0 };
                x.project(count, Mapping { zoom: zoom.x, origin: self.origin.x, size: size.x, snap, linear });
                y.project(count, Mapping { zoom: zoom.y, origin: self.origin.y, size: size.y, snap, linear });
                let classes = x.class[..count].iter().zip(&y.class).map(|(x, y)| x | y | not_a_copy);
                if classes.fold(false, |any, class| any | (class & (STRETCHED | UNSEEN) == STRETCHED)) {
                    x.stretch(count, linear);
                    y.stretch(count, linear);
                }
            }

            for at in 0..count.min(BLOCK) {
                let turned = if ALIKE { first_look.turned } else { source.is_turned(at) };
                let class = if upright && !turned { x.class[at] | y.class[at] | not_a_copy } else { HUGE };
                if class & UNSEEN != 0 {
                    continue;
                }
                let Look { tint, .. } = if ALIKE { first_look } else { self.look(source, at) };
                if tint[3] == 0 {
                    continue;
                }
                let frame = self.frame(source, at);
                let (texel, width) = (frame.region.texel, frame.region.size[0] as i32);
                let bounds = [
                    x.pixels[0][at] as u16,
                    y.pixels[0][at] as u16,
                    x.pixels[1][at] as u16,
                    y.pixels[1][at] as u16,
                ];
                let mapped = self.quad(
                    tint,
                    source.id(at),
                    texel,
                    width,
                    if linear { Paint::Linear } else { Paint::Nearest },
                );
                if class & (HUGE | STRETCHED) == 0 {
                    let solid =
                        frame.region.opaque & (tint == [u16::MAX; 4]) & (self.style.blend == Blend::Normal);
                    run.quads.push(Quad {
                        bounds,
                        texel: texel + (y.first_texel[at] * width + x.first_texel[at]) as u32,
                        stride: if y.class[at] & FLIPPED == 0 { width } else { -width } as i16,
                        blend: if solid { Quad::SOLID } else { mapped.blend },
                        paint: if x.class[at] & FLIPPED == 0 { Paint::Copy } else { Paint::MirroredCopy }
                            as u8,
                        ..mapped
                    });
                } else if class & HUGE == 0 {
                    let shape = Shape {
                        u: [x.step[at], 0, x.start[at]],
                        v: [0, y.step[at], y.start[at]],
                        last: [x.texels[at] as u16 - 1, y.texels[at] as u16 - 1],
                        shift_and_outline: x.unit[at].trailing_zeros() | frame.region.outline << 8,
                    };
                    run.add(Quad { bounds, ..mapped }, [shape]);
                } else {
                    let sprite = Sprite {
                        frame: &frame,
                        at: DVec2::new(x.at[at], y.at[at]),
                        scale: source.scale(at),
                        linear,
                    };
                    let placed =
                        sprite.project(self.projection, self.origin, || source.turn(at), self.shortcuts);
                    let Some((corners, window)) = placed else { continue };
                    if !shape::add(mapped, corners, &window, size, run) {
                        continue;
                    }
                }
                source.push_key(at, keys);
            }
            count = source.next_block(&mut x.at, &mut y.at);
        }
    }
}
