//! From rows to quads. Rows that cannot be seen are dropped here.
//!
//! A corner is worked out in the world first and then projected, so sprites that share a corner in
//! the world share it on screen, at any zoom.

use glam::{DVec2, IVec2};
use multiplane_proto as proto;
use multiplane_proto::columns::Attribute;

use super::bins::Keys;
use super::camera::{Projection, Turn};
use super::huge::{self, LONGEST_SIDE};
use super::plan::{Order, Plan, PlannedRun};
use super::shape::{self, PIXEL, Window, first_pixel, snap};
use crate::draw::{Blend, Paint, Quad, Run};
use crate::state::{Batch, Page, Scene, Sheet, SheetFrame, Stage};

pub(super) fn place_run(
    stage: &Stage,
    scene: &Scene,
    plan: &Plan,
    planned: &PlannedRun,
    shortcuts: bool,
    run: &mut Run,
    keys: &mut Keys,
) {
    run.quads.clear();
    run.shapes.clear();
    run.quads.reserve(planned.rows);
    keys.clear(planned);
    let projection = &plan.passes[planned.pass].projection;
    for piece in &plan.pieces[planned.pieces.clone()] {
        let Some(batch) = scene.batches.get(piece.batch) else { continue };
        let Some(sheet) = stage.sheets.get(batch.sheet) else { continue };
        let placer = Placer {
            projection,
            origin: projection.point(batch.origin),
            size: projection.size.as_ivec2(),
            linear: sheet.linear,
            shortcuts,
        };
        let pages = Attribute::ALL.map(|attribute| batch.column(attribute).page(piece.rows.start));
        let rows = Rows { batch, sheet, pages, count: piece.rows.len(), texture: piece.texture };
        // Most batches leave these alone, and the loop is much shorter without them.
        let plain =
            [Attribute::Rotation, Attribute::Scale, Attribute::Flip, Attribute::Tint, Attribute::Visible];
        if shortcuts && plain.iter().all(|&attribute| pages[attribute as usize].is_uniform()) {
            rows.place::<true>(&placer, planned.order, run, keys);
        } else {
            rows.place::<false>(&placer, planned.order, run, keys);
        }
    }
}

struct Rows<'a> {
    batch: &'a Batch,
    sheet: &'a Sheet,
    pages: [Page<'a>; Attribute::ALL.len()],
    count: usize,
    texture: u16,
}

/// The attributes of a row that decide how it looks, apart from its frame.
#[derive(Clone, Copy)]
struct Look {
    shown: bool,
    rotation: f32,
    /// With the flips in its signs.
    scale: DVec2,
    tint: [u16; 4],
}

impl Rows<'_> {
    #[inline(always)]
    fn look(&self, row: usize) -> Look {
        let [_, _, rotation, scale, flip, tint, visible, ..] = &self.pages;
        let [r, g, b, a] = tint.word(row).to_le_bytes().map(u32::from);
        let sign = |bit: u32| f64::from_bits(1f64.to_bits() | u64::from(flip.word(row) >> bit & 1) << 63);
        Look {
            shown: visible.word(row) != 0 && a != 0,
            rotation: rotation.float(row),
            scale: DVec2::from(scale.pair(row).map(f64::from)) * DVec2::new(sign(0), sign(1)),
            tint: [r, g, b, 255].map(|channel| ((channel * a * 257 + 127) / 255) as u16),
        }
    }

    #[inline(never)]
    fn place<const SAME_LOOK: bool>(&self, placer: &Placer, order: Order, run: &mut Run, keys: &mut Keys) {
        let [xy, frame, .., id, key] = self.pages;
        let blend = match self.batch.blend {
            proto::Blend::Unspecified | proto::Blend::Normal => Blend::Normal,
            proto::Blend::Additive => Blend::Additive,
            proto::Blend::Multiply => Blend::Multiply,
            proto::Blend::Screen => Blend::Screen,
        } as u8;
        let axes = placer.projection.axes;
        let first_look = self.look(0);
        for row in 0..self.count {
            let look = if SAME_LOOK { first_look } else { self.look(row) };
            if !look.shown {
                continue;
            }
            let at = DVec2::from(xy.pair(row).map(f64::from)) * axes;
            let frame = &self.sheet.frames[frame.word(row) as usize];
            let quad = Quad {
                bounds: [0; 4],
                tint: look.tint,
                texel: frame.region.texel,
                id: id.word(row),
                stride: frame.region.size[0] as i16,
                texture: self.texture,
                shape: 0,
                blend,
                paint: Paint::Copy as u8,
            };
            let placed = if look.rotation == 0.0 && placer.projection.upright {
                placer.upright(quad, frame, at, look.scale, run)
            } else {
                placer.turned(quad, frame, at, &look, run)
            };
            if placed {
                match order {
                    Order::Declared => {}
                    Order::Key => keys.push(key.float(row)),
                    Order::Y => keys.push(at.y as f32),
                    Order::YFrom(height) => keys.push_exact((self.batch.origin.y - height) * axes.y + at.y),
                }
            }
        }
    }
}

/// Each method adds a quad to the run, unless it covers no pixel, and says whether it did.
struct Placer<'a> {
    projection: &'a Projection,
    /// The batch's origin on screen.
    origin: DVec2,
    size: IVec2,
    linear: bool,
    shortcuts: bool,
}

impl Placer<'_> {
    #[inline(always)]
    fn upright(&self, mut quad: Quad, frame: &SheetFrame, at: DVec2, scale: DVec2, run: &mut Run) -> bool {
        let [from, to] =
            frame.corners.map(|corner| (at + corner * scale) * self.projection.zoom + self.origin);
        let (low, high) = (from.min(to), from.max(to));
        // This is false for NaN, which a camera at the far end of f64 can give.
        if !(high.cmpgt(DVec2::ZERO) & low.cmplt(self.projection.size)).all() {
            return false;
        }
        if (high - low).cmpgt(DVec2::splat(LONGEST_SIDE)).any() {
            return self.huge(quad, frame, at, scale, Turn(DVec2::X), run);
        }
        let [mut from, mut to] = [snap(from), snap(to)];
        if self.projection.snap {
            [from, to] = [from, to].map(|corner| first_pixel(corner) * PIXEL);
        }
        let texels = IVec2::new(frame.region.size[0] as i32, frame.region.size[1] as i32);
        let on_the_grid = !self.linear || (from.x | from.y) % PIXEL == 0;
        if !(self.shortcuts && on_the_grid && (to - from).abs() == texels * PIXEL) {
            let corners = [from, IVec2::new(to.x, from.y), to, IVec2::new(from.x, to.y)];
            return shape::add(quad, corners, &Window::whole(&frame.region), self.linear, self.size, run);
        }

        let first = first_pixel(from.min(to));
        let (low, high) = (first.max(IVec2::ZERO), (first + texels).min(self.size));
        let flipped = to.cmplt(from);
        let start = IVec2::select(flipped, texels - 1 - (low - first), low - first);
        quad.bounds = [low.x, low.y, high.x, high.y].map(|side| side as u16);
        quad.texel += (start.y * texels.x + start.x) as u32;
        quad.stride = if flipped.y { -quad.stride } else { quad.stride };
        quad.paint = if flipped.x { Paint::MirroredCopy } else { Paint::Copy } as u8;
        let covers = low.cmplt(high).all();
        if covers {
            run.quads.push(quad);
        }
        covers
    }

    #[inline(never)]
    fn turned(&self, quad: Quad, frame: &SheetFrame, at: DVec2, look: &Look, run: &mut Run) -> bool {
        let projection = self.projection;
        let [from, to] = frame.corners.map(|corner| corner * look.scale);
        let in_view = |low: DVec2, high: DVec2| (high.cmpgt(DVec2::ZERO) & low.cmplt(projection.size)).all();
        if self.shortcuts {
            // A circle about the pivot, to spare most unseen sprites their sine and cosine.
            let reach = from.abs().max(to.abs()).element_sum() * projection.zoom;
            let pivot = projection.pixels(at) + self.origin;
            if !in_view(pivot - reach, pivot + reach) {
                return false;
            }
        }
        let (sin, cos) = libm::sincosf(look.rotation);
        let turn = Turn(DVec2::new(cos.into(), sin.into()));
        if ((to - from).abs() * projection.zoom).cmpgt(DVec2::splat(LONGEST_SIDE)).any() {
            return self.huge(quad, frame, at, look.scale, turn, run);
        }
        let [a, b, c, d] = [from, DVec2::new(to.x, from.y), to, DVec2::new(from.x, to.y)]
            .map(|corner| projection.pixels(at + turn.of(corner)) + self.origin);
        let (low, high) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        // Only a position so large that rounding swamps the sprite's size can fail the second test.
        in_view(low, high)
            && (high - low).cmple(DVec2::splat(1.5 * LONGEST_SIDE)).all()
            && shape::add(
                quad,
                [a, b, c, d].map(snap),
                &Window::whole(&frame.region),
                self.linear,
                self.size,
                run,
            )
    }

    #[cold]
    fn huge(
        &self,
        quad: Quad,
        frame: &SheetFrame,
        at: DVec2,
        scale: DVec2,
        turn: Turn,
        run: &mut Run,
    ) -> bool {
        let projection = self.projection;
        let pivot = projection.pixels(at) + self.origin;
        let across = projection.turn.of(turn.0);
        huge::clip(frame, pivot, across, scale * projection.zoom, projection.size, self.linear).is_some_and(
            |(corners, window)| shape::add(quad, corners.map(snap), &window, self.linear, self.size, run),
        )
    }
}
