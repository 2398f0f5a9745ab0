//! Surfaces as the rasteriser reads them. `Material` in `mesh.proto` says what each field means.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
pub use multiplane_proto::{Alpha, Wrap};

/// It never changes. Its colours are linear, and its enums are never unspecified.
#[derive(Clone)]
pub struct Material {
    pub color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub emissive: Vec3,
    pub unlit: bool,
    pub alpha: Alpha,
    pub cutoff: f32,
    pub double_sided: bool,
    /// Colour, metallic and roughness, normal, occlusion and emissive.
    pub maps: [Option<Map>; 5],
}

#[derive(Clone)]
pub struct Map {
    pub bitmap: Arc<Bitmap>,
    pub linear: bool,
    pub wrap: [Wrap; 2],
    /// Which of a geometry's two. Where it has none they are (0, 0).
    pub uvs: usize,
    pub transform: Affine2,
}

/// Straight-alpha RGBA8.
pub struct Bitmap {
    pub size: [u32; 2],
    pub srgb: bool,
    /// The whole, and then each smaller copy down to one texel. Each side is half of the last, rounded down.
    pub levels: Vec<Vec<[u8; 4]>>,
}

impl Default for Material {
    fn default() -> Material {
        Material {
            color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.5,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            unlit: false,
            alpha: Alpha::Opaque,
            cutoff: 0.5,
            double_sided: false,
            maps: Default::default(),
        }
    }
}
