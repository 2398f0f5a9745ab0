//! What shaders are bound to: a step's view and tables in group 0, and a material in group 1.

use wgpu::{
    BindGroupLayout, BindingResource, BindingType, Device, SamplerBindingType, TextureFormat,
    TextureSampleType,
};

use super::view::VIEW_BYTES;
use super::{Film, targets};

pub(super) struct Layouts {
    step: BindGroupLayout,
    pub material: BindGroupLayout,
    /// For pipelines that draw meshes, and for the one that wipes.
    pub meshes: wgpu::PipelineLayout,
    pub wipe: wgpu::PipelineLayout,
    comparer: wgpu::Sampler,
    /// They stand where there is nothing to bind, and are never read.
    no_shadows: wgpu::TextureView,
    pub no_map: wgpu::TextureView,
}

impl Layouts {
    pub fn new(device: &Device) -> Layouts {
        use wgpu::TextureViewDimension::{D2, D2Array};
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let uniform = |has_dynamic_offset| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let access = wgpu::StorageTextureAccess::ReadOnly;
        let table = |format| BindingType::StorageTexture { access, format, view_dimension: D2 };
        let step = layout(
            device,
            &[
                uniform(true),
                table(TextureFormat::Rgba32Float),
                table(TextureFormat::Rg32Uint),
                table(TextureFormat::Rgba32Float),
                texture(TextureSampleType::Depth, D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
            ],
        );
        let map = [
            texture(TextureSampleType::Float { filterable: true }, D2),
            BindingType::Sampler(SamplerBindingType::Filtering),
        ];
        let material = layout(device, &[&[uniform(false)], [map; 5].as_flattened()].concat());
        let pipeline = |bind_group_layouts: &[Option<&BindGroupLayout>]| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            })
        };
        let blank = |format, dimension| {
            let texture = device.create_texture(&targets::describe(
                format,
                [1, 1],
                wgpu::TextureUsages::TEXTURE_BINDING,
            ));
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                ..Default::default()
            })
        };
        Layouts {
            meshes: pipeline(&[Some(&step), Some(&material)]),
            wipe: pipeline(&[Some(&step)]),
            step,
            material,
            comparer: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            no_shadows: blank(targets::DEPTH, D2Array),
            no_map: blank(targets::COLORS, D2),
        }
    }

    /// Group 0.
    pub fn group(&self, film: &Film, shadows: Option<&wgpu::TextureView>) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new(VIEW_BYTES as u64);
        let view = BindingResource::Buffer(wgpu::BufferBinding { buffer: &film.views.raw, offset: 0, size });
        let textures =
            film.tables.iter().map(|table| &table.view).chain([shadows.unwrap_or(&self.no_shadows)]);
        let resources = [view].into_iter().chain(textures.map(BindingResource::TextureView));
        bind(&film.gpu.device, &self.step, resources.chain([BindingResource::Sampler(&self.comparer)]))
    }
}

fn layout(device: &Device, types: &[BindingType]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub(super) fn bind<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl Iterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
