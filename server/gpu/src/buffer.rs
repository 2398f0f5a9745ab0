//! A GPU buffer that grows to fit.

use bytemuck::Pod;
use wgpu::{BufferUsages, Device, Queue};

use crate::Error;

pub(crate) struct Buffer {
    /// What it holds, in the plural.
    label: &'static str,
    pub raw: wgpu::Buffer,
}

impl Buffer {
    pub fn new(device: &Device, label: &'static str, usage: BufferUsages) -> Buffer {
        Buffer { label, raw: create(device, label, usage, 256) }
    }

    pub fn reset(&mut self, device: &Device) {
        *self = Buffer::new(device, self.label, self.raw.usage());
    }

    /// Its contents are lost if it has to grow.
    pub fn reserve(&mut self, device: &Device, bytes: usize) -> Result<(), Error> {
        let (bytes, limits) = (bytes as u64, device.limits());
        let bound = self.raw.usage().contains(BufferUsages::STORAGE);
        let binding = if bound { limits.max_storage_buffer_binding_size } else { u64::MAX };
        let most = binding.min(limits.max_buffer_size) / 256 * 256;
        if bytes > most {
            return Err(Error::TooLarge(self.label));
        }
        if bytes > self.raw.size() {
            self.raw = create(
                device,
                self.label,
                self.raw.usage(),
                (bytes + bytes / 4).next_multiple_of(256).min(most),
            );
        }
        Ok(())
    }

    /// Fills it with `parts`, end to end.
    pub fn upload<'a, T: Pod>(
        &mut self,
        device: &Device,
        queue: &Queue,
        parts: impl Iterator<Item = &'a [T]> + Clone,
    ) -> Result<(), Error> {
        let bytes = parts.clone().map(size_of_val).sum();
        self.reserve(device, bytes)?;
        let Some(size) = wgpu::BufferSize::new(bytes as u64) else { return Ok(()) };
        let mut staging = queue.write_buffer_with(&self.raw, 0, size).ok_or(Error::TooLarge(self.label))?;
        let mut at = 0;
        for part in parts.map(bytemuck::cast_slice::<T, u8>) {
            staging.slice(at..at + part.len()).copy_from_slice(part);
            at += part.len();
        }
        Ok(())
    }
}

fn create(device: &Device, label: &str, usage: BufferUsages, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}
