//! Bringing a slice's pictures back to memory, all through one buffer.

use multiplane_scene::draw::ROW_ALIGNMENT;
use wgpu::{BufferUsages as Usage, CommandEncoder, Device};

use super::steps::{Rectangle, Step};
use super::targets::extent;
use crate::Error;
use crate::buffer::Buffer;

/// It has room for all of a list's pictures, or else for this much, which is more than any one step's.
const MOST_BYTES: usize = 64 << 20;

/// Where a window's rows go, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub start: usize,
    pub stride: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Scratch,
    Output,
}

struct Parcel {
    from: Place,
    home: Home,
    to: Place,
    window: Rectangle,
}

pub(super) struct Readback {
    buffer: Buffer,
    parcels: Vec<Parcel>,
    used: usize,
}

impl Readback {
    pub fn new(device: &Device) -> Readback {
        let buffer = Buffer::new(device, "pixels", Usage::MAP_READ | Usage::COPY_DST);
        Readback { buffer, parcels: Vec::new(), used: 0 }
    }

    /// Makes room for so many bytes, or for as many as a slice may have. It must be empty.
    pub fn reserve(&mut self, device: &Device, bytes: usize) -> Result<(), Error> {
        self.buffer.reserve(device, bytes.min(MOST_BYTES))
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        (self.used + bytes) as u64 <= self.buffer.raw.size()
    }

    pub fn add(
        &mut self,
        encoder: &mut CommandEncoder,
        texture: &wgpu::Texture,
        step: &Step,
        home: Home,
        to: Place,
    ) {
        let from = Place { start: self.used, stride: stride(step.window) };
        copy(encoder, texture, step.window, &self.buffer.raw, from);
        self.parcels.push(Parcel { from, home, to, window: step.window });
        self.used += bytes(step.window);
    }

    /// Once its copies are submitted. A failure shows later, as a buffer that is not mapped.
    pub fn map(&self) {
        if self.used > 0 {
            self.buffer.raw.map_async(wgpu::MapMode::Read, ..self.used as u64, |_| {});
        }
    }

    /// Once they are done.
    pub fn deliver(&mut self, scratch: &mut [u8], out: &mut [u8]) -> Result<(), Error> {
        if self.used == 0 {
            return Ok(());
        }
        let mapped = self.buffer.raw.get_mapped_range(..std::mem::take(&mut self.used) as u64);
        let mapped = mapped.map_err(|error| Error::Failed(error.to_string()))?;
        for Parcel { from, home, to, window } in self.parcels.drain(..) {
            let home = if home == Home::Scratch { &mut *scratch } else { &mut *out };
            let length = 4 * window.size.x as usize;
            for y in 0..window.size.y as usize {
                home[to.start + y * to.stride..][..length]
                    .copy_from_slice(&mapped[from.start + y * from.stride..][..length]);
            }
        }
        drop(mapped);
        self.buffer.raw.unmap();
        Ok(())
    }
}

/// The room that a window takes.
pub(super) fn bytes(window: Rectangle) -> usize {
    stride(window) * window.size.y as usize
}

fn stride(window: Rectangle) -> usize {
    4 * window.size.x.next_multiple_of(ROW_ALIGNMENT) as usize
}

pub(super) fn copy(
    encoder: &mut CommandEncoder,
    texture: &wgpu::Texture,
    window: Rectangle,
    buffer: &wgpu::Buffer,
    to: Place,
) {
    let origin = wgpu::Origin3d { x: window.corner.x, y: window.corner.y, z: 0 };
    let layout = wgpu::TexelCopyBufferLayout {
        offset: to.start as u64,
        bytes_per_row: Some(to.stride as u32),
        rows_per_image: None,
    };
    encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
        wgpu::TexelCopyBufferInfo { buffer, layout },
        extent(window.size.into()),
    );
}
