//! Tilemaps, and the commands on them.

use std::sync::Arc;

use glam::IVec2;
use multiplane_proto::columns::TileAttribute;
use multiplane_proto::{Error, ErrorCode, Layout, Orientation, SetBatch, SetTilemap, limits};

use super::scene::Sheets;
use super::sheet::past_the_last;
use super::{CHUNK, Chunk, ChunkKey, Grid, Placement, Scene};
use crate::decode::{Cells, Packed, Tiles, positive, world_number};

#[derive(Clone, Copy)]
pub(crate) struct Tilemap {
    pub place: Placement,
    /// As it was given.
    layout: Layout,
    pub grid: Grid,
    pub scale: f64,
    /// 0xRRGGBBAA.
    pub tint: u32,
    pub per_world: bool,
    pub tile_id: u32,
    /// The id of the node that it hangs from, or 0.
    pub parent: u32,
    /// No cell's z is outside of these.
    pub heights: [f32; 2],
    /// No cell that is set has an x or y outside of these.
    pub extent: [IVec2; 2],
    /// Whether any cell may be turned.
    pub turns: bool,
}

impl Tilemap {
    /// The first key of its chunks in a world, if its id is `id`.
    pub fn chunks(&self, id: u32, world: u32) -> ChunkKey {
        ChunkKey::first(id, if self.per_world { world } else { 0 })
    }
}

type Columns = [(TileAttribute, Packed)];

impl Scene {
    pub fn set_tilemap(&mut self, set: SetTilemap, sheets: &Sheets) -> Result<(), Error> {
        let SetTilemap { id, sheet, layer, blend, origin, visible, plane, shift, .. } = set;
        let mut old = self.tilemaps.get(id).copied();
        if let Some(Tilemap { place, .. }) = &mut old {
            place.was_at.keep(self.now, || place.origin);
        }
        let shared = SetBatch {
            id,
            sheet,
            layer,
            sort: 0,
            blend,
            origin,
            visible,
            plane,
            shift,
            ..SetBatch::default()
        };
        let place = self.place(old.map(|old| old.place), &shared, sheets)?;
        let sheet = place.sheet.ok_or(Error::missing("sheet"))?;
        let per_world = old.map_or(set.per_world(), |old| old.per_world);
        if set.per_world.is_some_and(|given| given != per_world) {
            return Err(Error::new(ErrorCode::Conflict, "per_world", "cannot change"));
        }
        let scale = positive("scale", set.scale.unwrap_or(old.map_or(1.0, |old| old.scale)))?;

        let ground = self.ground_of(&place, place.layer);
        let mut layout = set.layout.or(old.map(|old| old.layout)).unwrap_or_default();
        if layout.orientation == 0 {
            layout.set_orientation(if ground.isometric {
                Orientation::Isometric
            } else {
                Orientation::Orthogonal
            });
        }
        let cell = if ground.isometric && layout.orientation() == Orientation::Isometric {
            2.0 * ground.unit / scale
        } else {
            let sheet = sheets.get(sheet).ok_or_else(|| Error::unknown("sheet", "sheet", sheet))?;
            sheet.details[0].whole[1] - sheet.details[0].whole[0]
        };
        let tilemap = Tilemap {
            place,
            layout,
            grid: Grid::new(layout, cell).map_err(|error| error.within("layout"))?,
            scale,
            tint: set.tint.unwrap_or(old.map_or(u32::MAX, |old| old.tint)),
            per_world,
            tile_id: set.tile_id.unwrap_or(old.map_or(0, |old| old.tile_id)),
            parent: set.parent.unwrap_or(old.map_or(0, |old| old.parent)),
            heights: old.map_or([0.0; 2], |old| old.heights),
            extent: old.map_or([IVec2::MAX, IVec2::MIN], |old| old.extent),
            turns: old.is_some_and(|old| old.turns),
        };
        self.tilemaps.insert(id, tilemap, "tilemaps")
    }

    pub fn free_tilemap(&mut self, id: u32) -> Result<(), Error> {
        if !self.tilemaps.remove(id) {
            return Err(Error::unknown("id", "tilemap", id));
        }
        self.remove_chunks(id, None);
        Ok(())
    }

    /// With `sheets`, tiles are checked now, so that an error can name the command's own row.
    pub fn edit_tiles(
        &mut self,
        id: u32,
        Tiles { cells, columns }: Tiles,
        sheets: Option<&Sheets>,
    ) -> Result<(), Error> {
        let mut tilemap = *self.tilemaps.get(id).ok_or_else(|| Error::unknown("tilemap", "tilemap", id))?;
        for (attribute, values) in &columns {
            match (attribute, sheets.and_then(|sheets| sheets.of(&tilemap.place))) {
                (TileAttribute::Tile, Some(sheet)) => {
                    let frames = sheet.frames.len();
                    values.check(
                        |tile| tile as i32 >= frames as i32,
                        |tile| past_the_last("columns.tile", "frame", tile, frames),
                    )?;
                }
                (TileAttribute::Flip, _) => tilemap.turns |= values.bytes.iter().any(|&flip| flip >= 4),
                _ => {}
            }
        }
        let all_worlds = if tilemap.per_world { self.settings.worlds } else { 1 };
        let check_world = |field, world| {
            if !tilemap.per_world && self.settings.worlds > 1 {
                return Err(Error::new(ErrorCode::Conflict, field, "all worlds share this tilemap's cells"));
            }
            world_number(field, world, all_worlds).map(drop)
        };
        match cells {
            Cells::Rectangle { corner, size, worlds, clear } => {
                worlds.iter().enumerate().try_for_each(|(at, &world)| {
                    check_world("worlds", world).map_err(|error| error.at_row(at))
                })?;
                let (area, each) = (size.x as usize * size.y as usize, !worlds.is_empty());
                let worlds = if each { worlds } else { (0..all_worlds).collect() };
                self.charge((area + 1) * worlds.len())?;
                worlds.iter().filter(|_| clear).for_each(|&world| self.remove_chunks(id, Some(world)));
                if clear && (!each || all_worlds == 1) {
                    (tilemap.heights, tilemap.extent) = ([0.0; 2], [IVec2::MAX, IVec2::MIN]);
                }
                for (at, world) in worlds.into_iter().enumerate() {
                    let first = if each { at * area } else { 0 };
                    self.write_rectangle(
                        ChunkKey::first(id, world),
                        [corner, corner + size],
                        &columns,
                        first,
                        &mut tilemap,
                    )?;
                }
            }
            Cells::Listed { cells, world } => {
                let mut own = vec![0; if world.is_some() { cells.len() } else { 0 }];
                world.inspect(|world| world.read(0, &mut own));
                own.iter().enumerate().try_for_each(|(at, &world)| {
                    check_world("world", world).map_err(|error| error.at_row(at))
                })?;
                self.charge(cells.len() * if own.is_empty() { all_worlds as usize } else { 1 })?;
                for (at, &cell) in cells.iter().enumerate() {
                    for world in own.get(at).map_or(0..all_worlds, |&world| world..world + 1) {
                        self.write_rectangle(
                            ChunkKey::first(id, world),
                            [cell, cell + 1],
                            &columns,
                            at,
                            &mut tilemap,
                        )?;
                    }
                }
            }
        }
        self.tilemaps.insert(id, tilemap, "tilemaps")
    }

    /// Frees the chunks that this transaction has emptied.
    pub(super) fn tidy_chunks(&mut self) {
        let mut empty = Vec::new();
        self.chunks
            .for_each_changed(|key, chunk| empty.extend((!Arc::make_mut(chunk).tidy()).then_some(key)));
        empty.into_iter().for_each(|key| _ = self.chunks.remove(key));
    }

    /// The cells from `low` up to `high` take the values from `first` on. The tilemap's ranges grow to hold them.
    fn write_rectangle(
        &mut self,
        map: ChunkKey,
        [low, high]: [IVec2; 2],
        columns: &Columns,
        first: usize,
        tilemap: &mut Tilemap,
    ) -> Result<(), Error> {
        let starts =
            |low: i32, high: i32| (low & -CHUNK..high).step_by(CHUNK as usize).filter(move |_| low < high);
        let mut values = [0; CHUNK as usize];
        for corner in starts(low.y, high.y).flat_map(|y| starts(low.x, high.x).map(move |x| IVec2::new(x, y)))
        {
            let (from, to) = (corner.max(low), (corner + CHUNK).min(high));
            let (key, first_cell) = map.with_cell(from);
            let (chunk, values) = (self.chunk_mut(key)?, &mut values[..(to.x - from.x) as usize]);
            for (attribute, column) in columns {
                for (row, y) in (from.y..to.y).enumerate() {
                    column.read(
                        first + (y - low.y) as usize * (high.x - low.x) as usize + (from.x - low.x) as usize,
                        values,
                    );
                    chunk.write(*attribute, first_cell + row * CHUNK as usize, values);
                }
            }
            tilemap.heights =
                [tilemap.heights[0].min(chunk.heights[0]), tilemap.heights[1].max(chunk.heights[1])];
            tilemap.extent = [tilemap.extent[0].min(from), tilemap.extent[1].max(to - 1)];
        }
        Ok(())
    }

    fn chunk_mut(&mut self, key: ChunkKey) -> Result<&mut Chunk, Error> {
        let cells = self.cells();
        let make = || {
            Error::check_limit("", "cells in a session", cells + 1, limits::SESSION_CELLS)
                .map(|()| Arc::default())
        };
        self.chunks.get_or_make(key, make).map(Arc::make_mut)
    }

    /// What its tilemaps count for against the limit.
    pub fn cells(&self) -> u64 {
        self.chunks.len() as u64 * (CHUNK * CHUNK) as u64
    }

    /// All of a tilemap's chunks, or those of one world.
    pub fn chunks_of(
        &self,
        tilemap: u32,
        world: Option<u32>,
    ) -> impl Iterator<Item = (ChunkKey, &Arc<Chunk>)> {
        let chunks = self.chunks.from(ChunkKey::first(tilemap, world.unwrap_or(0)));
        chunks.take_while(move |(key, _)| {
            key.tilemap == tilemap && world.is_none_or(|world| key.world == world)
        })
    }

    fn remove_chunks(&mut self, tilemap: u32, world: Option<u32>) {
        let keys: Vec<_> = self.chunks_of(tilemap, world).map(|(key, _)| key).collect();
        self.work += keys.len();
        keys.into_iter().for_each(|key| _ = self.chunks.remove(key));
    }
}
