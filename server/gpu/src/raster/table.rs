//! A list that shaders index. It is a storage texture, since Mesa's software driver reads a buffer one lane at a time, and
//! any other texture through a call that looks for its mip level.

use bytemuck::Pod;
use wgpu::{Device, TextureFormat, TextureUsages as Usage};

use super::targets;
use crate::Error;
use crate::device::Gpu;

/// The items in a row. `bindings.wgsl` has it too.
const ROW: usize = 2048;

pub(super) struct Table {
    /// What it holds, in the plural.
    label: &'static str,
    /// In an item.
    texels: u32,
    pub view: wgpu::TextureView,
}

impl Table {
    pub fn new(device: &Device, label: &'static str, format: TextureFormat, texels: u32) -> Table {
        Table { label, texels, view: create(device, format, [texels * ROW as u32, 1]) }
    }

    pub fn upload<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) -> Result<(), Error> {
        let (rows, most) = (items.len().div_ceil(ROW), gpu.device.limits().max_texture_dimension_2d as usize);
        if rows > most {
            return Err(Error::TooLarge(self.label));
        }
        let texture = self.view.texture();
        if rows > texture.height() as usize {
            let size = [texture.width(), (rows + rows / 4).min(most) as u32];
            self.view = create(&gpu.device, texture.format(), size);
        }
        let (whole, last) = items.split_at(items.len() / ROW * ROW);
        for (part, row) in [(whole, 0), (last, whole.len() / ROW)] {
            if !part.is_empty() {
                let size = [self.texels * part.len().min(ROW) as u32, part.len().div_ceil(ROW) as u32];
                let origin = wgpu::Origin3d { x: 0, y: row as u32, z: 0 };
                let place = wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() };
                targets::write(&gpu.queue, place, size, bytemuck::cast_slice(part));
            }
        }
        Ok(())
    }
}

fn create(device: &Device, format: TextureFormat, size: [u32; 2]) -> wgpu::TextureView {
    let descriptor = targets::describe(format, size, Usage::STORAGE_BINDING | Usage::COPY_DST);
    device.create_texture(&descriptor).create_view(&Default::default())
}
