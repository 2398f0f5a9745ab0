//! Vertices from arrays.

use multiplane_proto::{self as proto, Topology};

use crate::Values;
use crate::rows::bytes_of;

/// Each slice but the indices has a value for each vertex. The values are copied as they are added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Geometry(proto::Geometry);

impl Geometry {
    pub fn new(positions: &[[f32; 3]]) -> Geometry {
        Geometry(proto::Geometry { positions: bytes_of(positions), ..Default::default() })
    }

    /// Without them the vertices are taken in order. A triangle's front is counter-clockwise.
    pub fn indices(self, indices: &[u32]) -> Self {
        Geometry(proto::Geometry { indices: bytes_of(indices), ..self.0 })
    }

    /// Without them each triangle is flat, and lines and points are unlit.
    pub fn normals(self, normals: &[[f32; 3]]) -> Self {
        Geometry(proto::Geometry { normals: bytes_of(normals), ..self.0 })
    }

    /// (0, 0) is a texture's top left corner.
    pub fn uvs(self, uvs: &[[f32; 2]]) -> Self {
        Geometry(proto::Geometry { uvs: bytes_of(uvs), ..self.0 })
    }

    /// For [`Texture::second_uvs`](crate::Texture::second_uvs).
    pub fn second_uvs(self, uvs: &[[f32; 2]]) -> Self {
        Geometry(proto::Geometry { second_uvs: bytes_of(uvs), ..self.0 })
    }

    /// As in glTF. Without them a normal map follows its texture coordinates.
    pub fn tangents(self, tangents: &[[f32; 4]]) -> Self {
        Geometry(proto::Geometry { tangents: bytes_of(tangents), ..self.0 })
    }

    /// Straight-alpha sRGB, which multiplies the material's colour.
    pub fn colors(self, rgba: &[[u8; 4]]) -> Self {
        Geometry(proto::Geometry { colors: Some(Values::Each(rgba).into()), ..self.0 })
    }

    /// The default is triangles.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.0.set_topology(topology);
        self
    }
}

/// For a [`Model`](proto::Model).
impl From<Geometry> for proto::Geometry {
    fn from(geometry: Geometry) -> proto::Geometry {
        geometry.0
    }
}
