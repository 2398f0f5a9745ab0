//! The sheet that a map's tilesets share, and the cutting of their images into tiles.

use std::collections::HashMap;

use glam::{DVec2, UVec2};
use multiplane_proto::limits::{SHEET_FRAMES, SHEET_SIDE};
use multiplane_proto::{Clip, Error, RawImage, SheetFrame, Trim};

use super::element::Node;
use super::images::{Images, Key};

#[derive(Default)]
pub struct Sheet<'a> {
    pub pages: Vec<RawImage>,
    pub frames: Vec<SheetFrame>,
    pub clips: Vec<Clip>,
    places: HashMap<Key<'a>, u32>,
    clip_frames: u64,
}

impl<'a> Sheet<'a> {
    /// Adds the image of a tileset or a tile, if it has one, and returns a frame that covers it.
    fn page(&mut self, owner: Node, images: &mut Images<'a>) -> Result<Option<SheetFrame>, Error> {
        let Some((image, key)) = images.read(owner)? else { return Ok(None) };
        let (width, height, next) = (image.width, image.height, self.pages.len() as u32);
        let page = key.map_or(next, |key| *self.places.entry(key).or_insert(next));
        if page == next {
            self.pages.push(image);
        }
        Ok(Some(SheetFrame { width, height, page, ..SheetFrame::default() }))
    }

    fn reserve(&self, node: Node, more: u64) -> Result<(), Error> {
        node.check_limit("tiles in the map's tilesets", self.frames.len() as u64 + more, SHEET_FRAMES)
    }

    pub fn add_clip(&mut self, node: Node, clip: Clip) -> Result<u32, Error> {
        self.clip_frames += clip.frames.len() as u64;
        node.check_limit("frames in the map's animations", self.clip_frames, SHEET_FRAMES)?;
        self.clips.push(clip);
        Ok(self.clips.len() as u32 - 1)
    }

    pub fn add(&mut self, node: Node, frame: SheetFrame) -> Result<u32, Error> {
        self.reserve(node, 1)?;
        self.frames.push(frame);
        Ok(self.frames.len() as u32 - 1)
    }
}

/// A frame that draws nothing.
pub fn blank() -> SheetFrame {
    SheetFrame { trim: Some(Trim { width: 1, height: 1, ..Trim::default() }), ..SheetFrame::default() }
}

#[derive(Clone, Default)]
pub struct Tile<'a> {
    /// Its part of a page, unless it has no image.
    pub cut: Option<SheetFrame>,
    pub class: Option<&'a str>,
    pub properties: Option<Node<'a>>,
    pub animation: Option<Node<'a>>,
    /// A step of its animation that shows no tile. That is an error only where the map uses this one.
    pub broken_step: Option<Node<'a>>,
    pub frame: u32,
    /// The frame for cells that swap its x and y.
    pub swapped: u32,
    pub clip: Option<u32>,
}

pub fn size(cut: &SheetFrame) -> DVec2 {
    UVec2::new(cut.width, cut.height).as_dvec2()
}

/// The tiles of a tileset, by id. They have no frames yet.
pub fn read_tiles<'a>(
    node: Node<'a>,
    sheet: &mut Sheet<'a>,
    images: &mut Images<'a>,
) -> Result<Vec<Tile<'a>>, Error> {
    let texels = 0..=SHEET_SIDE as u32;
    let mut tiles = Vec::new();
    let page = sheet.page(node, images)?;
    if let Some(page) = &page {
        let side = |key| node.required(key, 1..=SHEET_SIDE as u32);
        let (width, height) = (side("tilewidth")?, side("tileheight")?);
        let margin = node.integer("margin", texels.clone())?.unwrap_or(0);
        let spacing = node.integer("spacing", texels.clone())?.unwrap_or(0);
        // Tiled goes by the image, not by the columns and the count that the file states.
        let starts = |whole: u32, side: u32| {
            (margin..(whole + 1).saturating_sub(side)).step_by((side + spacing) as usize)
        };
        let (columns, rows) = (starts(page.width, width), starts(page.height, height));
        sheet.reserve(node, (columns.len() * rows.len()) as u64)?;
        let cuts = rows
            .flat_map(|y| columns.clone().map(move |x| SheetFrame { x, y, width, height, ..page.clone() }));
        tiles.extend(cuts.map(|cut| Tile { cut: Some(cut), ..Tile::default() }));
    }
    for node in node.all("tile") {
        let id = node.required("id", 0..=u32::MAX)? as usize;
        if id >= tiles.len() {
            // Its image has shrunk since, and no cell may use it.
            if page.is_some() {
                continue;
            }
            sheet.reserve(node, id as u64 + 1)?;
            tiles.resize_with(id + 1, Tile::default);
        }
        let tile = &mut tiles[id];
        tile.class = node.get("class").or(node.get("type")).or(tile.class);
        tile.properties = node.child("properties").or(tile.properties);
        tile.animation = node.child("animation").or(tile.animation);
        if page.is_none()
            && let Some(whole) = sheet.page(node, images)?
        {
            let part = |key, whole: u32| node.integer(key, 0..=whole - 1).map(Option::unwrap_or_default);
            let (x, y) = (part("x", whole.width)?, part("y", whole.height)?);
            let side = |key, rest| {
                Ok::<_, Error>(node.integer(key, 0..=rest)?.filter(|&side| side > 0).unwrap_or(rest))
            };
            let (width, height) = (side("width", whole.width - x)?, side("height", whole.height - y)?);
            tile.cut = Some(SheetFrame { x, y, width, height, ..whole });
        }
    }
    Ok(tiles)
}
