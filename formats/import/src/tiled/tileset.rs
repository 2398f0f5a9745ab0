//! Tilesets: how their tiles are placed and animated, as frames and clips.

use glam::DVec2;
use multiplane_proto::limits::{FURTHEST_OFFSET, LARGEST_SCALE};
use multiplane_proto::{Clip, Error, MapTile, MapTileset, Orientation, Play, SheetFrame, Vec2};

use super::element::Node;
use super::grid::Grid;
use super::images::Images;
use super::properties::Report;
use super::sheet::{Sheet, Tile, blank, read_tiles, size};

pub struct Tileset<'a> {
    pub node: Node<'a>,
    /// By id.
    pub tiles: Vec<Tile<'a>>,
    pub offset: DVec2,
    /// The longest side of a tile.
    pub longest: f64,
    /// Where an object's position is in its tile, as a fraction from the top left.
    pub alignment: DVec2,
    /// The size that its tiles have in cells, if not their own.
    in_cells: Option<DVec2>,
    keeps_aspect: bool,
    first_frame: u32,
}

const ALIGNMENTS: [(&str, Option<[f64; 2]>); 10] = [
    ("unspecified", None),
    ("topleft", Some([0.0, 0.0])),
    ("top", Some([0.5, 0.0])),
    ("topright", Some([1.0, 0.0])),
    ("left", Some([0.0, 0.5])),
    ("center", Some([0.5, 0.5])),
    ("right", Some([1.0, 0.5])),
    ("bottomleft", Some([0.0, 1.0])),
    ("bottom", Some([0.5, 1.0])),
    ("bottomright", Some([1.0, 1.0])),
];

impl<'a> Tileset<'a> {
    pub fn read(
        node: Node<'a>,
        grid: &Grid,
        sheet: &mut Sheet<'a>,
        images: &mut Images<'a>,
    ) -> Result<Tileset<'a>, Error> {
        let tiles = read_tiles(node, sheet, images)?;
        let usual = [if grid.is(Orientation::Isometric) { 0.5 } else { 0.0 }, 1.0];
        let sides = tiles.iter().filter_map(|tile| Some(size(tile.cut.as_ref()?).max_element()));
        let mut tileset = Tileset {
            node,
            offset: node
                .child("tileoffset")
                .map_or(Ok(DVec2::ZERO), |offset| offset.pair(["x", "y"], 0.0))?,
            longest: sides.fold(node.pair(["tilewidth", "tileheight"], 0.0)?.max_element(), f64::max),
            alignment: node.choice("objectalignment", &ALIGNMENTS)?.flatten().unwrap_or(usual).into(),
            in_cells: node.choice("tilerendersize", &[("tile", None), ("grid", Some(grid.tile))])?.flatten(),
            keeps_aspect: node.choice("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])?
                == Some(true),
            first_frame: sheet.frames.len() as u32,
            tiles,
        };
        tileset.add_frames(sheet)?;
        let within =
            |pair: Option<Vec2>, most: f64| pair.is_none_or(|Vec2 { x, y }| x.abs().max(y.abs()) <= most);
        for frame in &sheet.frames[tileset.first_frame as usize..] {
            if !within(frame.scale, LARGEST_SCALE) {
                return Err(node.bad(format!("a tile is drawn at over {LARGEST_SCALE:e} times its size")));
            }
            if !within(frame.tile_offset, FURTHEST_OFFSET) {
                return Err(node.bad(format!("tileoffset moves a tile by over {FURTHEST_OFFSET:e} pixels")));
            }
        }
        Ok(tileset)
    }

    /// The scale at which an image fills a box.
    pub fn scale(&self, image: DVec2, target: DVec2) -> DVec2 {
        let scale = target / image;
        if self.keeps_aspect { DVec2::splat(scale.min_element()) } else { scale }
    }

    /// The box that a tile fills in a cell.
    pub fn target(&self, cut: &SheetFrame) -> DVec2 {
        self.in_cells.unwrap_or(size(cut))
    }

    /// A frame that shows `cut` in the middle of a box.
    fn frame(&self, cut: &SheetFrame, target: DVec2, swapped: bool) -> SheetFrame {
        let scale = self.scale(size(cut), target);
        let spare = (target - size(cut) * scale) / 2.0;
        let centring = if swapped { DVec2::new(spare.y, -spare.x) } else { DVec2::new(spare.x, -spare.y) };
        let unless = |usual: DVec2, value: DVec2| (value != usual).then(|| value.to_array().into());
        let tile_offset = unless(DVec2::ZERO, self.offset * scale + centring);
        SheetFrame { scale: unless(DVec2::ONE, scale), tile_offset, ..cut.clone() }
    }

    fn add_frames(&mut self, sheet: &mut Sheet) -> Result<(), Error> {
        for id in 0..self.tiles.len() {
            let frame = self.tiles[id]
                .cut
                .as_ref()
                .map_or_else(blank, |cut| self.frame(cut, self.target(cut), false));
            self.tiles[id].frame = sheet.add(self.node, frame)?;
            for step in self.tiles[id].animation.into_iter().flat_map(|animation| animation.all("frame")) {
                if self.tile(step.required("tileid", 0..=u32::MAX)?).is_none() {
                    self.tiles[id].broken_step.get_or_insert(step);
                }
            }
        }
        for id in 0..self.tiles.len() {
            let tile = &self.tiles[id];
            let Some(cut) = &tile.cut else { continue };
            let swapped = self.variant(tile, self.frame(cut, self.target(cut), true), sheet)?;
            if swapped != tile.frame {
                self.animate(tile, swapped, sheet)?;
            }
            let clip = self.animate(tile, tile.frame, sheet)?;
            (self.tiles[id].swapped, self.tiles[id].clip) = (swapped, clip);
        }
        Ok(())
    }

    /// The tile's own frame if it is the one wanted, and otherwise a new one.
    fn variant(&self, tile: &Tile, wanted: SheetFrame, sheet: &mut Sheet) -> Result<u32, Error> {
        if sheet.frames[tile.frame as usize] == wanted {
            Ok(tile.frame)
        } else {
            sheet.add(self.node, wanted)
        }
    }

    /// Adds the clip for one of a tile's frames, if it is animated.
    fn animate(&self, tile: &Tile, frame: u32, sheet: &mut Sheet) -> Result<Option<u32>, Error> {
        let (Some(animation), Some(own)) = (tile.animation, &tile.cut) else { return Ok(None) };
        let mut clip = Clip { tile: Some(frame), ..Clip::default() };
        for step in animation.all("frame") {
            let Some((shown, cut)) = self.tile(step.required("tileid", 0..=u32::MAX)?) else {
                return Ok(None);
            };
            // Each step is stretched to the size of the animated tile.
            clip.frames.push(self.variant(
                shown,
                self.frame(cut, self.target(own), frame != tile.frame),
                sheet,
            )?);
            let duration = step.integer("duration", 0..=u32::MAX)?.unwrap_or(0);
            clip.durations.push(f64::from(duration.max(1)));
            // Tiled stays on a step that has no duration.
            if duration == 0 {
                clip.set_play(Play::Once);
                break;
            }
        }
        (!clip.frames.is_empty()).then(|| sheet.add_clip(animation, clip)).transpose()
    }

    /// The tile with this id, if it has an image.
    pub fn tile(&self, id: u32) -> Option<(&Tile<'a>, &SheetFrame)> {
        let tile = self.tiles.get(id as usize)?;
        Some((tile, tile.cut.as_ref()?))
    }

    pub fn describe(&self, first_gid: u32, sheet: u32, report: &mut Report) -> Result<MapTileset, Error> {
        let (node, mut tiles) = (self.node, Vec::new());
        for (tile, id) in self.tiles.iter().zip(0..) {
            if report.data && (tile.class.is_some() || tile.properties.is_some()) {
                let (class_name, properties) =
                    (tile.class.unwrap_or_default().to_owned(), report.properties(tile.properties)?);
                tiles.push(MapTile { id, frame: tile.frame, class_name, properties });
            }
        }
        Ok(MapTileset {
            name: node.string("name"),
            class_name: node.string("class"),
            first_gid,
            sheet,
            first_frame: self.first_frame,
            frames: self.tiles.len() as u32,
            properties: report.properties(node.all("properties"))?,
            tiles,
        })
    }
}
