//! The one case in which depth alone misleads. A tile's depth is that of its cell's back corner, so that it
//! never covers what stands on it or beside it. But a sprite in the front half of a cell is then ahead of
//! the two cells that it faces, and if one of them holds something taller, it must go behind that. It then goes
//! behind the other as well, so where that could cover its feet, only the one on its own side counts.

use std::hint::select_unpredictable;

use glam::{DVec2, IVec2};
use multiplane_proto::columns::TileAttribute;

use super::members::{Member, What};
use super::place::Places;
use super::plan::Context;
use super::shape::round;
use super::upright::BLOCK;
use crate::state::{ChunkKey, EMPTY, Ground, Lines, Sheet, Values};

/// An isometric tilemap whose tiles are not all equally tall. Lengths are on the plane.
pub(super) struct Wall {
    map: ChunkKey,
    sheet: u32,
    /// From the point that its layer's depths count from.
    anchor: DVec2,
    cell: DVec2,
    per_cell: DVec2,
    scale: f64,
    lift: f64,
    /// From the bottom of a cell up to where a flat tile on the ground reaches.
    flat: f64,
}

impl Wall {
    pub fn new(
        Context { stage, scene, .. }: Context,
        member: &Member,
        world: u32,
        ground: Ground,
        anchor: DVec2,
    ) -> Option<Wall> {
        let (What::Tiles(id), None) = (&member.what, member.parallax) else { return None };
        let (tilemap, sheet) = (scene.tilemaps.get(*id)?, stage.sheets.get(member.look.sheet?)?);
        let ground = ground.unless(tilemap.place.plane);
        let is_floor = tilemap.heights == [0.0; 2]
            && tilemap.place.shift.y >= 0.0
            && sheet.tallest_tile <= tilemap.grid.cell.y;
        let diamonds = tilemap.grid.lines == Lines::Diagonals && !ground.is_y_up();
        let (cell, scale) = (tilemap.grid.cell * tilemap.scale, tilemap.scale);
        let wall = Wall {
            map: tilemap.chunks(*id, world),
            sheet: member.look.sheet?,
            anchor,
            cell,
            per_cell: cell.recip(),
            scale,
            lift: ground.lift,
            flat: cell.y + tilemap.place.shift.y,
        };
        (diamonds && !is_floor).then_some(wall)
    }
}

/// A chunk's tiles and heights. Where there is no chunk, they are those of an empty one.
#[derive(Clone, Copy)]
struct Found<'a> {
    key: ChunkKey,
    tiles: Values<'a>,
    heights: Values<'a>,
}

/// Looks at a layer's walls, remembering the chunks that it has found.
pub(super) struct Lookout<'a> {
    context: Context<'a>,
    walls: &'a [Wall],
    both_sides: bool,
    found: [Option<Found<'a>>; 256],
}

/// For each sprite of a block.
pub(super) struct Feet {
    /// Where it is on the ground, as a point of the plane.
    pub xs: [f64; BLOCK],
    pub ys: [f64; BLOCK],
    /// How far it is lifted.
    pub zs: [f32; BLOCK],
    /// The depth of a tile that it must go behind though its own depth is more, or else infinity.
    pub limits: [f64; BLOCK],
}

impl<'a> Lookout<'a> {
    pub fn new(context: Context<'a>, walls: &'a [Wall], both_sides: bool) -> Lookout<'a> {
        Lookout { context, walls, both_sides, found: [None; 256] }
    }

    /// Lowers the limits of some sprites.
    #[inline(always)]
    pub fn look(&mut self, feet: &mut Feet, places: Places) {
        for wall in self.walls {
            let Some(sheet) = self.context.stage.sheets.get(wall.sheet) else { continue };
            let (mut own, mut right, mut front) = ([[0; BLOCK]; 2], [0; BLOCK], 0);
            for at in 0..BLOCK {
                let (across, down) = (
                    (feet.xs[at] - wall.anchor.x) * wall.per_cell.x,
                    (feet.ys[at] - wall.anchor.y) * wall.per_cell.y,
                );
                let (x, y) = (down + across, down - across);
                (own[0][at], own[1][at]) = (round(x.floor()), round(y.floor()));
                right[at] = i32::from(x - x.floor() >= y - y.floor());
                front |= u64::from(x - x.floor() + (y - y.floor()) >= 1.0) << at;
            }
            for at in Places(places.0 & front) {
                let own = IVec2::new(own[0][at], own[1][at]);
                let mut faced = self.top(wall, sheet, own.wrapping_add(IVec2::new(right[at], 1 - right[at])));
                if self.both_sides {
                    faced = faced.max(self.top(
                        wall,
                        sheet,
                        own.wrapping_add(IVec2::new(1 - right[at], right[at])),
                    ));
                }
                faced -= 0.5 * wall.scale;
                let depth = wall.anchor.y + (f64::from(own.x) + f64::from(own.y) + 1.0) * wall.cell.y / 2.0;
                let hides = (faced > f64::from(feet.zs[at]))
                    & (faced > self.top(wall, sheet, own))
                    & (depth < feet.limits[at]);
                feet.limits[at] =
                    f64::from_bits(select_unpredictable(hides, depth.to_bits(), feet.limits[at].to_bits()));
            }
        }
    }

    /// How far a cell's tile reaches above where a flat one on the ground would.
    #[inline(always)]
    fn top(&mut self, wall: &Wall, sheet: &Sheet, cell: IVec2) -> f64 {
        let (key, cell) = wall.map.with_cell(cell);
        let slot = &mut self.found[usize::from(
            (key.x as u8)
                .wrapping_add((key.y as u8) << 4)
                .wrapping_add((key.tilemap as u8).wrapping_mul(136)),
        )];
        let found = match slot {
            Some(found) if found.key == key => found,
            _ => slot.insert(find(self.context, key)),
        };
        let lifted = f64::from(f32::from_bits(found.heights.get(cell))) * wall.lift - wall.flat;
        sheet
            .details
            .get(found.tiles.get(cell) as usize)
            .map_or(f64::NEG_INFINITY, |details| details.tile_height * wall.scale + lifted)
    }
}

#[cold]
fn find(context: Context<'_>, key: ChunkKey) -> Found<'_> {
    let chunk = context.scene.chunks.get(key).map_or(&EMPTY, |chunk| chunk);
    Found { key, tiles: chunk.values(TileAttribute::Tile), heights: chunk.values(TileAttribute::Z) }
}
