//! From rows to quads. Rows that cannot be seen are dropped here.
//!
//! A corner is worked out in the world first and then projected, so sprites that share a corner in
//! the world share it on screen, at any zoom.

use fearless_simd::{Level, dispatch};
use glam::{DVec2, IVec2};
use multiplane_proto as proto;
use multiplane_proto::columns::Attribute;

use super::bins::{Bins, Keys};
use super::camera::Projection;
use super::plan::{Order, Plan, PlannedRun};
use super::shape::{self, Window};
use super::turned::Sprite;
use super::upright::{Axis, BLOCK, FLIPPED, HUGE, Mapping, STRETCHED, UNSEEN};
use crate::draw::{Blend, Paint, Quad, Run};
use crate::state::{Batch, Page, Scene, Sheet, Stage};

pub(super) fn place_run(
    stage: &Stage,
    scene: &Scene,
    plan: &Plan,
    planned: &PlannedRun,
    shortcuts: bool,
    run: &mut Run,
    Bins { keys, gathered, .. }: &mut Bins,
) {
    run.quads.clear();
    run.shapes.clear();
    run.quads.reserve(planned.rows);
    keys.clear(planned);
    let projection = &plan.passes[planned.pass].projection;
    let (level, mut axes) = (Level::new(), [Axis::ZERO; 2]);
    for piece in &plan.pieces[planned.pieces.clone()] {
        let Some(batch) = scene.batches.get(piece.batch) else { continue };
        let Some(sheet) = stage.sheets.get(batch.sheet) else { continue };
        let pages = match batch.by_world().and_then(|by_world| by_world.rows.get(piece.places.clone())) {
            Some(rows) => gather(batch, rows, gathered),
            None => Attribute::ALL.map(|attribute| batch.column(attribute).page(piece.places.start)),
        };
        let rows = Rows {
            batch,
            sheet,
            pages,
            count: piece.places.len(),
            texture: piece.texture,
            order: planned.order,
            projection,
            origin: projection.point(batch.origin),
            shortcuts,
        };
        // Most batches leave these alone, and the loops are much shorter without them.
        let plain =
            [Attribute::Rotation, Attribute::Scale, Attribute::Flip, Attribute::Tint, Attribute::Visible];
        if shortcuts && plain.iter().all(|&attribute| rows.pages[attribute as usize].is_uniform()) {
            dispatch!(level, _simd => rows.place::<true>(&mut axes, run, keys));
        } else {
            dispatch!(level, _simd => rows.place::<false>(&mut axes, run, keys));
        }
    }
}

/// Copies rows that are scattered through a batch into pages of their own.
fn gather<'a>(batch: &'a Batch, rows: &[u32], buffer: &'a mut Vec<u32>) -> [Page<'a>; Attribute::ALL.len()] {
    let varying = |attribute| attribute != Attribute::World && batch.column(attribute).only_value().is_none();
    buffer.clear();
    for attribute in Attribute::ALL.into_iter().filter(|&attribute| varying(attribute)) {
        buffer.extend(rows.iter().flat_map(|&row| batch.column(attribute).get(row as usize)));
    }
    let mut pages = buffer.chunks(2 * rows.len()).map(Page::of_pairs);
    Attribute::ALL.map(|attribute| {
        varying(attribute).then(|| pages.next()).flatten().unwrap_or_else(|| batch.column(attribute).page(0))
    })
}

/// A piece of a batch, as one camera sees it.
struct Rows<'a> {
    batch: &'a Batch,
    sheet: &'a Sheet,
    pages: [Page<'a>; Attribute::ALL.len()],
    count: usize,
    texture: u16,
    order: Order,
    projection: &'a Projection,
    /// The batch's origin on screen.
    origin: DVec2,
    shortcuts: bool,
}

/// The attributes of a row that decide how it looks, apart from its frame and size.
#[derive(Clone, Copy)]
struct Look {
    shown: bool,
    rotation: f32,
    tint: [u16; 4],
}

impl Rows<'_> {
    #[inline(always)]
    fn look(&self, row: usize) -> Look {
        let [_, _, rotation, _, _, tint, visible, ..] = &self.pages;
        let [r, g, b, a] = tint.word(row).to_le_bytes();
        let factor = |channel: u8| ((u32::from(channel) * u32::from(a) * 257 + 127) / 255) as u16;
        Look {
            shown: visible.word(row) != 0 && a != 0,
            rotation: rotation.float(row),
            tint: [factor(r), factor(g), factor(b), factor(255)],
        }
    }

    /// With the flips in its signs.
    #[inline(always)]
    fn scale(&self, row: usize) -> DVec2 {
        let [_, _, _, scale, flip, ..] = &self.pages;
        let ([x, y], flip) = (scale.pair(row), flip.word(row));
        DVec2::new(
            f32::from_bits(x.to_bits() ^ flip << 31).into(),
            f32::from_bits(y.to_bits() ^ flip >> 1 << 31).into(),
        )
    }

    #[inline(always)]
    fn place<const SAME_LOOK: bool>(&self, [x, y]: &mut [Axis; 2], run: &mut Run, keys: &mut Keys) {
        let [xy, frames, rotation, .., id, key, _] = self.pages;
        let blend = match self.batch.blend {
            proto::Blend::Unspecified | proto::Blend::Normal => Blend::Normal,
            proto::Blend::Additive => Blend::Additive,
            proto::Blend::Multiply => Blend::Multiply,
            proto::Blend::Screen => Blend::Screen,
        } as u8;
        let &Projection { zoom, snap, upright, axes, .. } = self.projection;
        let (size, linear, first_look) = (self.projection.size.as_ivec2(), self.sheet.linear, self.look(0));
        let same_size = SAME_LOOK && (self.sheet.frames_alike || frames.is_uniform());
        let not_a_copy = if self.shortcuts { 0 } else { STRETCHED };

        for first in (0..self.count).step_by(BLOCK) {
            let count = (self.count - first).min(BLOCK);
            xy.widen_pairs(first, &mut x.at[..count], &mut y.at[..count]);
            y.at.iter_mut().for_each(|y| *y *= axes.y);
            if upright && (first..first + count).any(|row| rotation.float(row) == 0.0) {
                for at in (0..count).take_while(|_| first == 0 || !same_size) {
                    let (frame, scale) =
                        (&self.sheet.frames[frames.word(first + at) as usize], self.scale(first + at));
                    for end in 0..2 {
                        (x.ends[end][at], y.ends[end][at]) = (frame.corners[end] * scale).into();
                    }
                    (x.texels[at], y.texels[at]) = (frame.region.size[0] as i32, frame.region.size[1] as i32);
                }
                x.project(count, Mapping { zoom, origin: self.origin.x, size: size.x, snap, linear });
                y.project(count, Mapping { zoom, origin: self.origin.y, size: size.y, snap, linear });
            }

            for at in 0..count {
                let row = first + at;
                let look = if SAME_LOOK { first_look } else { self.look(row) };
                let class = if upright && look.rotation == 0.0 {
                    x.class[at] | y.class[at] | not_a_copy
                } else {
                    HUGE
                };
                if !look.shown || class & UNSEEN != 0 {
                    continue;
                }
                let frame = &self.sheet.frames[frames.word(row) as usize];
                let (texel, width) = (frame.region.texel, frame.region.size[0] as i32);
                let quad = |bounds, texel, stride: i32, paint: Paint| Quad {
                    bounds,
                    tint: look.tint,
                    texel,
                    id: id.word(row),
                    stride: stride as i16,
                    texture: self.texture,
                    shape: 0,
                    blend,
                    paint: paint as u8,
                };
                if class & (HUGE | STRETCHED) == 0 {
                    run.quads.push(quad(
                        [
                            x.pixels[0][at] as u16,
                            y.pixels[0][at] as u16,
                            x.pixels[1][at] as u16,
                            y.pixels[1][at] as u16,
                        ],
                        texel + (y.first_texel[at] * width + x.first_texel[at]) as u32,
                        if y.class[at] & FLIPPED == 0 { width } else { -width },
                        if x.class[at] & FLIPPED == 0 { Paint::Copy } else { Paint::MirroredCopy },
                    ));
                } else {
                    let placed = if class & HUGE == 0 {
                        let corner = |across: usize, down: usize| {
                            IVec2::new(x.snapped[across][at], y.snapped[down][at])
                        };
                        Some((
                            [corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)],
                            Window::whole(&frame.region),
                        ))
                    } else {
                        let (at, scale, rotation) =
                            (DVec2::new(x.at[at], y.at[at]), self.scale(row), look.rotation);
                        Sprite { frame, at, scale, rotation, linear }.project(
                            self.projection,
                            self.origin,
                            self.shortcuts,
                        )
                    };
                    let Some((corners, window)) = placed else { continue };
                    let paint = if linear { Paint::Linear } else { Paint::Nearest };
                    if !shape::add(quad([0; 4], texel, width, paint), corners, &window, size, run) {
                        continue;
                    }
                }
                match self.order {
                    Order::Declared => {}
                    Order::Key => keys.push(key.float(row)),
                    Order::Y => keys.push(y.at[at] as f32),
                    Order::YFrom(height) => {
                        keys.push_exact((self.batch.origin.y - height) * axes.y + y.at[at])
                    }
                }
            }
        }
    }
}
