//! What the rows of a batch of meshes show.

use std::path::Path;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use multiplane_proto::command::Kind;
use multiplane_proto::set_mesh::Source;
use multiplane_proto::{self as proto, Document, File, FreeMesh, MeshInfo, Model, SetMesh, SolidKind};

use crate::asset::Asset;
use crate::connection::Connection;
use crate::{Error, Geometry, Pending, Rendered, Scene, read_document};

/// A built-in shape, centred on (0, 0, 0). The axis of a cylinder or a capsule is y, and a plane faces up.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Solid(proto::Solid);

impl Solid {
    pub fn new(kind: SolidKind) -> Solid {
        Solid(proto::Solid { kind: kind.into(), ..Default::default() })
    }

    /// Its extent along each axis. The default is 1 for each, and for a capsule (1, 2, 1).
    pub fn size(self, size: [f64; 3]) -> Self {
        Solid(proto::Solid { size: Some(size.into()), ..self.0 })
    }

    /// Sides round the y axis. The default is 32.
    pub fn segments(self, segments: u32) -> Self {
        Solid(proto::Solid { segments: Some(segments), ..self.0 })
    }
}

/// A glTF file, or by `into` a [`SolidKind`], a [`Solid`], a [`Geometry`], a [`Model`] or a [`Document`].
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshOptions(SetMesh);

macro_rules! from {
    ($($from:ty: $convert:expr;)*) => {$(
        impl From<$from> for MeshOptions {
            fn from(source: $from) -> MeshOptions {
                MeshOptions(SetMesh { source: Some($convert(source)), ..SetMesh::default() })
            }
        }
    )*};
}

from! {
    SolidKind: |kind| Source::Solid(Solid::new(kind).0);
    Solid: |solid: Solid| Source::Solid(solid.0);
    Geometry: |geometry: Geometry| Source::Geometry(geometry.into());
    proto::Geometry: Source::Geometry;
    Model: Source::Model;
    Document: Source::Document;
}

impl MeshOptions {
    /// Reads a glTF or GLB file, with the buffers and images that it names.
    pub fn file(path: impl AsRef<Path>) -> Result<MeshOptions, Error> {
        read_document(path).map(MeshOptions::from)
    }

    /// The bytes of a glTF or GLB file that names no others.
    pub fn encoded(file: impl Into<Bytes>) -> MeshOptions {
        let content: Bytes = file.into();
        let name = if content.starts_with(b"glTF") { "model.glb" } else { "model.gltf" }.into();
        Document { files: vec![File { name, content }] }.into()
    }

    /// Makes the clip with this name stop at its end. The others repeat.
    pub fn once(mut self, clip: impl Into<String>) -> Self {
        self.0.once.push(clip.into());
        self
    }

    /// Multiplies the intensity of a model's own lights. With 0 it has none.
    pub fn brightness(mut self, brightness: f32) -> Self {
        self.0.brightness = Some(brightness);
        self
    }

    fn into_command(self, id: u32) -> Kind {
        Kind::SetMesh(Box::new(SetMesh { id, ..self.0 }))
    }
}

/// For [`Scene::meshes`], in any scene of its session.
#[derive(Clone)]
pub struct Mesh {
    asset: Asset,
    info: Arc<Mutex<MeshInfo>>,
}

impl Mesh {
    pub(crate) fn create(connection: &Arc<Connection>, options: MeshOptions) -> Pending<Mesh> {
        let mesh = Mesh { asset: Asset::new(connection), info: Arc::default() };
        let sent = mesh.asset.alone(options.into_command(mesh.id()));
        sent.and_then(|answer| mesh.learn(answer).map(|()| mesh))
    }

    pub fn id(&self) -> u32 {
        self.asset.id
    }

    /// Its box, its counts and its clips.
    pub fn info(&self) -> MeshInfo {
        self.asset.lock(&self.info).map(|info| info.clone()).unwrap_or_default()
    }

    /// The number of the first clip with this name, for [`Rows::clip`](crate::Rows::clip).
    pub fn clip(&self, name: &str) -> Option<i32> {
        self.asset.lock(&self.info).ok()?.clips.iter().position(|clip| clip == name).map(|at| at as i32)
    }

    /// Changes the mesh under all rows that show it. The queued changes of their scenes go with it, and if any
    /// is rejected, the mesh stays as it was. Its info changes when the result is taken.
    pub fn replace(&self, options: impl Into<MeshOptions>) -> Pending<()> {
        let mesh = self.clone();
        self.asset
            .after_unsent(options.into().into_command(self.id()))
            .and_then(move |answer| mesh.learn(answer))
    }

    /// Fails while any batch uses the mesh. Queued changes go with it, as in [`Mesh::replace`].
    pub fn free(&self) -> Pending<()> {
        self.asset.after_unsent(Kind::FreeMesh(FreeMesh { id: self.id() })).map(drop)
    }

    pub(crate) fn use_in(&self, scene: &Scene) -> Result<u32, Error> {
        self.asset.use_in(scene, "the mesh belongs to another session")
    }

    fn learn(&self, mut answer: Rendered) -> Result<(), Error> {
        *self.asset.lock(&self.info)? = answer.meshes.pop().unwrap_or_default();
        Ok(())
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mesh({})", self.id())
    }
}
