//! Text objects as the rows of a batch.

use glam::DVec2;
use multiplane_proto::limits::{TEXT_BYTES, TEXT_SIZE};
use multiplane_proto::{Columns, Error, Lists};

use super::cells::each;
use super::grid::{Area, Grid};
use super::object::Object;
use super::sprites::Sprite;

/// The most pairs of a text and a tile object that are tested for overlap in a layer.
const PAIRS: usize = 1 << 22;

pub struct Text<'a> {
    /// What a layer that draws from the top down sorts by, and then its place in the layer.
    pub order: (f64, usize),
    text: &'a str,
    /// The point of its box that it is aligned to: as a fraction of the box, and on the plane.
    anchor: DVec2,
    pivot: DVec2,
    area: Area,
    rotation: f64,
    size: u32,
    wrap: f64,
    align: u8,
    color: u32,
    opacity: f64,
    visible: bool,
    id: u32,
}

impl<'a> Text<'a> {
    pub fn of(object: &Object<'a>, order: (f64, usize), grid: &Grid) -> Result<Option<Text<'a>>, Error> {
        let Some(node) = object.text() else { return Ok(None) };
        node.check_limit("bytes of text", node.text().len() as u64, TEXT_BYTES)?;
        let across = [("left", (0, 0.0)), ("center", (1, 0.5)), ("right", (2, 1.0)), ("justify", (3, 0.0))];
        let (align, x) = node.choice("halign", &across)?.unwrap_or_default();
        let y = node.choice("valign", &[("top", 0.0), ("center", 0.5), ("bottom", 1.0)])?.unwrap_or_default();
        // The box is upright on the plane in an isometric map too, and turns about its top left corner.
        let (sin, cos) = libm::sincos(object.rotation);
        let point =
            |part: DVec2| grid.project(object.position) + DVec2::new(cos, sin).rotate(part * object.size);
        Ok(Some(Text {
            order,
            text: node.text(),
            anchor: DVec2::new(x, y),
            pivot: point(DVec2::new(x, y)),
            area: Area::turned(point(DVec2::splat(0.5)), object.size, object.rotation),
            rotation: object.rotation,
            size: node.integer("pixelsize", 0..=TEXT_SIZE as u32)?.unwrap_or(16),
            wrap: if node.flag("wrap")? == Some(true) { object.size.x.max(0.0) } else { 0.0 },
            align,
            color: node.color("color")?.unwrap_or(0xff),
            opacity: object.opacity(),
            visible: !object.hidden,
            id: object.id,
        }))
    }

    /// Whether the tile objects that it overlaps, of which there must be some, all come after it.
    fn is_under(&self, sprites: &[Sprite]) -> bool {
        let first = sprites.iter().find(|sprite| sprite.visible && sprite.area.overlaps(self.area));
        first.is_some_and(|sprite| self.order < sprite.order)
    }
}

/// Those to draw under a layer's tile objects, and those to draw over them. The tile objects stay one batch,
/// so that a client can address them all.
pub fn around<'a>(texts: Vec<Text<'a>>, sprites: &[Sprite]) -> (Vec<Text<'a>>, Vec<Text<'a>>) {
    let few = texts.len().saturating_mul(sprites.len()) <= PAIRS;
    texts.into_iter().partition(|text| few && text.is_under(sprites))
}

/// `tint` gives a text's tint from its opacity.
pub fn columns(texts: &[Text], tint: impl Fn(f64) -> u32) -> Columns {
    let ends = texts.iter().scan(0, |end, text| {
        *end += text.text.len() as u32;
        Some(end.to_le_bytes())
    });
    Columns {
        xy: each(texts, |text| [text.pivot.x as f32, text.area.max.y as f32]),
        z: each(texts, |text| (f64::from(text.area.max.y as f32) - text.pivot.y) as f32),
        rotation: each(texts, |text| text.rotation as f32),
        anchor: each(texts, |text| text.anchor.as_vec2().to_array()),
        size: each(texts, |text| text.size as f32),
        wrap: each(texts, |text| text.wrap as f32),
        align: each(texts, |text| text.align),
        fill: each(texts, |text| text.color.to_be_bytes()),
        tint: each(texts, |text| tint(text.opacity).to_be_bytes()),
        visible: each(texts, |text| u8::from(text.visible)),
        id: each(texts, |text| text.id),
        text: Some(Lists {
            items: texts.iter().map(|text| text.text).collect::<String>().into(),
            ends: Some(ends.flatten().collect()),
        }),
        ..Columns::default()
    }
}
