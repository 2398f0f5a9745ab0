//! From a `Model` to a mesh. All that it will take is counted before its vertices, keys or textures are unpacked.

use std::sync::Arc;

use glam::Affine3A;
use multiplane_proto::{Error, MeshInfo, Model, limits};

use super::clips::MeshClip;
use super::fields::{Room, each};
use super::materials::Draft;
use super::parts::{self, Fitting, hang};
use super::rig::{Anchor, Bone, Rig, too_far};
use super::shapes::{Counts, Shape};
use super::sweep::{Piece, Sweep, is_near};
use super::textures::Textures;
use super::{Anchors, Mesh, Part, Posture, lights};
use crate::draw::Topology;
use crate::space::Bounds;

/// Parts are bounded vertex by vertex until this many have been placed, and then by their geometries' boxes.
const EXACT_VERTICES: usize = 1 << 25;
/// The matrices that bounding all clips aims to take, which is some tenths of a second, and the most that it may.
const SWEEP_WORK: usize = 1 << 22;
const MOST_SWEEP_WORK: u64 = 1 << 26;
const MOST_PIECES: u64 = 1 << 22;
/// What a clip adds to a `MeshInfo` besides its name, at most.
const CLIP_INFO_BYTES: usize = 72;

pub fn decode(model: Model) -> Result<Mesh, Error> {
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
    let mut moved = vec![false; model.joints.len()];
    each("clips", &model.clips, |clip| MeshClip::measure(clip, &mut moved, &mut room))?;
    let names = model.clips.iter().map(|clip| (clip.name.len() + CLIP_INFO_BYTES) as u64).sum();
    Error::check_limit("clips", "bytes that describe clips", names, limits::OUTCOME_BYTES / 2)?;

    let (rig, joints) = Rig::new(&model.joints, &moved)?;
    room.take(rig.bones.len() * (size_of::<Bone>() + size_of::<Affine3A>()))?;
    let (skin_joints, skins) = parts::skins(&model.skins, &joints, &mut room)?;
    let (lights, light_anchors): (Vec<_>, _) =
        each("lights", &model.lights, |light| Ok((lights::decode(light)?, hang(light.joint, &joints)?)))?
            .into_iter()
            .unzip();
    Error::check_limit(
        "lights",
        "suns",
        lights.iter().filter(|light| light.sun).count() as u64,
        limits::WORLD_SUNS,
    )?;
    let clips = each("clips", &model.clips, |clip| MeshClip::new(clip, &joints))?;
    let shapes = each("geometries", model.geometries.into_iter().zip(counts), |(given, counts)| {
        Shape::new(given, counts)
    })?;
    let fittings =
        each("parts", &model.parts, |part| Fitting::new(part, &shapes, drafts.len(), &joints, &skins))?;
    let geometries = fittings.iter().map(|fitting| &fitting.shape.geometry);
    let primitives = geometries.clone().map(|geometry| geometry.primitives() as u64).sum();
    Error::check_limit("parts", "triangles, lines and points", primitives, limits::FRAME_TRIANGLES)?;

    let anchors = Anchors {
        parts: fittings.iter().map(|fitting| fitting.anchor).collect(),
        joints: skin_joints,
        lights: light_anchors,
    };
    let mut rest = Posture::default();
    rig.pose(&[], 0.0, &mut rest.bones);
    anchors.follow(&mut rest);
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
    })
}

fn joined(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    boxes.fold(Bounds::NOTHING, Bounds::joined)
}

struct Boxes {
    /// For each part and then each light, at all times.
    all: Vec<Bounds>,
    /// Round all parts.
    at_rest: Bounds,
    by_clip: Vec<Bounds>,
}

impl Boxes {
    fn new(
        fittings: &[Fitting],
        anchors: &Anchors,
        rig: &Rig,
        rest: &Posture,
        clips: &[MeshClip],
    ) -> Result<Boxes, Error> {
        let parts = fittings.len();
        let blame = |owner: usize| match owner.checked_sub(parts) {
            Some(light) => too_far(&format!("lights[{light}]")),
            None => too_far(&format!("parts[{owner}]")),
        };
        let pieces = |at: usize| fittings[at].pieces(at, anchors);
        let count = (0..parts).map(|at| pieces(at).len() as u64).sum();
        Error::check_limit("parts", "parts, each times the joints that move it,", count, MOST_PIECES)?;

        let mut vertices = 0;
        let mut all = Vec::with_capacity(parts + rest.lights.len());
        for (at, fitting) in fittings.iter().enumerate() {
            let boxes = || pieces(at).map(|piece| piece.bounds.under(&piece.anchor.on(&rest.bones)));
            if !boxes().all(is_near) {
                return Err(blame(at));
            }
            vertices += fitting.shape.geometry.positions.len();
            all.push(if vertices <= EXACT_VERTICES {
                fitting.exact_bounds(at, rest)
            } else {
                joined(boxes())
            });
        }
        all.extend(rest.lights.iter().map(|&[position, _]| Bounds { least: position, most: position }));
        all.iter().position(|&bounds| !is_near(bounds)).map_or(Ok(()), |owner| Err(blame(owner)))?;
        let at_rest = joined(all[..parts].iter().copied());

        let (moving, still): (Vec<_>, Vec<_>) =
            (0..parts).partition(|&at| pieces(at).any(|piece| piece.anchor.bone.is_some()));
        let still = joined(still.iter().map(|&at| all[at]));
        let point = Bounds::of([glam::Vec3::ZERO]);
        let lights =
            anchors.lights.iter().zip(parts..).map(|(anchor, owner)| Piece { anchor, bounds: point, owner });
        let sweep = Sweep::new(
            rig,
            moving.into_iter().flat_map(pieces).chain(lights.filter(|light| light.anchor.bone.is_some())),
        );
        let work = (sweep.work() * clips.len()) as u64;
        Error::check_limit(
            "clips",
            "clips, times the joints and parts that any of them moves,",
            work,
            MOST_SWEEP_WORK,
        )?;
        let by_clip = clips.iter().map(|clip| {
            let mut whole = still;
            let found = |owner: usize, bounds| {
                all[owner] = all[owner].joined(bounds);
                whole = if owner < parts { whole.joined(bounds) } else { whole };
            };
            sweep.run(clip, SWEEP_WORK / clips.len(), found).map_err(blame)?;
            Ok(whole)
        });
        Ok(Boxes { by_clip: by_clip.collect::<Result<_, Error>>()?, all, at_rest })
    }
}
