//! Copies on the adapter of things that never change. Each is made when it is first drawn, and lasts as long as its original.

use std::sync::{Arc, Weak};

use bytemuck::cast_slice;
use foldhash::HashMap;
use multiplane_scene::draw::Geometry;
use wgpu::BufferUsages as Usage;

use super::variant::Variant;
use crate::device::Gpu;

/// By the original's address. The weak pointer keeps that from being reused.
pub(super) struct Residents<T, C>(HashMap<usize, (Weak<T>, C)>);

impl<T, C> Default for Residents<T, C> {
    fn default() -> Residents<T, C> {
        Residents(HashMap::default())
    }
}

impl<T, C> Residents<T, C> {
    pub fn get(&mut self, original: &Arc<T>, copy: impl FnOnce() -> C) -> &C {
        &self.0.entry(Arc::as_ptr(original) as usize).or_insert_with(|| (Arc::downgrade(original), copy())).1
    }

    pub fn forget_the_dead(&mut self) {
        self.0.retain(|_, (original, _)| original.strong_count() > 0);
    }
}

/// Each is one buffer, with its lists end to end.
pub(super) type Geometries = Residents<Geometry, wgpu::Buffer>;

impl Geometries {
    /// Binds the lists that a variant reads, from slot 1 on, and the indices.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        geometry: &Arc<Geometry>,
        variant: Variant,
    ) {
        let buffer = self.get(geometry, || upload(gpu, geometry));
        let mut end = 0;
        let [vertices @ .., indices] = lists(geometry).map(|list| {
            end += list.len() as u64;
            end - list.len() as u64..end
        });
        for (list, slot) in variant.lists().zip(1..) {
            pass.set_vertex_buffer(slot, buffer.slice(vertices[list].clone()));
        }
        pass.set_index_buffer(buffer.slice(indices), wgpu::IndexFormat::Uint32);
    }
}

pub(super) fn bytes(geometry: &Geometry) -> u64 {
    lists(geometry).iter().map(|list| list.len() as u64).sum()
}

/// In the order of `mesh.wgsl`'s locations, and then the indices.
fn lists(geometry: &Geometry) -> [&[u8]; 9] {
    let Geometry { positions, normals, uvs, tangents, colors, joints, weights, indices, .. } = geometry;
    [
        cast_slice(positions),
        cast_slice(normals),
        cast_slice(&uvs[0]),
        cast_slice(&uvs[1]),
        cast_slice(tangents),
        cast_slice(colors),
        cast_slice(joints),
        cast_slice(weights),
        cast_slice(indices),
    ]
}

fn upload(gpu: &Gpu, geometry: &Geometry) -> wgpu::Buffer {
    filled(gpu, Usage::VERTEX | Usage::INDEX, &lists(geometry))
}

/// A buffer of some parts, end to end.
pub(super) fn filled(gpu: &Gpu, usage: Usage, parts: &[&[u8]]) -> wgpu::Buffer {
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: parts.iter().map(|part| part.len() as u64).sum(),
        usage: usage | Usage::COPY_DST,
        mapped_at_creation: false,
    });
    let mut at = 0;
    for part in parts.iter().filter(|part| !part.is_empty()) {
        gpu.queue.write_buffer(&buffer, at, part);
        at += part.len() as u64;
    }
    buffer
}
