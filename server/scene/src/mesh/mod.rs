//! Meshes and materials: checking them, and posing a mesh at a time of one of its clips.

mod clips;
mod fields;
mod lights;
mod materials;
mod mipmaps;
mod model;
mod parts;
mod rig;
mod shapes;
mod solids;
mod sweep;
mod textures;

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use multiplane_import::read_model;
use multiplane_proto::set_mesh::Source;
use multiplane_proto::{Error, ErrorCode, MeshInfo, Model, SetMaterial, SetMesh};

pub(crate) use self::clips::MeshClip;
use self::fields::Room;
use self::rig::{Anchor, Rig};
use crate::draw::{Geometry, Material};
use crate::space::{Bounds, Shine};

/// It never changes: replacing a mesh makes a new one.
pub(crate) struct Mesh {
    pub parts: Vec<Part>,
    pub lights: Vec<MeshLight>,
    pub clips: Vec<MeshClip>,
    /// Holds every vertex at every time of every clip, and with none.
    pub bounds: Bounds,
    /// Holds every place that one of its lamps can have, and the largest radius of any, if it has lamps.
    pub lamps: Option<(Bounds, f32)>,
    /// With no clip playing.
    pub rest: Posture,
    /// The memory that it takes.
    pub bytes: u64,
    /// With id 0.
    pub info: MeshInfo,
    rig: Rig,
    anchors: Anchors,
}

pub(crate) struct Part {
    pub geometry: Arc<Geometry>,
    pub material: Arc<Material>,
    /// The first part with the same geometry and material, that has a skin if this one does.
    pub like: u32,
    /// Its first among a posture's joints, if it has a skin.
    pub joints: Option<u32>,
    /// As the mesh's.
    pub bounds: Bounds,
}

pub(crate) struct MeshLight {
    pub sun: bool,
    pub shine: Shine,
}

/// What each entry of a posture hangs from.
struct Anchors {
    parts: Vec<Anchor>,
    joints: Vec<Anchor>,
    lights: Vec<Anchor>,
}

/// Where a mesh's pieces are in its own space, at one time.
#[derive(Default)]
pub(crate) struct Posture {
    /// For each part. With a skin it is the identity.
    pub parts: Vec<Affine3A>,
    /// For all skins, from a geometry to the mesh.
    pub joints: Vec<Affine3A>,
    /// The position and the direction of each light.
    pub lights: Vec<[Vec3; 2]>,
    /// For each of the rig's bones.
    bones: Vec<Affine3A>,
}

impl Mesh {
    /// At some seconds from the start of a clip. Before its start that stands still.
    pub fn pose(&self, clip: usize, seconds: f64, posture: &mut Posture) {
        let (tracks, time) =
            self.clips.get(clip).map_or((&[][..], 0.0), |clip| (&clip.tracks, clip.time(seconds)));
        self.rig.pose(tracks, time, &mut posture.bones);
        self.anchors.follow(posture);
    }

    /// Roughly how many matrices `pose` works out.
    pub fn pose_work(&self) -> usize {
        let Posture { parts, joints, lights, bones } = &self.rest;
        parts.len() + joints.len() + lights.len() + bones.len()
    }
}

impl Anchors {
    /// Works out the rest of a posture from its bones.
    fn follow(&self, Posture { parts, joints, lights, bones }: &mut Posture) {
        for (placed, anchors) in [(parts, &self.parts), (joints, &self.joints)] {
            placed.clear();
            placed.extend(anchors.iter().map(|anchor| anchor.on(bones)));
        }
        lights.clear();
        lights.extend(self.lights.iter().map(|anchor| anchor.on(bones)).map(|place| {
            [place.translation.into(), (-place.z_axis.as_dvec3()).normalize_or(-glam::DVec3::Z).as_vec3()]
        }));
    }
}

pub(crate) fn decode_mesh(set: SetMesh) -> Result<Mesh, Error> {
    let alone = |field: &str, geometry| {
        let model = Model { parts: vec![Default::default()], geometries: vec![geometry], ..Model::default() };
        model::decode(model).map_err(|error| {
            let inner = error.field.split_once('.').map_or("", |(_, inner)| inner).to_owned();
            Error { field: inner, ..error }.within(field)
        })
    };
    let mut mesh = match set.source.ok_or_else(|| Error::missing("source"))? {
        Source::Solid(solid) => {
            alone("solid", solids::geometry(solid).map_err(|error| error.within("solid"))?)?
        }
        Source::Geometry(geometry) => alone("geometry", geometry)?,
        Source::Model(model) => model::decode(model).map_err(|error| error.within("model"))?,
        Source::Document(document) => {
            let (model, ignored, origins) = read_model(&document)?;
            let mesh = model::decode(model).map_err(|error| origins.blame(error))?;
            Mesh { info: MeshInfo { ignored, ..mesh.info }, ..mesh }
        }
    };
    let once: HashSet<_> = set.once.iter().collect();
    let names: HashSet<_> = mesh.info.clips.iter().collect();
    if let Some(row) = set.once.iter().position(|name| !names.contains(name)) {
        let rule = format!("the mesh has no clip named \"{:.80}\"", set.once[row]);
        return Err(Error::new(ErrorCode::UnknownId, "once", rule).at_row(row));
    }
    mesh.clips.iter_mut().zip(&mesh.info.clips).for_each(|(clip, name)| clip.once = once.contains(name));
    Ok(mesh)
}

/// With the memory that it takes.
pub(crate) fn decode_material(set: SetMaterial) -> Result<(Material, u64), Error> {
    let (mut room, mut textures) = (Room::default(), textures::Textures::new(set.textures));
    let draft = materials::Draft::new(&set.material.unwrap_or_default(), &mut textures, &mut room);
    let draft = draft.map_err(|error| error.within("material"))?;
    textures.measure(&mut room)?;
    Ok((draft.finish(&textures.decode()?), room.taken))
}
