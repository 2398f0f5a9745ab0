//! Layers as commands, from the bottom up.

use std::collections::HashMap;

use glam::DVec2;
use multiplane_proto::command::Kind;
use multiplane_proto::set_parallax::Source;
use multiplane_proto::set_sheet::Image;
use multiplane_proto::{
    BatchKind, Columns, Error, MapLayer, MapLayerKind, ParallaxImage, SetBatch, SetParallax, SetRows,
    SetSheet, SetTilemap, Vec2,
};

use super::cells::CellReader;
use super::element::Node;
use super::grid::{Area, Grid, tip};
use super::images::{Images, Key, for_tinting};
use super::object::ObjectReader;
use super::output::Output;
use super::sprites::{self, Sprite};
use super::style::Style;
use super::texts::{self, Text};

const MAP_TEXT_BYTES: u64 = 1 << 26;

fn vec2(vector: DVec2) -> Option<Vec2> {
    Some(vector.to_array().into())
}

pub struct Layers<'a> {
    pub grid: &'a Grid,
    pub images: Images<'a>,
    pub cells: CellReader<'a>,
    pub objects: ObjectReader<'a>,
    pub output: Output,
    /// The scene's layer.
    pub number: i32,
    /// Of the whole map.
    pub offset: DVec2,
    /// The parallax origin on the plane, unless parallax is ignored.
    pub center: Option<DVec2>,
    /// The sheets of image layers, by image and whether it is for tinting.
    pub backdrops: HashMap<(Key<'a>, bool), u32>,
    pub reach: Reach,
    /// In the text objects so far.
    pub text_bytes: u64,
}

/// How far the layers reach, without the map's offset.
#[derive(Default)]
pub struct Reach {
    pub blocks: Option<Area>,
    pub filled: Option<Area>,
    pub offsets: Option<Area>,
}

impl<'a> Layers<'a> {
    /// Adds what a map or a group holds.
    pub fn add(&mut self, parent: Node<'a>, outer: &Style) -> Result<(), Error> {
        for node in parent.children() {
            let kind = match node.name() {
                "layer" => MapLayerKind::Tiles,
                "objectgroup" => MapLayerKind::Objects,
                "imagelayer" => MapLayerKind::Image,
                "group" => MapLayerKind::Group,
                "properties" | "tileset" | "editorsettings" => continue,
                _ => return Err(node.bad("this is not a kind of layer that can be drawn")),
            };
            let style = outer.within(node)?;
            self.output.report.charge(node, 4 + style.path.len())?;
            let mut layer = MapLayer {
                id: node.integer("id", 0..=u32::MAX)?.unwrap_or(0),
                name: node.string("name"),
                path: style.path.clone(),
                kind: kind.into(),
                class_name: node.string("class"),
                visible: style.visible,
                properties: self.output.report.properties(node.all("properties"))?,
                ..MapLayer::default()
            };
            match kind {
                MapLayerKind::Tiles => self.tiles(node, &style, &mut layer)?,
                MapLayerKind::Objects => self.objects(node, &style, &mut layer)?,
                MapLayerKind::Image => self.image(node, &style, &mut layer)?,
                _ => {}
            }
            self.output.info.layers.push(layer);
            if kind == MapLayerKind::Group {
                self.add(node, &style)?;
            } else {
                Area::sized(style.offset, DVec2::ZERO).add_to(&mut self.reach.offsets);
            }
        }
        Ok(())
    }

    fn tiles(&mut self, node: Node, style: &Style, layer: &mut MapLayer) -> Result<(), Error> {
        let sheet = self.output.tile_sheet(node, style.is_tinted())?;
        let id = self.output.id(node, |info| &mut info.tilemaps)?;
        let cells = self.cells.read(node, id)?;
        let corner = self.offset + style.offset + self.grid.tilemap_origin();
        let (origin, shift) = self.split(tip(corner + cells.rounding(self.grid)));
        self.output.commands.push(Kind::SetTilemap(Box::new(SetTilemap {
            id,
            sheet: Some(sheet),
            layer: Some(self.number),
            layout: Some(self.grid.layout),
            origin,
            shift,
            blend: style.blend.into(),
            tint: Some(style.tint(1.0)),
            visible: Some(style.visible),
            plane: Some(true),
            ..SetTilemap::default()
        })));
        self.output.commands.extend(cells.bands.into_iter().map(|band| Kind::SetTiles(band.into())));
        if let (Some(blocks), Some(filled)) = (cells.blocks, cells.filled) {
            blocks.add_to(&mut self.reach.blocks);
            if style.visible {
                filled.moved(style.offset).add_to(&mut self.reach.filled);
            }
        }
        (layer.sheet, layer.tilemap) = (Some(sheet), Some(id));
        layer.parallax = self.slide(node, style, Source::Tilemap(id))?;
        Ok(())
    }

    fn objects(&mut self, group: Node<'a>, style: &Style, layer: &mut MapLayer) -> Result<(), Error> {
        let (origin, place) = (self.offset + style.offset, self.output.info.layers.len() as u32);
        let top_down = group.choice("draworder", &[("topdown", true), ("index", false)])? != Some(false);
        let (mut sprites, mut texts) = (Vec::new(), Vec::new());
        for (index, node) in group.all("object").enumerate() {
            let object = self.objects.read(node)?;
            if self.output.report.data {
                let described = object.describe(node, place, origin, self.grid, &mut self.output.report)?;
                self.output.info.objects.push(described);
            }
            let order = (if top_down { object.position.y + 0.0 } else { 0.0 }, index);
            sprites.extend(Sprite::of(&object, order, origin, self.grid));
            // A template's text is copied for each object that uses it.
            self.text_bytes += object.text().map_or(0, |text| text.text().len() as u64);
            node.check_limit("bytes of text in a map", self.text_bytes, MAP_TEXT_BYTES)?;
            texts.extend(Text::of(&object, order, self.grid)?);
        }
        sprites.sort_by(|a, b| a.order.0.total_cmp(&b.order.0));
        texts.sort_by(|a, b| a.order.0.total_cmp(&b.order.0));
        let (under, over) = texts::around(texts, &sprites);

        self.texts(group, style, &under, layer)?;
        if !sprites.is_empty() {
            let sheet = Some(self.output.tile_sheet(group, style.is_tinted())?);
            let columns = sprites::columns(&sprites, |opacity| style.tint(opacity));
            let id =
                self.batch(group, style, SetBatch { sheet, ..SetBatch::default() }, sprites.len(), columns)?;
            (layer.sheet, layer.batch) = (sheet, Some(id));
            layer.parallax = self.slide(group, style, Source::Batch(id))?;
        }
        self.texts(group, style, &over, layer)
    }

    fn texts(
        &mut self,
        group: Node,
        style: &Style,
        texts: &[Text],
        layer: &mut MapLayer,
    ) -> Result<(), Error> {
        if !texts.is_empty() {
            let batch = SetBatch { kind: BatchKind::Texts.into(), ..SetBatch::default() };
            let columns = texts::columns(texts, |opacity| style.tint(opacity));
            let id = self.batch(group, style, batch, texts.len(), columns)?;
            layer.texts.push(id);
            self.slide(group, style, Source::Batch(id))?;
        }
        Ok(())
    }

    fn batch(
        &mut self,
        group: Node,
        style: &Style,
        rest: SetBatch,
        rows: usize,
        columns: Columns,
    ) -> Result<u32, Error> {
        let id = self.output.id(group, |info| &mut info.batches)?;
        let (origin, shift) = self.split(self.offset + style.offset);
        let batch = SetBatch {
            id,
            layer: Some(self.number),
            blend: style.blend.into(),
            origin,
            shift,
            all_worlds: Some(true),
            visible: Some(style.visible),
            plane: Some(true),
            ..rest
        };
        let rows = SetRows { batch: id, count: Some(rows as u32), columns: Some(columns.into()) };
        self.output.commands.extend([Kind::SetBatch(batch), Kind::SetRows(rows)]);
        Ok(id)
    }

    fn image(&mut self, node: Node, style: &Style, layer: &mut MapLayer) -> Result<(), Error> {
        let Some((image, key)) = self.images.read(node)? else { return Ok(()) };
        let key = key.map(|key| (key, style.is_tinted()));
        let sheet = match key.and_then(|key| self.backdrops.get(&key)) {
            Some(&sheet) => sheet,
            None => {
                let image = style.is_tinted().then(|| for_tinting(&image)).flatten().unwrap_or(image);
                self.output.sheet(node, SetSheet { image: Some(Image::Raw(image)), ..SetSheet::default() })?
            }
        };
        self.backdrops.extend(key.map(|key| (key, sheet)));
        let parallax = SetParallax {
            source: Some(Source::Image(ParallaxImage { sheet, ..ParallaxImage::default() })),
            offset: vec2(tip(self.offset + style.offset + self.grid.screen_origin())),
            layer: Some(self.number),
            repeat_x: node.flag("repeatx")?.unwrap_or(false),
            repeat_y: node.flag("repeaty")?.unwrap_or(false),
            blend: style.blend.into(),
            tint: Some(style.tint(1.0)),
            enabled: Some(style.visible),
            ..SetParallax::default()
        };
        (layer.sheet, layer.parallax) = (Some(sheet), Some(self.parallax(node, style, parallax)?));
        Ok(())
    }

    /// The origin and the shift that draw a layer at `place`. Storeys all have the depth of the ground.
    fn split(&self, place: DVec2) -> (Option<Vec2>, Option<Vec2>) {
        let origin = if self.grid.has_storeys() { place.with_y(self.offset.y) } else { place };
        (vec2(origin), vec2(place - origin))
    }

    /// Gives a tilemap or a batch its parallax, if it has any. That goes wherever its source is moved.
    fn slide(&mut self, node: Node, style: &Style, source: Source) -> Result<Option<u32>, Error> {
        let parallax = SetParallax { source: Some(source), ..SetParallax::default() };
        let moves = self.center.is_some() && style.parallax != DVec2::ONE;
        moves.then(|| self.parallax(node, style, parallax)).transpose()
    }

    fn parallax(&mut self, node: Node, style: &Style, rest: SetParallax) -> Result<u32, Error> {
        let id = self.output.id(node, |info| &mut info.parallaxes)?;
        let (factor, center) = (self.center.and(vec2(1.0 - style.parallax)), self.center.and_then(vec2));
        let parallax = SetParallax { id, factor, center, plane: true, ..rest };
        self.output.commands.push(Kind::SetParallax(parallax.into()));
        Ok(id)
    }
}
