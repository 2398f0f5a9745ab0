//! Meshes and materials: checking them, and posing a mesh at a time of one of its clips.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use multiplane_proto::{Error, ErrorCode, MeshInfo, SetMaterial, SetMesh};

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

pub(crate) struct MeshClip {}

/// Where a mesh's pieces are in its own space, at one time.
#[derive(Default)]
pub(crate) struct Posture {
    /// For each part. With a skin it is the identity.
    pub parts: Vec<Affine3A>,
    /// For all skins, from a geometry to the mesh.
    pub joints: Vec<Affine3A>,
    /// The position and the direction of each light.
    pub lights: Vec<[Vec3; 2]>,
}

impl Mesh {
    /// At some seconds from the start of a clip. Before its start that stands still.
    pub fn pose(&self, _clip: usize, _seconds: f64, _posture: &mut Posture) {}

    /// Roughly how many matrices `pose` works out.
    pub fn pose_work(&self) -> usize {
        0
    }
}

pub(crate) fn decode_mesh(_set: SetMesh) -> Result<Mesh, Error> {
    Err(Error::new(ErrorCode::Missing, "source", "meshes cannot be read yet"))
}

/// With the memory that it takes.
pub(crate) fn decode_material(_set: SetMaterial) -> Result<(Material, u64), Error> {
    Ok((Material::default(), 0))
}
