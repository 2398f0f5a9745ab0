//! Materials and their textures on the adapter.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Vec3, Vec4};
use multiplane_scene::draw::{Alpha, Bitmap, Map, Material, Rows, Wrap};
use wgpu::{AddressMode, BindingResource, FilterMode, MipmapFilterMode, TextureFormat, TextureUsages};

use super::layouts::{Layouts, bind};
use super::residents::{Residents, filled};
use super::targets;
use crate::device::Gpu;

/// On hardware. Mesa's software filter is three times as slow with it, and blurs what faces the eye.
const ANISOTROPY: u16 = 8;

/// `Material` in `bindings.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Factors {
    color: Vec4,
    emissive: Vec3,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    transforms: [Rows; 5],
}

#[derive(Default)]
pub(super) struct Materials {
    groups: Residents<Material, wgpu::BindGroup>,
    bitmaps: Residents<Bitmap, wgpu::TextureView>,
    samplers: HashMap<(bool, [Wrap; 2]), wgpu::Sampler>,
}

impl Materials {
    /// Group 1.
    pub fn group(&mut self, gpu: &Gpu, layouts: &Layouts, material: &Arc<Material>) -> &wgpu::BindGroup {
        self.groups.get(material, || {
            let factors = filled(gpu, wgpu::BufferUsages::UNIFORM, &[bytemuck::bytes_of(&factors(material))]);
            let maps = material.maps.each_ref().map(|map| {
                let (texture, sampling) = match map {
                    Some(map) => {
                        (self.bitmaps.get(&map.bitmap, || upload(gpu, &map.bitmap)), (map.linear, map.wrap))
                    }
                    None => (&layouts.no_map, (false, [Wrap::Repeat; 2])),
                };
                (
                    texture.clone(),
                    self.samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling)).clone(),
                )
            });
            let maps = maps.iter().flat_map(|(texture, sampler)| {
                [BindingResource::TextureView(texture), BindingResource::Sampler(sampler)]
            });
            bind(&gpu.device, &layouts.material, [factors.as_entire_binding()].into_iter().chain(maps))
        })
    }

    pub fn forget_the_dead(&mut self) {
        self.groups.forget_the_dead();
        self.bitmaps.forget_the_dead();
    }
}

fn factors(material: &Material) -> Factors {
    let &Material { color, emissive, metallic, roughness, normal_scale, occlusion_strength, .. } = material;
    let cutoff = if material.alpha == Alpha::Mask { material.cutoff } else { 0.5 };
    let transforms = material.maps.each_ref().map(|map| map.as_ref().map_or(Rows::zeroed(), transform));
    Factors { color, emissive, cutoff, metallic, roughness, normal_scale, occlusion_strength, transforms }
}

/// What u and v take of both pairs of texture coordinates, and then their offset.
fn transform(map: &Map) -> Rows {
    let takes = |axis| {
        let [u, v] = map.transform.matrix2.row(axis).into();
        if map.uvs == 0 { [u, v, 0.0, 0.0] } else { [0.0, 0.0, u, v] }
    };
    [takes(0), takes(1), map.transform.translation.extend(0.0).extend(0.0).into()]
}

/// One that is too large for the adapter starts at a smaller copy.
fn upload(gpu: &Gpu, bitmap: &Bitmap) -> wgpu::TextureView {
    let most = gpu.device.limits().max_texture_dimension_2d;
    let levels = bitmap
        .levels
        .iter()
        .zip(0..)
        .map(|(texels, level)| (texels, bitmap.size.map(|side| (side >> level).max(1))));
    let levels: Vec<_> = levels.filter(|(_, size)| size[0].max(size[1]) <= most).collect();
    let format = if bitmap.srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        ..targets::describe(format, levels[0].1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST)
    });
    for ((texels, size), mip_level) in levels.into_iter().zip(0..) {
        let place = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        targets::write(&gpu.queue, place, size, texels.as_flattened());
    }
    texture.create_view(&Default::default())
}

fn sampler(gpu: &Gpu, (linear, wrap): (bool, [Wrap; 2])) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Unspecified | Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    });
    let filter = if linear { FilterMode::Linear } else { FilterMode::Nearest };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if linear { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
        anisotropy_clamp: if linear && gpu.info.hardware { ANISOTROPY } else { 1 },
        ..Default::default()
    })
}
