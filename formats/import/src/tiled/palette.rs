//! What the global tile ids of a map and of its templates stand for.

use std::collections::{BTreeMap, HashMap};

use multiplane_proto::{Error, Orientation, SheetFrame};

use super::element::Node;
use super::grid::Grid;
use super::images::Images;
use super::sheet::{Sheet, Tile};
use super::sources::{Sources, built_in};
use super::tileset::Tileset;

/// The bits of a global id that are not flags.
pub const ID: u32 = (1 << 28) - 1;

/// The flags of a global id, as the `flip` of a cell.
pub fn flip(gid: u32, grid: &Grid) -> u8 {
    let flags = gid.reverse_bits() as u8;
    flags & if grid.is(Orientation::Hexagonal) { 15 } else { 7 }
}

/// The tilesets of one file, by their first ids.
pub type Numbering = BTreeMap<u32, usize>;

#[derive(Default)]
pub struct Palette<'a> {
    pub tilesets: Vec<Tileset<'a>>,
    /// For each tileset, its first id in the map, or 0.
    pub first_gids: Vec<u32>,
    numberings: HashMap<&'a str, Numbering>,
}

/// A tile that has an image.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub tileset: &'a Tileset<'a>,
    pub tile: &'a Tile<'a>,
    pub cut: &'a SheetFrame,
}

impl<'a> Palette<'a> {
    pub fn read(
        sources: &'a Sources<'a>,
        grid: &Grid,
        sheet: &mut Sheet<'a>,
        images: &mut Images<'a>,
    ) -> Result<Palette<'a>, Error> {
        let (mut palette, mut external) = (Palette::default(), HashMap::new());
        for root in [sources.map()?].into_iter().chain(sources.templates()) {
            let mut numbering = Numbering::new();
            for entry in root.all("tileset") {
                let first_gid = entry.required("firstgid", 1..=ID)?;
                let (next, file) = (palette.tilesets.len(), sources.follow(entry, "tileset")?);
                let place = file.map_or(next, |file| *external.entry(file.file()).or_insert(next));
                if place == next {
                    let node = file.unwrap_or(entry);
                    if node.get("source").is_some() && built_in(node).is_none() {
                        return Err(node.bad("a tileset's file may not stand for another"));
                    }
                    palette.tilesets.push(Tileset::read(node, grid, sheet, images)?);
                    palette.first_gids.push(if root.name() == "map" { first_gid } else { 0 });
                }
                numbering.insert(first_gid, place);
            }
            palette.numberings.insert(root.file(), numbering);
        }
        Ok(palette)
    }

    /// The tile that the file of `node` means by a global id, or else why there is none.
    pub fn find(&'a self, node: Node, gid: u32) -> Result<Found<'a>, String> {
        let id = gid & ID;
        let entry = self.numberings.get(node.file()).and_then(|numbering| numbering.range(..=id).next_back());
        let (first, &place) = entry.ok_or_else(|| format!("tile id {id} is in no tileset"))?;
        let tileset = &self.tilesets[place];
        let (tile, cut) = tileset.tile(id - first).ok_or_else(|| {
            let (name, file, count) = (tileset.node.string("name"), tileset.node.file(), tileset.tiles.len());
            if let Some(source) = built_in(tileset.node) {
                format!("tile id {id} is in {source}, which only Tiled itself has")
            } else if id - first < count as u32 {
                format!("tile id {id} is tile {} of tileset \"{name}\" in {file}, which has no image for it", id - first)
            } else {
                format!("tile id {id} is past tileset \"{name}\" in {file}, which has {count} tiles from id {first}")
            }
        })?;
        if let Some(step) = tile.broken_step {
            let (file, shown) = (step.file(), step.string("tileid"));
            return Err(format!(
                "tile id {id} is animated, and its tileset has no tile {shown} ({file}: {step})"
            ));
        }
        Ok(Found { tileset, tile, cut })
    }
}
