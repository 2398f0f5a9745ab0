//! Laying out a frame's pictures in its output.

use multiplane_proto::{Error, Format, limits};

use crate::draw::{DrawList, Pass};
use crate::state::{Scene, View};

/// Fills the list's passes: one for each camera of each view.
pub(super) fn lay_out(scene: &Scene, views: &[u32], list: &mut DrawList) -> Result<(), Error> {
    list.passes.clear();
    list.pictures.clear();
    list.probes.clear();
    let (mut pixels, mut cameras, mut id_bytes, mut depth_bytes, mut picture_bytes) = (0, 0, 0, 0, 0);
    for (at, &id) in views.iter().enumerate() {
        let view = scene.views.get(id).ok_or_else(|| Error::unknown("render", "view", id).at_row(at))?;
        (pixels, cameras) = (pixels + view.pixels(), cameras + view.cameras.len() as u64);
        let area = view.size[0] as usize * view.size[1] as usize * view.cameras.len();
        id_bytes += if view.ids { 4 * area } else { 0 };
        depth_bytes += if view.depth { 4 * area } else { 0 };
        picture_bytes += area * view.format.channels();
    }
    Error::check_limit("render", "pixels in a frame", pixels, limits::FRAME_PIXELS)?;
    Error::check_limit("render", "cameras in a frame", cameras, limits::OBJECTS)?;

    // The id and depth images come first, so that they are aligned with no padding.
    let (mut next_bin, mut next_ids, mut next_depth, mut next_picture) =
        (0, 0, id_bytes, id_bytes + depth_bytes);
    let mut next_large = next_picture + picture_bytes;
    let take = |next: &mut usize, length: usize| std::mem::replace(next, *next + length);
    for view in views.iter().filter_map(|&id| scene.views.get(id)) {
        let ([width, height], drawn) = (view.size.map(|side| side as usize), view.drawn_size());
        let (background, format, channels_first) = (background(view), view.format, view.channels_first);
        for _ in view.cameras.iter() {
            let offset = take(&mut next_picture, width * height * format.channels());
            let ids = view.ids.then(|| take(&mut next_ids, 4 * width * height));
            let depth = view.depth.then(|| take(&mut next_depth, 4 * width * height));
            let picture = Pass {
                width,
                height,
                background,
                format,
                channels_first,
                first_bin: next_bin,
                offset,
                ids,
                depth,
            };
            let mut pass = picture;
            if drawn != view.size {
                let [width, height] = drawn.map(|side| side as usize);
                let offset = take(&mut next_large, 4 * width * height);
                let ids = view.ids.then(|| take(&mut next_large, 4 * width * height));
                pass = Pass {
                    width,
                    height,
                    format: Format::Rgba,
                    channels_first: false,
                    offset,
                    ids,
                    ..picture
                };
            }
            next_bin += pass.bin_count();
            list.passes.push(pass);
            list.pictures.push(picture);
        }
    }
    list.bytes = next_large;
    Ok(())
}

fn background(view: &View) -> [u16; 4] {
    premultiplied_background(view.background | if view.format == Format::Rgba { 0 } else { 255 })
}

/// From 0xRRGGBBAA.
pub(super) fn premultiplied_background(color: u32) -> [u16; 4] {
    let [r, g, b, a] = color.to_be_bytes().map(u32::from);
    [r, g, b, 255].map(|channel| ((channel * a * 256 + 127) / 255) as u16)
}
