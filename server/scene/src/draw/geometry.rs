//! Vertices as the rasteriser reads them.

pub use multiplane_proto::Topology;

/// It never changes. Each list but `positions` and `indices` is empty or has a value for each vertex.
#[derive(Default)]
pub struct Geometry {
    /// Never unspecified.
    pub topology: Topology,
    pub positions: Vec<[f32; 3]>,
    /// One unit long. Triangles always have them, and lines and points without them are unlit.
    pub normals: Vec<[f32; 3]>,
    pub uvs: [Vec<[f32; 2]>; 2],
    pub tangents: Vec<[f32; 4]>,
    /// Linear, with straight alpha, up to 65535.
    pub colors: Vec<[u16; 4]>,
    /// From an instance's first joint. A vertex's weights add up to 1.
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    /// Of whole primitives, at least one, and none past the vertices.
    pub indices: Vec<u32>,
}

impl Geometry {
    /// Its triangles, lines or points.
    pub fn primitives(&self) -> usize {
        match self.topology {
            Topology::Unspecified | Topology::Triangles => self.indices.len() / 3,
            Topology::Lines => self.indices.len() / 2,
            Topology::Points => self.indices.len(),
        }
    }
}
