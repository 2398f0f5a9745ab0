//! A square of a tilemap's cells.

use std::sync::Arc;

use glam::IVec2;
use multiplane_proto::columns::TileAttribute;

use super::table::Table;

/// Cells along a chunk's side. Larger chunks waste memory on small maps, and smaller ones are more to
/// look up for each view.
pub(crate) const CHUNK: i32 = 32;
const CELLS: usize = (CHUNK * CHUNK) as usize;

type Halves = [u16; CELLS];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChunkKey {
    pub tilemap: u32,
    /// 0 in a tilemap that all worlds share.
    pub world: u32,
    pub y: i32,
    pub x: i32,
}

pub(crate) type Chunks = Table<ChunkKey, Arc<Chunk>>;

impl ChunkKey {
    pub fn first(tilemap: u32, world: u32) -> ChunkKey {
        ChunkKey { tilemap, world, y: i32::MIN, x: i32::MIN }
    }

    /// The chunk of the same map that holds a cell, and the cell's place in it.
    #[inline(always)]
    pub fn with_cell(self, cell: IVec2) -> (ChunkKey, usize) {
        let chunk = cell >> CHUNK.ilog2();
        (ChunkKey { y: chunk.y, x: chunk.x, ..self }, Chunk::place_of(cell))
    }

    pub fn first_cell(self) -> IVec2 {
        IVec2::new(self.x, self.y) * CHUNK
    }
}

/// Each attribute is stored less its default, as the low and the high halves of its values, and a half
/// that is all zero takes no memory. Tiles, flips and heights in small steps each need only one.
#[derive(Clone, Default)]
pub(crate) struct Chunk {
    halves: [[Option<Box<Halves>>; 2]; TileAttribute::ALL.len()],
    /// No cell's z is outside of these.
    pub heights: [f32; 2],
}

pub(crate) static EMPTY: Chunk =
    Chunk { halves: [const { [None, None] }; TileAttribute::ALL.len()], heights: [0.0; 2] };

/// One attribute of a chunk's cells, row by row.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    low: &'a Halves,
    high: &'a Halves,
    default: u32,
}

impl Values<'_> {
    #[inline(always)]
    pub fn get(&self, cell: usize) -> u32 {
        (u32::from(self.low[cell % CELLS]) | u32::from(self.high[cell % CELLS]) << 16)
            .wrapping_add(self.default)
    }
}

impl Chunk {
    /// Where a cell is in the chunk that holds it.
    #[inline(always)]
    pub fn place_of(cell: IVec2) -> usize {
        let within = cell & (CHUNK - 1);
        (within.y * CHUNK + within.x) as usize
    }

    #[inline(always)]
    pub fn values(&self, attribute: TileAttribute) -> Values<'_> {
        static ZEROS: Halves = [0; CELLS];
        let [low, high] = &self.halves[attribute as usize];
        let (low, high) = (low.as_deref().unwrap_or(&ZEROS), high.as_deref().unwrap_or(&ZEROS));
        Values { low, high, default: attribute.layout().default }
    }

    /// Whether any cell may have a value other than the default.
    pub fn has(&self, attribute: TileAttribute) -> bool {
        self.halves[attribute as usize].iter().any(Option::is_some)
    }

    /// Sets the cells from `first` on.
    pub fn write(&mut self, attribute: TileAttribute, first: usize, values: &[u32]) {
        let default = attribute.layout().default;
        let any = values.iter().fold(0, |any, value| any | value.wrapping_sub(default));
        for (halves, shift) in self.halves[attribute as usize].iter_mut().zip([0, 16]) {
            if halves.is_some() || (any >> shift) as u16 != 0 {
                let halves = &mut halves.get_or_insert_with(|| Box::new([0; CELLS]))[first..];
                halves
                    .iter_mut()
                    .zip(values)
                    .for_each(|(half, value)| *half = (value.wrapping_sub(default) >> shift) as u16);
            }
        }
        if attribute == TileAttribute::Z {
            let heights = values.iter().map(|&bits| f32::from_bits(bits));
            self.heights = heights.fold(self.heights, |[least, most], z| [least.min(z), most.max(z)]);
        }
    }

    /// Frees what has gone back to the default. Returns whether anything is left.
    pub fn tidy(&mut self) -> bool {
        let all = self.halves.as_flattened_mut();
        all.iter_mut().for_each(|halves| _ = halves.take_if(|halves| **halves == [0; CELLS]));
        all.iter().any(Option::is_some)
    }

    /// The largest frame that a cell holds, or -1.
    pub fn last_tile(&self) -> i32 {
        let tiles = self.values(TileAttribute::Tile);
        (0..CELLS).fold(-1, |last, cell| last.max(tiles.get(cell) as i32))
    }
}
