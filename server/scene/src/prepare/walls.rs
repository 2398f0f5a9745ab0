//! The one case in which depth alone misleads. A tile's depth is that of its cell's back corner, so that it
//! never covers what stands on it or beside it. But a sprite in the front half of a cell is then ahead of
//! the two cells that it faces, and if the one on its side holds something taller, it must go behind that.

use glam::{DVec2, IVec2};
use multiplane_proto::columns::TileAttribute;

use super::members::{Member, What};
use super::plan::Context;
use crate::state::{Chunk, ChunkKey, Ground, Lines, Sheet};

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
        let (tilemap, sheet) = (scene.tilemaps.get(*id)?, stage.sheets.get(member.style.sheet)?);
        let is_floor = tilemap.heights == [0.0; 2] && sheet.tallest_tile <= tilemap.grid.cell.y;
        let diamonds =
            tilemap.grid.lines == Lines::Diagonals && !ground.unless(tilemap.place.plane).is_y_up();
        let (cell, scale) = (tilemap.grid.cell * tilemap.scale, tilemap.scale);
        let wall = Wall {
            map: tilemap.chunks(*id, world),
            sheet: member.style.sheet,
            anchor,
            cell,
            per_cell: cell.recip(),
            scale,
            lift: ground.lift,
        };
        (diamonds && !is_floor).then_some(wall)
    }
}

type Found<'a> = Option<(ChunkKey, Option<(&'a Chunk, &'a Sheet)>)>;

/// Looks at a layer's walls, remembering the chunks that it has found.
pub(super) struct Lookout<'a> {
    context: Context<'a>,
    walls: &'a [Wall],
    found: [Found<'a>; 256],
}

impl<'a> Lookout<'a> {
    pub fn new(context: Context<'a>, walls: &'a [Wall]) -> Lookout<'a> {
        Lookout { context, walls, found: [None; 256] }
    }

    /// The depth of a tile that a sprite on the ground at `at` must go behind, if that is less than its own.
    #[inline(always)]
    pub fn limit(&mut self, at: DVec2, z: f32) -> Option<f64> {
        let mut limit = None::<f64>;
        for wall in self.walls {
            let along = (at - wall.anchor) * wall.per_cell;
            let exact = DVec2::new(along.y + along.x, along.y - along.x);
            let (cell, within) = (exact.floor(), exact - exact.floor());
            if within.x + within.y >= 1.0 {
                let (own, side) = (cell.as_ivec2(), if within.x >= within.y { IVec2::X } else { IVec2::Y });
                let faced = self.top(wall, own.wrapping_add(side)) - 0.5 * wall.scale;
                if faced > f64::from(z) * wall.lift && faced > self.top(wall, own) {
                    let depth = wall.anchor.y + (cell.x + cell.y + 1.0) * wall.cell.y / 2.0;
                    limit = Some(limit.map_or(depth, |limit| limit.min(depth)));
                }
            }
        }
        limit
    }

    /// How far a cell's tile reaches above where a flat one on the ground would.
    #[inline(always)]
    fn top(&mut self, wall: &Wall, cell: IVec2) -> f64 {
        let (key, cell) = wall.map.with_cell(cell);
        let slot = &mut self.found[(key.x.wrapping_add(key.y << 4) as u32)
            .wrapping_add(key.tilemap.wrapping_mul(136)) as usize
            % 256];
        let found = match *slot {
            Some((known, found)) if known == key => found,
            _ => {
                slot.insert((
                    key,
                    self.context
                        .scene
                        .chunks
                        .get(key)
                        .map(|chunk| &**chunk)
                        .zip(self.context.stage.sheets.get(wall.sheet).map(|sheet| &**sheet)),
                ))
                .1
            }
        };
        let Some((chunk, sheet)) = found else { return f64::NEG_INFINITY };
        let z = f32::from_bits(chunk.values(TileAttribute::Z).get(cell));
        let details = sheet.details.get(chunk.values(TileAttribute::Tile).get(cell) as usize);
        details.map_or(f64::NEG_INFINITY, |details| {
            details.tile_height * wall.scale - wall.cell.y + f64::from(z) * wall.lift
        })
    }
}
