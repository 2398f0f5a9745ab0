//! The city's materials, in two ways: as Bevy has them, and with a shader written for speed.

use bevy::asset::{RenderAssetUsages, embedded_asset};
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::shader::{ShaderDefVal, ShaderRef};
use multiplane_workloads::{Picture, city};

const SHADER: &str = "embedded://bevy_city/lean.wgsl";
/// As in Multiplane, which also does without it on a software adapter.
const ANISOTROPY: u16 = 8;

const _: () = assert!(city::CASCADES == 2, "the shader is written for two");

/// It takes its tint from a `MeshTag`, so a prop is one draw. It is compiled for only what it uses, whereas
/// `StandardMaterial` branches round each of its features, and a software rasteriser pays for both sides of a branch.
#[derive(Asset, AsBindGroup, Clone, TypePath)]
#[bind_group_data(Maps)]
pub struct Lean {
    #[uniform(0)]
    emissive: Vec3,
    #[uniform(0)]
    metallic: f32,
    #[uniform(0)]
    roughness: f32,
    #[texture(1)]
    #[sampler(2)]
    color_map: Option<Handle<Image>>,
    #[texture(3)]
    #[sampler(4)]
    emissive_map: Option<Handle<Image>>,
}

#[derive(Clone, Copy, Hash, PartialEq, Eq)]
pub struct Maps([bool; 2]);

impl From<&Lean> for Maps {
    fn from(lean: &Lean) -> Maps {
        Maps([lean.color_map.is_some(), lean.emissive_map.is_some()])
    }
}

impl Material for Lean {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Lean>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let side = ShaderDefVal::UInt("SHADOW_SIDE".into(), city::SHADOW_SIZE);
        descriptor.vertex.shader_defs.push(side.clone());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.push(side);
            let maps = ["COLOR_MAP", "EMISSIVE_MAP"].into_iter().zip(key.bind_group_data.0);
            fragment.shader_defs.extend(maps.filter(|&(_, has)| has).map(|(name, _)| name.into()));
        }
        Ok(())
    }
}

impl Lean {
    pub fn new(world: &mut World, material: city::Material) -> Lean {
        let city::Material { metallic, roughness, color_map, emissive, emissive_map } = material;
        let software = world.resource::<RenderAdapterInfo>().device_type == wgpu_types::DeviceType::Cpu;
        let anisotropy = if software { 1 } else { ANISOTROPY };
        let [color_map, emissive_map] =
            [color_map, emissive_map].map(|map| Some(world.add_asset(image(map?, anisotropy))));
        Lean { emissive: emissive.into(), metallic, roughness, color_map, emissive_map }
    }

    pub fn standard(&self, base_color: Color) -> StandardMaterial {
        StandardMaterial {
            base_color,
            base_color_texture: self.color_map.clone(),
            emissive: LinearRgba::from_vec3(self.emissive),
            emissive_texture: self.emissive_map.clone(),
            metallic: self.metallic,
            perceptual_roughness: self.roughness,
            ..default()
        }
    }
}

pub fn install(app: &mut App) {
    embedded_asset!(app, "lean.wgsl");
    app.add_plugins(MaterialPlugin::<Lean>::default());
}

/// With all of its smaller copies, averaged in linear light.
fn image(Picture { size: [side, _], rgba, .. }: Picture, anisotropy_clamp: u16) -> Image {
    let size = Extent3d { width: side, height: side, ..default() };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    let linear = |&texel| LinearRgba::from(Srgba::from_u8_array(texel));
    let (mut level, mut data) = (Vec::from_iter(rgba.as_chunks().0.iter().map(linear)), rgba);
    for side in (0..side.ilog2()).rev().map(|power| 1 << power) {
        let mean = |at: usize| {
            let corner = at / side * 4 * side + at % side * 2;
            (level[corner] + level[corner + 1] + level[corner + 2 * side] + level[corner + 2 * side + 1])
                / 4.0
        };
        level = (0..side * side).map(mean).collect();
        data.extend(level.iter().flat_map(|&texel| Srgba::from(texel).to_u8_array()));
    }
    image.data = Some(data);
    image.texture_descriptor.mip_level_count = side.ilog2() + 1;
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: ImageAddressMode::Repeat,
        address_mode_v: ImageAddressMode::Repeat,
        anisotropy_clamp,
        ..ImageSamplerDescriptor::linear()
    });
    image
}
