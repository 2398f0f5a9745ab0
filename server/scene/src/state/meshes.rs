//! A session's meshes and materials, and the batches that use them.

use std::sync::Arc;

use multiplane_proto::columns::Attribute;
use multiplane_proto::set_batch::Dressing;
use multiplane_proto::{BatchKind, Error, ErrorCode, SetBatch, limits};

use super::references::in_use;
use super::style::foreign;
use super::table::Table;
use super::{Batch, Scene, Stage};
use crate::decode::triple;
use crate::draw::Material;
use crate::mesh::Mesh;

pub(crate) type Meshes = Table<u32, Arc<Mesh>>;
/// Each with the memory that it takes.
pub(crate) type Materials = Table<u32, (Arc<Material>, u64)>;

impl Batch {
    /// Takes the fields of `set` that are for 3D.
    pub(super) fn dress(
        &mut self,
        set: &SetBatch,
        meshes: &Meshes,
        materials: &Materials,
    ) -> Result<(), Error> {
        let (kind, is_3d) = (self.kind, self.kind.is_3d());
        let fields = [
            ("mesh", set.mesh.is_some(), kind == BatchKind::Meshes),
            ("material", set.dressing.is_some(), kind == BatchKind::Meshes),
            ("shadows", set.shadows.is_some(), matches!(kind, BatchKind::Meshes | BatchKind::Suns)),
            ("sort", set.sort != 0, !is_3d),
            ("blend", set.blend > 1, !is_3d),
            ("origin", set.origin.is_some_and(|it| it != Default::default()), !is_3d),
            ("shift", set.shift.is_some_and(|it| it != Default::default()), !is_3d),
            ("plane", set.plane(), !is_3d),
        ];
        if let Some((field, ..)) = fields.into_iter().find(|&(_, given, allowed)| given && !allowed) {
            return Err(foreign(field, kind));
        }
        if let Some(mesh) = set.mesh.filter(|&mesh| meshes.get(mesh).is_none()) {
            return Err(Error::unknown("mesh", "mesh", mesh));
        }
        self.mesh = set.mesh.or(self.mesh);
        if kind == BatchKind::Meshes && self.mesh.is_none() {
            return Err(Error::missing("mesh"));
        }
        self.material = match set.dressing {
            Some(Dressing::Material(id)) if materials.get(id).is_none() => {
                return Err(Error::unknown("material", "material", id));
            }
            Some(Dressing::Material(id)) => Some(id),
            Some(Dressing::OwnMaterials(true)) => None,
            _ => self.material,
        };
        self.shadows = set.shadows.unwrap_or(self.shadows);
        if let Some(origin) = set.origin_3d {
            self.place.origin_3d = triple("origin_3d", origin)?;
        }
        Ok(())
    }

    /// Whether its rows have places in 3D that something is drawn at.
    pub fn is_spatial(&self) -> bool {
        self.kind.is_3d() || self.pinned
    }
}

impl Scene {
    /// Fails unless a batch has rows on the plane, for a camera to follow or a parallax layer to move.
    pub(super) fn check_flat(&self, id: u32) -> Result<(), Error> {
        match self.batches.get(id).ok_or_else(|| Error::unknown("batch", "batch", id))? {
            batch if batch.is_spatial() => {
                let rule = format!("batch {id} is placed in 3D, where only an eye moves the picture");
                Err(Error::new(ErrorCode::Conflict, "batch", rule))
            }
            _ => Ok(()),
        }
    }
}

impl Stage {
    pub(crate) fn mesh_of(&self, batch: &Batch) -> Option<&Arc<Mesh>> {
        self.meshes.get(batch.mesh?)
    }

    /// Returns whether any mesh or material has been replaced or freed.
    pub(super) fn check_mesh_bytes(&self) -> Result<bool, Error> {
        let meshes = self.meshes.changes().map(|(_, before, _)| before.is_some());
        let replaced = meshes.chain(self.materials.changes().map(|(_, before, _)| before.is_some())).max();
        if replaced.is_some() {
            let meshes = self.meshes.iter().map(|(_, mesh)| mesh.bytes);
            let bytes = meshes.chain(self.materials.iter().map(|(_, (_, bytes))| *bytes)).sum();
            Error::check_limit("commands", MESH_BYTES, bytes, limits::SESSION_MESH_BYTES)?;
        }
        Ok(replaced == Some(true))
    }

    /// Fails if a batch names a mesh, a material or a clip that is not there.
    pub(super) fn check_meshes(&self, batch: &Batch) -> Result<(), Error> {
        let Some(id) = batch.mesh else { return Ok(()) };
        let clips = self.meshes.get(id).ok_or_else(|| in_use(&format!("mesh {id}")))?.clips.len();
        if let Some(id) = batch.material.filter(|&id| self.materials.get(id).is_none()) {
            return Err(in_use(&format!("material {id}")));
        }
        let column = batch.column(Attribute::Clip);
        let Some((row, clip)) = column.find(batch.rows(), |clip| clip.wrapping_add(1) > clips as u32) else {
            return Ok(());
        };
        let rule = format!("there is no clip {clip} among the {clips} of mesh {id}");
        Err(Error::new(ErrorCode::OutOfRange, "", rule).at_row_unless(column.only_value().is_some(), row))
    }
}

pub(crate) const MESH_BYTES: &str = "bytes of meshes and materials in a session";
