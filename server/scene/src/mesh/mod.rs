//! Meshes and materials: checking them, and posing a mesh at a time of one of its clips.

mod boxes;
mod clips;
mod fields;
mod lights;
mod materials;
mod mipmaps;
mod model;
mod morphs;
mod parts;
mod posture;
mod rig;
mod shapes;
mod solids;
mod sweep;
mod targets;
#[cfg(test)]
mod tests;
mod textures;

use std::collections::HashSet;
use std::sync::Arc;

use multiplane_import::read_model;
use multiplane_proto::set_mesh::Source;
use multiplane_proto::{Error, ErrorCode, MeshInfo, Model, SetMaterial, SetMesh};

pub(crate) use self::clips::MeshClip;
use self::fields::Room;
use self::morphs::{Morph, Weights};
use self::posture::Anchors;
pub(crate) use self::posture::Posture;
use self::rig::Rig;
use crate::decode::not_negative;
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
    weights: Weights,
}

pub(crate) struct Part {
    /// With no clip playing. It may be empty, and must then not be drawn.
    pub geometry: Arc<Geometry>,
    pub morph: Option<Morph>,
    pub material: Arc<Material>,
    /// The first part with the same geometry, morph and material, that has a skin if this one does.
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

impl Mesh {
    /// At some seconds from the start of a clip. Before its start that stands still.
    pub fn pose(&self, clip: usize, seconds: f64, posture: &mut Posture) {
        let playing = self.clips.get(clip).map(|clip| (clip, clip.time(seconds)));
        let (tracks, time) = playing.map_or((&[][..], 0.0), |(clip, time)| (&clip.tracks, time));
        self.weights.pose(playing, &mut posture.weights);
        self.rig.pose(tracks, time, &mut posture.bones);
        self.anchors.follow(posture);
    }

    /// Roughly how many matrices `pose` works out.
    pub fn pose_work(&self) -> usize {
        let Posture { parts, joints, lights, bones, weights } = &self.rest;
        parts.len() + joints.len() + lights.len() + bones.len() + weights.len()
    }
}

pub(crate) fn decode_mesh(set: SetMesh) -> Result<Mesh, Error> {
    let brightness = not_negative("brightness", set.brightness.unwrap_or(1.0).into())? as f32;
    let decode = |model| model::decode(model, brightness);
    let alone = |field: &str, geometry| {
        let model = Model { parts: vec![Default::default()], geometries: vec![geometry], ..Model::default() };
        decode(model).map_err(|error| {
            let inner = error.field.split_once('.').map_or("", |(_, inner)| inner).to_owned();
            Error { field: inner, ..error }.within(field)
        })
    };
    let mut mesh = match set.source.ok_or_else(|| Error::missing("source"))? {
        Source::Solid(solid) => {
            alone("solid", solids::geometry(solid).map_err(|error| error.within("solid"))?)?
        }
        Source::Geometry(geometry) => alone("geometry", geometry)?,
        Source::Model(model) => decode(model).map_err(|error| error.within("model"))?,
        Source::Document(document) => {
            let (model, ignored, origins) = read_model(&document)?;
            let mesh = decode(model).map_err(|error| origins.blame(error))?;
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
