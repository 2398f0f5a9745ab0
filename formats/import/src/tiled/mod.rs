//! Maps made with Tiled. Both formats are parsed into one tree, and that becomes ordinary commands.

mod cells;
mod element;
mod encoding;
mod grid;
mod images;
mod json;
mod layers;
mod object;
mod output;
mod palette;
mod properties;
mod sheet;
mod sources;
mod sprites;
mod style;
mod texts;
mod tileset;
mod xml;

use std::collections::HashMap;

use glam::DVec2;
use multiplane_proto::command::Kind;
use multiplane_proto::{Error, ErrorCode, LoadMap, MapInfo, Rect};
use prost::Message;

use self::cells::CellReader;
use self::grid::{Area, Grid};
use self::images::Images;
use self::layers::{Layers, Reach};
use self::object::ObjectReader;
use self::output::Output;
use self::palette::Palette;
use self::sheet::Sheet;
use self::sources::Sources;
pub(crate) use self::sources::references;
use self::style::Style;
use crate::document::Files;

/// The commands that draw a map, in order, and what its client is told.
pub fn read_map(load: LoadMap) -> Result<(Vec<Kind>, MapInfo), Error> {
    let offset = DVec2::from(<[f64; 2]>::from(load.offset.unwrap_or_default()));
    if !offset.is_finite() {
        return Err(Error::new(ErrorCode::NotFinite, "offset", format!("{offset} is not finite")));
    }
    let document = load.document.as_ref().ok_or_else(|| Error::missing("document"))?;
    let sources = Sources::gather(Files::new(document)?)?;
    let map = sources.map()?;
    let grid = Grid::read(map)?;
    let (mut images, mut sheet) = (Images::new(&sources), Sheet::default());
    let palette = Palette::read(&sources, &grid, &mut sheet, &mut images)?;
    let center = offset + grid.screen_origin() + map.pair(["parallaxoriginx", "parallaxoriginy"], 0.0)?;
    let mut layers = Layers {
        grid: &grid,
        images,
        cells: CellReader {
            grid: &grid,
            palette: &palette,
            frames: sheet.frames.len(),
            declared: 0,
            sent: 0,
        },
        objects: ObjectReader { sources: &sources, palette: &palette, templates: HashMap::new() },
        output: Output::new(&load, map, sheet)?,
        number: load.layer.unwrap_or(-1),
        offset,
        center: (!load.no_parallax).then_some(center),
        backdrops: HashMap::new(),
        reach: Reach::default(),
        text_bytes: 0,
    };
    layers.add(map, &Style::MAP)?;

    let Layers { output: Output { commands, info, mut report, .. }, reach, .. } = layers;
    let rect = |Area { min, max }| {
        let (corner, size) = (min + offset, max - min);
        Rect::from([corner.x, corner.y, size.x, size.y])
    };
    let mut bounds = grid.export_area(reach.blocks);
    if let Some(Area { min, max }) = reach.offsets {
        bounds.min += min.floor().min(DVec2::ZERO);
        bounds.max += max.ceil().max(DVec2::ZERO);
    }
    let tilesets = palette.tilesets.iter().zip(&palette.first_gids);
    let tilesets = tilesets.map(|(tileset, &first)| tileset.describe(first, load.first_id, &mut report));
    let info = MapInfo {
        tilesets: tilesets.collect::<Result<_, _>>()?,
        width: grid.size[0],
        height: grid.size[1],
        infinite: grid.infinite,
        layout: Some(grid.layout),
        bounds: Some(rect(bounds)),
        filled: reach.filled.map(rect),
        background: map.color("backgroundcolor")?,
        class_name: map.string("class"),
        properties: report.properties(map.all("properties"))?,
        ..info
    };
    report.check(map, info.encoded_len())?;
    Ok((commands, info))
}
