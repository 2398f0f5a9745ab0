//! From a `Model` to a mesh. All that it will take is counted before its vertices, keys or textures are unpacked.

use std::sync::Arc;

use glam::Affine3A;
use multiplane_proto::{Error, MeshInfo, Model, limits};

use super::boxes::{Boxes, joined};
use super::clips::MeshClip;
use super::fields::{Room, each};
use super::materials::Draft;
use super::morphs::{self, Weights};
use super::parts::{self, Fitting, hang};
use super::posture::Anchors;
use super::rig::{Anchor, Bone, Rig};
use super::shapes::{Counts, Shape};
use super::textures::Textures;
use super::{Mesh, Part, lights};
use crate::draw::Topology;
use crate::space::Bounds;

/// What a clip adds to a `MeshInfo` besides its name, at most.
const CLIP_INFO_BYTES: usize = 72;

pub fn decode(model: Model, brightness: f32) -> Result<Mesh, Error> {
    if model.parts.is_empty() && model.lights.is_empty() {
        return Err(Error::missing("parts"));
    }
    let (mut room, mut textures) = (Room::default(), Textures::new(model.textures));
    let hung = size_of::<Part>() + size_of::<Anchor>() + size_of::<Affine3A>();
    room.take(size_of::<Mesh>() + hung * (model.parts.len() + model.lights.len()))?;
    let counts = each("geometries", &model.geometries, |geometry| Counts::new(geometry, &mut room))?;
    let drafts =
        each("materials", &model.materials, |material| Draft::new(material, &mut textures, &mut room))?;
    textures.measure(&mut room)?;
    let morphs = morphs::spans(&model.morphs, &mut room)?;
    let mut moved = vec![false; model.joints.len()];
    each("clips", &model.clips, |clip| MeshClip::measure(clip, &mut moved, &morphs, &mut room))?;
    let names = model.clips.iter().map(|clip| (clip.name.len() + CLIP_INFO_BYTES) as u64).sum();
    Error::check_limit("clips", "bytes that describe clips", names, limits::OUTCOME_BYTES / 2)?;

    let (rig, joints) = Rig::new(&model.joints, &moved)?;
    room.take(rig.bones.len() * (size_of::<Bone>() + size_of::<Affine3A>()))?;
    let (skin_joints, skins) = parts::skins(&model.skins, &joints, &mut room)?;
    let (lights, light_anchors): (Vec<_>, _) = each("lights", &model.lights, |light| {
        Ok((lights::decode(light, brightness)?, hang(light.joint, &joints)?))
    })?
    .into_iter()
    .filter(|_| brightness > 0.0)
    .unzip();
    Error::check_limit(
        "lights",
        "suns",
        lights.iter().filter(|light| light.sun).count() as u64,
        limits::WORLD_SUNS,
    )?;
    let clips = each("clips", &model.clips, |clip| MeshClip::new(clip, &joints, &morphs))?;
    let weights = Weights::new(&model.morphs, &clips)?;
    let shapes = each("geometries", model.geometries.into_iter().zip(counts), |(given, counts)| {
        Shape::new(given, counts)
    })?;
    let mut fittings = each("parts", &model.parts, |part| {
        Fitting::new(part, &shapes, drafts.len(), &joints, &skins, &morphs)
    })?;
    let morphed = weights.shapes(&fittings, &mut room)?;
    for fitting in &mut fittings {
        fitting.shape = fitting.morph.map_or(fitting.shape, |first| &morphed[&(fitting.geometry, first)]);
    }
    let geometries = fittings.iter().map(|fitting| &fitting.shape.geometry);
    let primitives = geometries.clone().map(|geometry| geometry.primitives() as u64).sum();
    Error::check_limit("parts", "triangles, lines and points", primitives, limits::FRAME_TRIANGLES)?;

    let (anchors, mut rest) = Anchors::new(&rig, &fittings, (skin_joints, skins), light_anchors);
    weights.pose(None, &mut rest.weights);
    let Boxes { all, at_rest, by_clip } = Boxes::new(&fittings, &anchors, &rig, &rest, &clips)?;
    let (of_parts, of_lights) = all.split_at(fittings.len());
    let lamps = lights
        .iter()
        .zip(of_lights)
        .filter(|(light, _)| !light.sun)
        .map(|(light, &bounds)| (bounds, light.shine.radius));

    let bitmaps = textures.decode()?;
    let materials: Vec<_> = drafts.into_iter().map(|draft| Arc::new(draft.finish(&bitmaps))).collect();
    let corners = |bounds: &Bounds| {
        [bounds.least, bounds.most]
            .map(|corner| if bounds.is_empty() { [0.0; 3] } else { corner.as_dvec3().to_array() }.into())
    };
    let ([least, most], (clip_least, clip_most)) =
        (corners(&at_rest), by_clip.iter().map(corners).map(<(_, _)>::from).unzip());
    let info = MeshInfo {
        least: Some(least),
        most: Some(most),
        vertices: fittings.iter().map(|fitting| fitting.shape.vertices as u64).sum(),
        triangles: geometries
            .filter(|it| it.topology == Topology::Triangles)
            .map(|it| it.primitives() as u64)
            .sum(),
        parts: fittings.len() as u32,
        lights: lights.len() as u32,
        clips: model.clips.into_iter().map(|clip| clip.name).collect(),
        durations: clips.iter().map(|clip| clip.duration.into()).collect(),
        clip_least,
        clip_most,
        ..MeshInfo::default()
    };
    Ok(Mesh {
        parts: parts::finish(&fittings, &materials, of_parts),
        bounds: joined(of_parts.iter().copied()),
        lamps: lamps.reduce(|(all, most), (bounds, radius)| (all.joined(bounds), most.max(radius))),
        bytes: room.taken,
        lights,
        clips,
        rest,
        info,
        rig,
        anchors,
        weights,
    })
}
