//! `multiplane render`: a map as a PNG. It is drawn and compressed in strips, so it may be far larger than
//! a view, or than memory.

mod framing;
mod png;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, anyhow};
use glam::{DVec2, UVec2};
use multiplane_client::{
    Camera, Error, Image, Map, MapOptions, Parallax, Pending, Scene, Transport, ViewOptions,
};
use multiplane_proto::Vec2;
use signal_hook::consts::{SIGINT, SIGTERM};

use self::framing::{Choice, Framing};
use self::png::Png;
use crate::options;

const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// A map made with Tiled, as XML or JSON.
    file: PathBuf,
    /// Where to save the picture.
    #[arg(long, value_name = "FILE.png", value_parser = options::png_path)]
    out: PathBuf,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    daemon: options::Daemon,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let options = MapOptions::file(&args.file)?.data(false).parallax(args.choice.has_camera());
    let server = args.daemon.open(Transport::Auto)?;
    let scene = server.scene().wait()?;
    let map = scene.load(options).wait().map_err(|error| match error {
        // The rule names the file and the element, and the user wrote no frame.
        Error::Rejected(error) if error.field.contains("document") => anyhow!(error.rule),
        error => anyhow!(error).context(format!("cannot load {}", args.file.display())),
    })?;
    let framing = Framing::new(&args.choice, map.info()).with_context(|| args.file.display().to_string())?;
    if let Some(options) = args.choice.to_show_all(map.info()) {
        eprintln!(
            "warning: some cells lie outside of the picture that Tiled exports; to see them, add {options}"
        );
    }

    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            INTERRUPTED.into(),
            Arc::clone(&interrupted),
        )?;
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    let saved = save(&scene, &map, &framing, &args.out, &interrupted);
    if interrupted.load(Ordering::Relaxed) && saved.is_err() {
        return Ok(INTERRUPTED.into());
    }
    saved?;
    println!("{}: {}x{}", args.out.display(), framing.size.x, framing.size.y);
    Ok(ExitCode::SUCCESS)
}

/// The picture gets its name only once it is whole.
fn save(
    scene: &Scene,
    map: &Map,
    framing: &Framing,
    out: &Path,
    interrupted: &AtomicBool,
) -> anyhow::Result<()> {
    let unwritable = || format!("cannot write {}", out.display());
    let mut draft = tempfile::Builder::new();
    draft.suffix(".part").permissions(Permissions::from_mode(0o666));
    let draft = draft.tempfile_in(out.parent().unwrap_or(Path::new("."))).with_context(unwritable)?;
    let mut png = Png::new(draft.as_file(), framing.size).with_context(unwritable)?;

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
        anyhow::ensure!(!interrupted.load(Ordering::Relaxed), "interrupted");
        // The next strip is drawn while this one is compressed.
        strips.peek();
        png.add(&images).with_context(unwritable)?;
        progress.inc(part.y.into());
    }
    progress.finish_and_clear();
    png.finish().with_context(unwritable)?;
    draft.persist(out).with_context(unwritable)?;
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
