//! Pipelines, each made when it is first needed.

use foldhash::HashMap;
use multiplane_scene::draw::Instance;
use wgpu::VertexFormat::{Float32x2, Float32x3, Float32x4, Uint16x4, Unorm16x4};
use wgpu::{ColorTargetState, CompareFunction, Device, PrimitiveTopology, RenderPipeline, VertexStepMode};

use super::layouts::Layouts;
use super::targets;
use super::variant::Variant;

/// Past this many it starts afresh. A scene has a few dozen.
const MOST_PIPELINES: usize = 1024;
/// Casters are pushed away from the sun by as much as their depth changes over this many texels. With less, the
/// filter in `shadow.wgsl` would find a slope in its own shadow.
const SLOPE_BIAS: f32 = 1.5;

/// Of a geometry's lists.
const FORMATS: [wgpu::VertexFormat; 8] =
    [Float32x3, Float32x3, Float32x2, Float32x2, Float32x4, Unorm16x4, Uint16x4, Float32x4];
const INSTANCE: [wgpu::VertexAttribute; 6] = wgpu::vertex_attr_array![
    8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Unorm8x4, 12 => Uint32, 13 => Uint32
];

#[derive(Default)]
pub(super) struct Pipelines(HashMap<Variant, RenderPipeline>);

impl Pipelines {
    pub fn get(&mut self, device: &Device, layouts: &Layouts, variant: Variant) -> &RenderPipeline {
        if self.0.len() > MOST_PIPELINES {
            self.0.clear();
        }
        self.0.entry(variant).or_insert_with(|| create(device, layouts, variant))
    }
}

fn create(device: &Device, layouts: &Layouts, variant: Variant) -> RenderPipeline {
    let has = |flags| variant.intersects(flags);
    let source = wgpu::ShaderSource::Wgsl(variant.source().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let attribute = |list: usize| wgpu::VertexAttribute {
        format: FORMATS[list],
        offset: 0,
        shader_location: list as u32,
    };
    let attributes: Vec<_> = variant.lists().map(attribute).collect();
    let buffer = |array_stride, step_mode, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    };
    let lists = attributes.chunks(1).map(|list| buffer(list[0].format.size(), VertexStepMode::Vertex, list));
    let instances = buffer(size_of::<Instance>() as u64, VertexStepMode::Instance, &INSTANCE);
    let buffers: Vec<_> = [instances].into_iter().chain(lists).filter(|_| !has(Variant::WIPE)).collect();
    let targets = if has(Variant::COLORS) {
        let blend = has(Variant::BLENDED).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        vec![Some(ColorTargetState { blend, ..targets::COLORS.into() })]
    } else {
        vec![Some(targets::WORDS.into()); if has(Variant::CAST) { 0 } else { 2 }]
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(if has(Variant::WIPE) { &layouts.wipe } else { &layouts.meshes }),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        primitive: primitive(variant),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: targets::DEPTH,
            depth_write_enabled: Some(!has(Variant::BLENDED)),
            // Of two at one depth, the later is on top, as in 2D.
            depth_compare: Some(if has(Variant::WIPE) {
                CompareFunction::Always
            } else {
                CompareFunction::GreaterEqual
            }),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState {
                slope_scale: if has(Variant::CAST) { -SLOPE_BIAS } else { 0.0 },
                ..Default::default()
            },
        }),
        multisample: wgpu::MultisampleState {
            count: if has(Variant::MULTISAMPLED) { 4 } else { 1 },
            ..Default::default()
        },
        fragment: (!has(Variant::CAST) || has(Variant::MASKED)).then(|| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn primitive(variant: Variant) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: match (variant.contains(Variant::LINES), variant.contains(Variant::POINTS)) {
            (true, _) => PrimitiveTopology::LineList,
            (_, true) => PrimitiveTopology::PointList,
            _ => PrimitiveTopology::TriangleList,
        },
        front_face: if variant.contains(Variant::MIRRORED) {
            wgpu::FrontFace::Cw
        } else {
            wgpu::FrontFace::Ccw
        },
        cull_mode: match (variant.contains(Variant::FRONTS), variant.contains(Variant::BACKS)) {
            (true, false) => Some(wgpu::Face::Back),
            (false, true) => Some(wgpu::Face::Front),
            _ => None,
        },
        unclipped_depth: variant.contains(Variant::CAST),
        ..Default::default()
    }
}
