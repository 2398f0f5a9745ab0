//! The textures that steps draw into. Shots of one size take turns with the same ones.

use foldhash::HashMap;
use multiplane_scene::draw::Shot;
use wgpu::{Device, TextureFormat, TextureUsages as Usage, TextureView};

use super::steps::TILE;

/// Not an sRGB format, so that blending and resolving work on sRGB values, as 2D does.
pub(super) const COLORS: TextureFormat = TextureFormat::Rgba8Unorm;
/// For ids, and for the bits of depths.
pub(super) const WORDS: TextureFormat = TextureFormat::R32Uint;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// Past this, those that the present shot does not use are dropped.
const KEPT_BYTES: usize = 256 << 20;
/// What the smallest counts as, so that their number is bounded too.
const LEAST_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// With so many samples.
    Colors(u32),
    DepthBuffer(u32),
    Ids,
    Depths,
    /// With so many maps.
    Shadows(usize),
}

#[derive(Clone)]
pub(super) struct Target {
    pub whole: TextureView,
    /// Only shadows have them.
    pub layers: Vec<TextureView>,
    /// The last shot that used it.
    shot: u64,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Targets {
    all: HashMap<(Kind, [u32; 2]), Target>,
    /// How many shots have started.
    shots: u64,
    bytes: usize,
}

impl Targets {
    pub fn get(&mut self, device: &Device, kind: Kind, size: [u32; 2]) -> Target {
        let target = self.all.entry((kind, size)).or_insert_with(|| {
            let target = create(device, kind, size);
            self.bytes += target.bytes;
            target
        });
        target.shot = self.shots;
        target.clone()
    }

    /// Returns whether any were dropped. They are freed only once the slice that used them is drawn.
    pub fn end_shot(&mut self) -> bool {
        let before = self.all.len();
        if self.bytes > KEPT_BYTES {
            self.all.retain(|_, target| target.shot == self.shots);
            self.bytes = self.all.values().map(|target| target.bytes).sum();
        }
        self.shots += 1;
        self.all.len() < before
    }
}

/// Roughly the bytes of a shot's targets.
pub(super) fn weight(shot: &Shot) -> usize {
    let pixels: usize = shot.size.iter().map(|&side| side.min(TILE) as usize).product();
    let words = if shot.colors { 2 * shot.samples as usize + 1 } else { 3 };
    4 * (pixels * words + shot.cascades.len() * (shot.shadow_size as usize).pow(2))
}

fn create(device: &Device, kind: Kind, size: [u32; 2]) -> Target {
    let (format, samples, layers, usage) = match kind {
        Kind::Colors(1) => (COLORS, 1, 0, Usage::COPY_SRC),
        Kind::Colors(samples) => (COLORS, samples, 0, Usage::empty()),
        Kind::DepthBuffer(samples) => (DEPTH, samples, 0, Usage::empty()),
        Kind::Ids | Kind::Depths => (WORDS, 1, 0, Usage::COPY_SRC),
        Kind::Shadows(layers) => (DEPTH, 1, layers as u32, Usage::TEXTURE_BINDING),
    };
    let mut descriptor = describe(format, size, usage | Usage::RENDER_ATTACHMENT);
    (descriptor.sample_count, descriptor.size.depth_or_array_layers) = (samples, layers.max(1));
    let texture = device.create_texture(&descriptor);
    let dimension = (layers > 0).then_some(wgpu::TextureViewDimension::D2Array);
    let layer = |base_array_layer| wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer,
        array_layer_count: Some(1),
        ..Default::default()
    };
    let factors = [4, size[0], size[1], samples, layers.max(1)];
    Target {
        whole: texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }),
        layers: (0..layers).map(|number| texture.create_view(&layer(number))).collect(),
        shot: 0,
        bytes: factors.iter().map(|&factor| factor as usize).product::<usize>().max(LEAST_BYTES),
    }
}

/// A texture with one layer, level and sample.
pub(super) fn describe(
    format: TextureFormat,
    size: [u32; 2],
    usage: Usage,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub(super) fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

/// Fills a rectangle of a texture from rows with no padding.
pub(super) fn write(queue: &wgpu::Queue, place: wgpu::TexelCopyTextureInfo, size: [u32; 2], bytes: &[u8]) {
    let bytes_per_row = Some((bytes.len() / size[1] as usize) as u32);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
    queue.write_texture(place, bytes, layout, extent(size));
}
