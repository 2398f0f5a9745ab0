//! A map is drawn and compressed in strips, so its picture may be far larger than a view, or than memory.

mod framing;

use std::process::ExitCode;

use anyhow::Context;
use glam::{DVec2, UVec2};
use multiplane_client::{Camera, Error, Image, Map, MapOptions, Parallax, Pending, Scene, ViewOptions};
use multiplane_proto::{Document, Vec2};

use self::framing::Framing;
use super::Args;
use super::draft::{self, Draft};
use crate::options;

pub fn run(args: &Args, document: Document) -> anyhow::Result<ExitCode> {
    let options = MapOptions::document(document).data(false).parallax(args.choice.has_camera());
    let server = args.open()?;
    let scene = server.scene().wait()?;
    let map = scene.load(options).wait().map_err(|error| args.explain(error))?;
    let framing = Framing::new(&args.choice, map.info()).with_context(|| args.file.display().to_string())?;
    if let Some(options) = args.choice.to_show_all(map.info()) {
        eprintln!(
            "warning: some cells lie outside of the picture that Tiled exports; to see them, add {options}"
        );
    }

    draft::save(&args.out, framing.size, |draft| draw(&scene, &map, &framing, draft))
}

fn draw(scene: &Scene, map: &Map, framing: &Framing, draft: &mut Draft) -> anyhow::Result<()> {
    let (part, layers) = (framing.part(), sliding_layers(scene, map)?);
    let view = scene.view(ViewOptions::new().size(part.x, part.y).background([0; 4])).wait()?;
    let draw = |top| -> Vec<Pending<Image>> {
        let parts = (0..framing.size.x).step_by(part.x as usize).map(|left| {
            let center = framing.at(UVec2::new(left, top).as_dvec2() + part.as_dvec2() / 2.0);
            // The camera moves from part to part, and parallax must not show that.
            for (layer, factor, offset) in &layers {
                let offset = offset + factor * (framing.center - center);
                layer.set_offset(offset.x, offset.y);
            }
            view.camera(Camera::new().center(center.x, center.y).zoom(framing.zoom));
            view.redraw()
        });
        parts.collect()
    };
    let progress = options::progress(framing.size.y.into());
    let mut strips = (0..framing.size.y).step_by(part.y as usize).map(draw).peekable();
    while let Some(strip) = strips.next() {
        let images = strip.into_iter().map(Pending::wait).collect::<Result<Vec<_>, _>>()?;
        // The next strip is drawn while this one is compressed.
        strips.peek();
        draft.add(&images)?;
        progress.inc(part.y.into());
    }
    progress.finish_and_clear();
    Ok(())
}

/// The parallax layers that move with the camera, with their factors and offsets.
fn sliding_layers(scene: &Scene, map: &Map) -> Result<Vec<(Parallax, DVec2, DVec2)>, Error> {
    let vector = |vector: Option<Vec2>| DVec2::from_array(vector.unwrap_or_default().into());
    // Both are in order of id.
    let settings = scene.list().wait()?.parallaxes.into_iter().filter_map(|info| info.parallax);
    let layers = map.layers().filter_map(|layer| layer.parallax).zip(settings);
    let layers = layers.map(|(layer, set)| (layer, vector(set.factor), vector(set.offset)));
    Ok(layers.filter(|&(_, factor, _)| factor != DVec2::ZERO).collect())
}
