//! Tile objects as the rows of a batch.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3};

use glam::DVec2;
use multiplane_proto::{Columns, Orientation};

use super::cells::each;
use super::grid::{Area, Grid, tip};
use super::object::Object;
use super::palette::flip;
use super::sheet::size;

pub struct Sprite {
    /// What a layer that draws from the top down sorts by, and then its place in the layer.
    pub order: (f64, usize),
    pub area: Area,
    center: DVec2,
    /// The y of the lowest point of its box, which is what it sorts by among sprites.
    foot: f32,
    rotation: f64,
    scale: DVec2,
    flip: u8,
    frame: u32,
    clip: i32,
    opacity: f64,
    pub visible: bool,
    id: u32,
}

impl Sprite {
    /// `offset` is that of its layer, and is not added.
    pub fn of(object: &Object, order: (f64, usize), offset: DVec2, grid: &Grid) -> Option<Sprite> {
        let (found, gid) = object.tile?;
        let (tileset, image) = (found.tileset, size(found.cut));
        let scale = tileset.scale(image, object.size);
        // Tiled mirrors and turns a tile within its box, so a sprite is placed by the middle of that.
        let mut middle = (0.5 - tileset.alignment) * object.size + tileset.offset * scale;
        let (mut flip, mut turn) = (flip(gid, grid), 0.0);
        if grid.is(Orientation::Hexagonal) {
            turn = f64::from(flip >> 2) * FRAC_PI_3;
        } else if flip & 4 != 0 {
            (flip, turn) = ((flip >> 1 & 1) | (!flip & 1) << 1, FRAC_PI_2);
            middle += (object.size.y - object.size.x) / 2.0;
        }
        let (sin, cos) = libm::sincos(object.rotation);
        let anchor = grid.project(object.position);
        let down = DVec2::new(sin, cos) * object.size;
        let foot = anchor.y + down.dot(0.5 - tileset.alignment) + down.abs().element_sum() / 2.0;
        let center = anchor + DVec2::new(cos, sin).rotate(middle);
        let corner = offset + center - image * scale / 2.0;
        Some(Sprite {
            order,
            area: Area::turned(center, image * scale, object.rotation + turn),
            center: center + (tip(corner) - corner),
            foot: foot as f32,
            rotation: object.rotation + turn,
            // The frame has the scale that it needs in a cell.
            scale: scale / tileset.scale(image, tileset.target(found.cut)),
            flip: flip & 3,
            frame: found.tile.frame,
            clip: found.tile.clip.map_or(-1, |clip| clip as i32),
            opacity: object.opacity(),
            visible: !object.hidden,
            id: object.id,
        })
    }
}

/// `tint` gives a sprite's tint from its opacity.
pub fn columns(sprites: &[Sprite], tint: impl Fn(f64) -> u32) -> Columns {
    let mut columns = Columns {
        xy: each(sprites, |sprite| [sprite.center.x as f32, sprite.foot]),
        z: each(sprites, |sprite| (f64::from(sprite.foot) - sprite.center.y) as f32),
        frame: each(sprites, |sprite| sprite.frame),
        rotation: each(sprites, |sprite| sprite.rotation as f32),
        scale: each(sprites, |sprite| sprite.scale.as_vec2().to_array()),
        flip: each(sprites, |sprite| sprite.flip),
        tint: each(sprites, |sprite| tint(sprite.opacity).to_be_bytes()),
        visible: each(sprites, |sprite| u8::from(sprite.visible)),
        id: each(sprites, |sprite| sprite.id),
        ..Columns::default()
    };
    if sprites.iter().any(|sprite| sprite.clip >= 0) {
        columns.clip = each(sprites, |sprite| sprite.clip);
        // In step with the cells that hold the same tile.
        columns.start = each(sprites, |_| 0_i64);
    }
    columns
}
