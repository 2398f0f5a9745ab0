//! The one quad of a mask that is a rectangle or a frame.

use std::sync::{Arc, LazyLock};

use glam::DVec2;

use super::camera::Projection;
use super::members::Look;
use super::pane::{Outline, Pane};
use super::sink::Sink;
use super::turned::Sprite;
use crate::draw::{Paint, Quad, Region, Shape, Texture};
use crate::state::Sheet;

/// One white texel.
static WHITE: LazyLock<(Arc<Texture>, Region)> = LazyLock::new(|| {
    let mut texture = Texture::with_room(1, 1);
    let region = texture.add([1, 1], false, |texels| texels.fill(u32::MAX));
    texture.close(1);
    (Arc::new(texture), region)
});

pub(super) fn add(
    frame: Option<(&Sheet, u32)>,
    outline: Outline,
    look: Look,
    projection: &Projection,
    sink: &mut Sink,
) {
    let blank = Quad { paint: Paint::Nearest as u8, ..look.blank(look.tinted([u16::MAX; 4])) };
    let Some((sheet, frame)) = frame else {
        let (texture, region) = &*WHITE;
        let quad = Quad {
            bounds: Pane::of_size(projection.size.as_ivec2()).bounds(),
            texture: sink.texture(texture),
            ..blank
        };
        let shift_and_outline = Shape::shift_for(1, 1) | region.outline << 8;
        sink.cut_to(outline);
        return sink.add(1, |run| {
            run.add(quad.of(region), [Shape { u: [0; 3], v: [0; 3], last: [0; 2], shift_and_outline }])
        });
    };
    let ([from, to], lengths) = (sheet.details[frame as usize].whole, outline.sides.lengths());
    let (scale, turn) = (lengths / (to - from), outline.sides.scaled(lengths.recip()));
    let frame = sheet.frame_at(frame as usize, scale);
    let sprite = Sprite { frame: &frame, at: DVec2::ZERO, scale, linear: sheet.linear };
    let paint = if sheet.linear { Paint::Linear } else { Paint::Nearest } as u8;
    let (pixels, origin) = (projection.of_pixels(), outline.corner - turn.of(from * scale));
    let quad = Quad { paint, texture: sink.texture(&sheet.texture), ..blank };
    sink.add(1, |run| _ = sprite.add(quad, &pixels, origin, || turn, false, run));
}
