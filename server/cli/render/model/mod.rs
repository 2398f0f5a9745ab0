//! A model is first drawn small and plain white. That *preview* shows how much of its box it fills, and how much light
//! its own lights give it.

mod framing;
mod lighting;

use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};
use glam::{DVec2, UVec2};
use multiplane_client::{
    BatchOptions, Error, MaterialOptions, MeshOptions, Rows, SceneOptions, Tick, ViewOptions,
};
use multiplane_proto::limits::VIEW_SIDE;
use multiplane_proto::{Document, MeshInfo};

use self::framing::Framing;
use super::choice::Pose;
use super::{Args, draft};

const SIZE: [u32; 2] = [1024, 768];
const ANGLE: DVec2 = DVec2::new(35.0, 20.0);
/// Anything much thinner than one of its pixels may be cut off by the picture's edge.
const PREVIEW: UVec2 = UVec2::splat(384);
const TICK_RATE: f64 = 1e6;

pub fn run(args: &Args, document: Document) -> anyhow::Result<ExitCode> {
    let (name, size) = (args.file.display(), UVec2::from(args.choice.size.unwrap_or(SIZE)));
    ensure!(
        u64::from(size.max_element()) <= VIEW_SIDE,
        "a model's picture is at most {VIEW_SIDE} pixels a side: choose a smaller --size"
    );
    let (server, options) = (args.open()?, MeshOptions::from(document));
    let mesh = server.mesh(options.clone()).wait().map_err(|error| args.explain(error))?;
    let info = mesh.info();
    ensure!(info.parts > 0, "{name} has lights, and no mesh for them to show");
    let clip = clip(&args.pose, &info).with_context(|| name.to_string())?;
    if !info.ignored.is_empty() {
        eprintln!("warning: {name} uses what is not drawn: {}", info.ignored.join(", "));
    }

    let corners = clip.map_or([info.least, info.most], |clip| {
        [info.clip_least.get(clip).copied(), info.clip_most.get(clip).copied()]
    });
    let mut framing = Framing::new(
        corners.map(|corner| <[f64; 3]>::from(corner.unwrap_or_default()).into()),
        args.pose.angle.unwrap_or(ANGLE),
    );
    let tick = Tick::At((args.pose.time.unwrap_or(0.0) * TICK_RATE).round() as u64);
    let draw = || -> Result<_, Error> {
        let scene = server.scene_with(SceneOptions::new().tick_rate(TICK_RATE)).wait()?;
        let white = server.material(MaterialOptions::new().roughness(1.0).double_sided(true)).wait()?;
        let batch = scene.meshes(&mesh, Some(&white), BatchOptions::new()).wait()?;
        batch.set(Rows::new().position(&[[0.0; 3]]).clip(clip.map_or(-1, |clip| clip as i32)).start(0));
        let studio = lighting::Studio::new(&scene, info.lights > 0)?;
        let view = scene.view(ViewOptions::new().size(PREVIEW.x, PREVIEW.y).background([0; 4])).wait()?;
        view.eye(framing.eye(PREVIEW, 1.0));
        let (preview, own) = studio.meter(|| view.render_at(tick).wait())?;
        // A clip keeps its whole box in view, so that pictures of it make a steady film.
        if clip.is_none() {
            framing.tighten(&preview);
        }
        if own.brightness < 1.0 {
            mesh.replace(options.brightness(own.brightness)).wait()?;
        }
        studio.light(own, framing.orientation);
        batch.set_material(None)?;
        view.configure(ViewOptions::new().size(size.x, size.y));
        view.eye(framing.eye(size, args.choice.zoom.unwrap_or(1.0)));
        view.redraw().wait()
    };
    let image = draw().map_err(|error| match error {
        Error::Rejected(error) => anyhow!(error.rule),
        error => anyhow!(error),
    });
    let image = image.with_context(|| format!("cannot draw {name}"))?;
    if image.data.as_chunks().0.iter().all(|&[_, _, _, alpha]| alpha == 0) {
        eprintln!(
            "warning: nothing of {name} shows from here; its faces may point away, so try another --angle or --zoom"
        );
    }
    draft::save(&args.out, size, |draft| draft.add(&[image]))
}

/// The place of the clip that was asked for.
fn clip(pose: &Pose, info: &MeshInfo) -> anyhow::Result<Option<usize>> {
    let Some(wanted) = pose.clip.as_deref().or(pose.time.map(|_| "0")) else { return Ok(None) };
    ensure!(!info.clips.is_empty(), "it has no clips, so --clip and --time do not apply");
    let named = |same: fn(&str, &str) -> bool| {
        pose.clip.as_ref().and_then(|_| info.clips.iter().position(|clip| same(clip, wanted)))
    };
    let numbered = || wanted.parse().ok().filter(|&place| place < info.clips.len());
    let found =
        named(|a, b| a == b).or_else(|| named(|a, b| a.to_lowercase() == b.to_lowercase())).or_else(numbered);
    let all =
        info.clips.iter().zip(&info.durations).map(|(clip, seconds)| format!("{clip:?} ({seconds:.2} s)"));
    found
        .map(Some)
        .with_context(|| format!("it has no clip {wanted:?}, only {}", all.collect::<Vec<_>>().join(", ")))
}
