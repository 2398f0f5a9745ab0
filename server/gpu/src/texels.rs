//! All textures in one address space, so that one dispatch can draw from any number of them. It is
//! an array texture, since that can be far larger than a storage buffer.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use multiplane_scene::draw::Texture;
use wgpu::{Device, Queue};

use crate::Error;

/// The width and height of a layer. `composite.wgsl` has it too.
const SIDE: usize = 1024;
/// Addresses are 32 bits.
const MOST_LAYERS: u32 = 4096;

#[derive(Default)]
pub(crate) struct Texels {
    store: Option<wgpu::Texture>,
    /// Rows handed out, counted through all layers.
    used: usize,
    /// Each texture's first row, by its address. The weak pointer keeps that from being reused.
    resident: HashMap<usize, (Weak<Texture>, usize)>,
}

impl Texels {
    /// Makes sure that `textures` are on the GPU. Returns the store, and each one's first texel, with
    /// the lowest bit set for a normal map.
    pub fn load(
        &mut self,
        device: &Device,
        queue: &Queue,
        textures: &[Arc<Texture>],
    ) -> Result<(wgpu::TextureView, Vec<u32>), Error> {
        let key = |texture: &Arc<Texture>| Arc::as_ptr(texture) as usize;
        let absent = textures.iter().filter(|texture| !self.resident.contains_key(&key(texture)));
        let needed: usize = absent.map(|texture| rows(texture)).sum();
        let room = self.store.as_ref().map_or(0, |store| store.depth_or_array_layers() as usize * SIDE);
        if self.used + needed > room {
            self.take_back();
        }
        let store = match &self.store {
            Some(store) if self.used + needed <= room => store.clone(),
            _ => self.start_afresh(device, textures)?,
        };
        let firsts = textures.iter().map(|texture| {
            let (_, row) = self.resident.entry(key(texture)).or_insert_with(|| {
                write(queue, &store, self.used, &texture.texels);
                self.used += rows(texture);
                (Arc::downgrade(texture), self.used - rows(texture))
            });
            (*row * SIDE) as u32 | u32::from(texture.normals)
        });
        let firsts = firsts.collect();
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        Ok((store.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }), firsts))
    }

    /// Frees the rows after the last texture that is alive. Those that last for one frame come after the sheets,
    /// so this is usually enough.
    fn take_back(&mut self) {
        self.used = 0;
        self.resident.retain(|_, (weak, row)| {
            weak.upgrade().inspect(|texture| self.used = self.used.max(*row + rows(texture))).is_some()
        });
    }

    /// Drops what was freed, with room for as much again as is still alive. Textures come back as
    /// they are drawn.
    fn start_afresh(&mut self, device: &Device, textures: &[Arc<Texture>]) -> Result<wgpu::Texture, Error> {
        let needed: usize = textures.iter().map(|texture| rows(texture)).sum();
        let alive: usize =
            self.resident.values().filter_map(|(weak, _)| weak.upgrade()).map(|texture| rows(&texture)).sum();
        let most = device.limits().max_texture_array_layers.min(MOST_LAYERS) as usize;
        if needed > most * SIDE {
            return Err(Error::TooLarge("sheets"));
        }
        let layers = (needed + alive + needed.min(SIDE) / 2).div_ceil(SIDE).clamp(1, most) as u32;
        let store = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("texels"),
            size: wgpu::Extent3d { width: SIDE as u32, height: SIDE as u32, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        *self = Texels { store: Some(store.clone()), ..Texels::default() };
        Ok(store)
    }
}

fn rows(texture: &Texture) -> usize {
    texture.texels.len().div_ceil(SIDE)
}

fn write(queue: &Queue, store: &wgpu::Texture, mut row: usize, mut texels: &[u32]) {
    while !texels.is_empty() {
        // Whole rows up to the end of the layer, or else the short last row.
        let (width, height) = (texels.len().min(SIDE), (texels.len() / SIDE).clamp(1, SIDE - row % SIDE));
        let origin = wgpu::Origin3d { x: 0, y: (row % SIDE) as u32, z: (row / SIDE) as u32 };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..store.as_image_copy() },
            bytemuck::cast_slice(&texels[..width * height]),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(SIDE as u32 * 4),
                rows_per_image: None,
            },
            wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
        );
        texels = &texels[width * height..];
        row += height;
    }
}
