//! Tile layers.

use glam::{DVec2, IVec2};
use multiplane_proto::column::Values;
use multiplane_proto::limits::{FRAME_ROWS, SESSION_CELLS};
use multiplane_proto::{Column, Error, Orientation, SetTiles, TileColumns};

use super::element::Node;
use super::encoding::Gids;
use super::grid::{Area, Grid, SIDE};
use super::palette::{ID, Palette, flip};

/// Cells are decoded and sent in bands of whole rows, about this many at a time. An empty band is dropped.
const BAND: u32 = 1 << 16;
/// Three of these, with the size of a layer, are still within a tilemap.
const FURTHEST: i32 = 1 << 28;
/// Tiled keeps cells in squares with this side, and exports whole ones.
const BLOCK: f64 = 16.0;
/// The ids whose frames are remembered. More than most maps have.
const REMEMBERED: usize = 1 << 12;

pub fn column<T: bytemuck::Pod>(values: &[T]) -> Option<Column> {
    let bytes = bytemuck::cast_slice(values).to_vec();
    Some(Column { values: Some(Values::Each(bytes.into())), width: size_of::<T>() as u32 })
}

/// A column with a value for each of some rows.
pub fn each<R, T: bytemuck::Pod>(rows: &[R], value: impl Fn(&R) -> T) -> Option<Column> {
    column(&rows.iter().map(value).collect::<Vec<_>>())
}

/// What a layer holds.
#[derive(Default)]
pub struct Cells {
    pub bands: Vec<SetTiles>,
    /// The cells of the blocks that are not empty.
    pub blocks: Option<Area>,
    /// The part of the plane that filled cells cover.
    pub filled: Option<Area>,
    /// Over the tilesets that it uses, the greatest offsets right and down, and the longest side.
    reach: (DVec2, f64),
}

impl Cells {
    pub fn rounding(&self, grid: &Grid) -> DVec2 {
        let margin = self.reach.0 + DVec2::new(self.reach.1 - grid.tile.x, 0.0);
        self.blocks.map_or(DVec2::ZERO, |blocks| grid.rounding(blocks, margin))
    }
}

pub struct CellReader<'a> {
    pub grid: &'a Grid,
    pub palette: &'a Palette<'a>,
    /// The frames of the sheet.
    pub frames: usize,
    /// In all layers so far.
    pub declared: u64,
    /// Those of them that are in bands with tiles.
    pub sent: u64,
}

impl CellReader<'_> {
    pub fn read(&mut self, layer: Node, tilemap: u32) -> Result<Cells, Error> {
        let mut cells = Cells::default();
        let Some(data) = layer.child("data") else { return Ok(cells) };
        let corner = |node: Node, [x, y]: [&str; 2]| {
            let read = |key| node.integer(key, -FURTHEST..=FURTHEST).map(Option::unwrap_or_default);
            Ok::<_, Error>(IVec2::new(read(x)?, read(y)?))
        };
        let size = |node: Node| {
            Ok::<_, Error>([node.required("width", 0..=SIDE)?, node.required("height", 0..=SIDE)?])
        };
        let mut parts = Vec::new();
        for chunk in data.all("chunk").filter(|chunk| !chunk.text().trim_start().is_empty()) {
            parts.push((chunk, corner(chunk, ["x", "y"])?, size(chunk)?));
        }
        // Tiled takes data with nothing in it as an empty layer.
        if !data.text().trim_start().is_empty() {
            parts.push((data, corner(layer, ["startx", "starty"])?, size(layer)?));
        }
        let position = corner(layer, ["x", "y"])?;
        // A global id with its diagonal flag, and its frame.
        let mut known = vec![(0, -1); REMEMBERED];
        for (node, start, [width, height]) in parts {
            self.declared += u64::from(width) * u64::from(height);
            node.check_limit("cells in the map's layers", self.declared, SESSION_CELLS)?;
            let mut stream = Gids::new(data, node, [width, height])?;
            let rows = (BAND / width.max(1)).max(1);
            for top in (0..if width == 0 { 0 } else { height }).step_by(rows as usize) {
                let IVec2 { x, y } = position + start + IVec2::new(0, top as i32);
                let mut band =
                    SetTiles { tilemap, x, y, width, height: rows.min(height - top), ..SetTiles::default() };
                let mut gids = vec![0; (width * band.height) as usize];
                stream.read(&mut gids)?;
                if self.measure(&gids, &band, position, &mut cells) {
                    self.sent += gids.len() as u64;
                    node.check_limit("cells in the filled parts of the map's layers", self.sent, FRAME_ROWS)?;
                    band.columns = Some(self.columns(node, &gids, &band, &mut known, &mut cells)?);
                    cells.bands.push(band);
                }
            }
            stream.finish()?;
        }
        Ok(cells)
    }

    /// Notes where the band's tiles are, and says whether it has any.
    fn measure(&self, gids: &[u32], band: &SetTiles, position: IVec2, cells: &mut Cells) -> bool {
        let mut any = false;
        for (row, y) in gids.chunks(band.width as usize).zip(band.y..) {
            let filled = |gid: &u32| gid & ID != 0;
            let Some(first) = row.iter().position(filled) else { continue };
            // Where columns are staggered, this one is higher or lower than the first.
            let other = (first + 1..row.len()).step_by(2).find(|&x| filled(&row[x]));
            for x in [Some(first), other, row.iter().rposition(filled)].into_iter().flatten() {
                let (cell, position) = (IVec2::new(band.x + x as i32, y).as_dvec2(), position.as_dvec2());
                let block = ((cell - position) / BLOCK).floor() * BLOCK + position;
                Area::sized(block, DVec2::splat(BLOCK)).add_to(&mut cells.blocks);
                self.grid.cell_area(cell).add_to(&mut cells.filled);
                any = true;
            }
        }
        any
    }

    fn columns(
        &self,
        node: Node,
        gids: &[u32],
        band: &SetTiles,
        known: &mut [(u32, i32)],
        cells: &mut Cells,
    ) -> Result<TileColumns, Error> {
        let swap = if self.grid.is(Orientation::Hexagonal) { 0 } else { 1 << 29 };
        let mut frames = Vec::with_capacity(gids.len());
        for (at, &gid) in (0_u32..).zip(gids) {
            let key = if gid & ID == 0 { 0 } else { gid & (ID | swap) };
            let slot = &mut known[(key ^ key >> 18) as usize % REMEMBERED];
            if key != 0 && slot.0 != key {
                let found = self.palette.find(node, gid).map_err(|rule| {
                    let (x, y) = (band.x + (at % band.width) as i32, band.y + (at / band.width) as i32);
                    node.bad(format!("at cell ({x}, {y}), {rule}"))
                })?;
                cells.reach =
                    (cells.reach.0.max(found.tileset.offset), cells.reach.1.max(found.tileset.longest));
                *slot = (key, if key & swap == 0 { found.tile.frame } else { found.tile.swapped } as i32);
            }
            frames.push(if key == 0 { -1 } else { slot.1 });
        }
        let narrow = || frames.iter().map(|&frame| frame as i16).collect::<Vec<_>>();
        let tile = if self.frames <= 1 << 15 { column(&narrow()) } else { column(&frames) };
        let flips = || column(&gids.iter().map(|&gid| flip(gid, self.grid)).collect::<Vec<_>>());
        let flip = gids.iter().any(|&gid| gid > ID).then(flips).flatten();
        Ok(TileColumns { tile, flip, ..TileColumns::default() })
    }
}
