//! What the surfaces of meshes look like.

use std::sync::Arc;

use multiplane_import::srgb::SRGB;
use multiplane_proto::command::Kind;
use multiplane_proto::{self as proto, Alpha, FreeMaterial, LinearColor, SetMaterial};

use crate::asset::Asset;
use crate::connection::Connection;
use crate::{Error, Pending, Scene, Texture};

/// glTF's metallic-roughness material. By default it is opaque white, not metal, and half rough. Each map
/// multiplies the number that goes with it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MaterialOptions {
    material: proto::Material,
    textures: Vec<proto::Texture>,
}

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: f32) -> Self {
            self.material.$name = Some($name);
            self
        }
    )*};
}

macro_rules! maps {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, texture: Texture) -> Self {
            self.material.$name = Some(texture.among(&mut self.textures));
            self
        }
    )*};
}

impl MaterialOptions {
    pub fn new() -> MaterialOptions {
        MaterialOptions::default()
    }

    /// Straight-alpha sRGB. If it is not opaque, the material is blended unless [`MaterialOptions::alpha`]
    /// says otherwise.
    pub fn color(mut self, [red, green, blue, alpha]: [u8; 4]) -> Self {
        let alpha = Some(f32::from(alpha) / 255.0);
        self.material.color = Some(LinearColor { alpha, ..linear([red, green, blue], 1.0) });
        self
    }

    /// The light that it gives off, which lights nothing else: sRGB, times `strength`.
    pub fn emissive(mut self, rgb: [u8; 3], strength: f32) -> Self {
        self.material.emissive = Some(linear(rgb, strength));
        self
    }

    numbers! {
        /// From 0 to 1.
        metallic;
        /// From 0 to 1.
        roughness;
        /// How far the normal map bends the surface. The default is 1.
        normal_scale;
        /// How far the occlusion map darkens. The default is 1.
        occlusion_strength;
        /// For [`Alpha::Mask`]. The default is 0.5.
        cutoff;
    }

    maps! {
        color_map;
        /// Green is roughness, and blue is metallic. With it, both numbers default to 1.
        metallic_roughness_map;
        /// Red is along u and green is against v, as in glTF and OpenGL.
        normal_map;
        /// Its red darkens the ambient light.
        occlusion_map;
        /// With it, the emissive colour defaults to white.
        emissive_map;
    }

    /// Shows its colour as it is, whatever the lights and the exposure.
    pub fn unlit(mut self, unlit: bool) -> Self {
        self.material.unlit = unlit;
        self
    }

    /// What its alpha does.
    pub fn alpha(mut self, alpha: Alpha) -> Self {
        self.material.set_alpha(alpha);
        self
    }

    /// Shows the backs of triangles too.
    pub fn double_sided(mut self, double_sided: bool) -> Self {
        self.material.double_sided = double_sided;
        self
    }

    /// Fills in the defaults without which something that was given would have no effect.
    fn into_command(self, id: u32) -> Kind {
        let MaterialOptions { mut material, textures } = self;
        if material.metallic_roughness_map.is_some() {
            material.metallic.get_or_insert(1.0);
            material.roughness.get_or_insert(1.0);
        }
        if material.emissive_map.is_some() {
            material.emissive.get_or_insert(linear([255; 3], 1.0));
        }
        if material.alpha() == Alpha::Unspecified {
            if material.cutoff.is_some() {
                material.set_alpha(Alpha::Mask);
            } else if material.color.and_then(|color| color.alpha).is_some_and(|alpha| alpha < 1.0) {
                material.set_alpha(Alpha::Blend);
            }
        }
        Kind::SetMaterial(Box::new(SetMaterial { id, material: Some(material), textures }))
    }
}

/// The protocol's own material, whose colours are linear. Add its maps with the methods above.
impl From<proto::Material> for MaterialOptions {
    fn from(material: proto::Material) -> MaterialOptions {
        MaterialOptions { material, textures: Vec::new() }
    }
}

fn linear(srgb: [u8; 3], strength: f32) -> LinearColor {
    let [red, green, blue] = srgb.map(|level| strength * SRGB.light[usize::from(level)]);
    LinearColor { red, green, blue, alpha: None }
}

/// For [`Scene::meshes`], in any scene of its session.
#[derive(Clone)]
pub struct Material(Asset);

impl Material {
    pub(crate) fn create(connection: &Arc<Connection>, options: MaterialOptions) -> Pending<Material> {
        let material = Material(Asset::new(connection));
        material.replace(options).map(|()| material)
    }

    pub fn id(&self) -> u32 {
        self.0.id
    }

    /// Changes the material, whole, under all batches that use it.
    pub fn replace(&self, options: MaterialOptions) -> Pending<()> {
        self.0.alone(options.into_command(self.id())).map(drop)
    }

    /// Fails while any batch uses the material. The queued changes of the scenes that have used it go first.
    pub fn free(&self) -> Pending<()> {
        self.0.after_unsent(Kind::FreeMaterial(FreeMaterial { id: self.id() })).map(drop)
    }

    pub(crate) fn use_in(&self, scene: &Scene) -> Result<u32, Error> {
        self.0.use_in(scene, "the material belongs to another session")
    }
}

impl std::fmt::Debug for Material {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Material({})", self.id())
    }
}
