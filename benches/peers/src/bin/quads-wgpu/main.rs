//! Instanced quads with a readback, on wgpu.

mod pipeline;

use anyhow::{Context, Result};
use multiplane_peers::instance::{INDICES, Instance};
use multiplane_peers::load::{self, PICTURE_BYTES, Peer, Setup};
use multiplane_workloads::VIEW;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureUsages};

const ROW_BYTES: u32 = VIEW[0] * 4;
// The readback has no padding to strip.
const _: () = assert!(ROW_BYTES.is_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT));

fn main() -> Result<()> {
    load::main::<Quads>()
}

struct Quads {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    atlas: wgpu::BindGroup,
    target: wgpu::TextureView,
    indices: wgpu::Buffer,
    instances: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Peer for Quads {
    fn new(setup: &Setup) -> Result<Quads> {
        let (device, queue) = pollster::block_on(open())?;
        let pipeline = pipeline::create(&device, setup.tinted);
        let target = pipeline::texture(VIEW, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
        let buffer = |size: usize, usage| {
            let (size, usage) = (size as u64, usage | BufferUsages::COPY_DST);
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        Ok(Quads {
            atlas: pipeline::bind_atlas(&device, &queue, &pipeline, setup.bilinear),
            target: device.create_texture(&target).create_view(&Default::default()),
            indices: device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents: bytemuck::bytes_of(&INDICES),
                usage: BufferUsages::INDEX,
            }),
            instances: buffer(setup.sprites * size_of::<Instance>(), BufferUsages::VERTEX),
            readback: buffer(PICTURE_BYTES, BufferUsages::MAP_READ),
            pipeline,
            device,
            queue,
        })
    }

    fn adapter(&self) -> String {
        let info = self.device.adapter_info();
        format!("{}, {:?}, {}", info.name, info.backend, info.driver_info)
    }

    fn draw(&mut self, instances: &[Instance], read: impl FnOnce(&[u8])) -> Result<()> {
        self.queue.write_buffer(&self.instances, 0, bytemuck::cast_slice(instances));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.atlas, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.draw_indexed(0..INDICES.len() as u32, 0, 0..instances.len().try_into()?);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(ROW_BYTES), ..Default::default() };
        encoder.copy_texture_to_buffer(
            self.target.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout },
            self.target.texture().size(),
        );
        // A failure to map shows below, in `get_mapped_range`.
        encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., |_| ());
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        read(&self.readback.get_mapped_range(..)?);
        self.readback.unmap();
        Ok(())
    }
}

async fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        // The default compiles shaders to validate indirect draws, which would slow the start.
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
    });
    let fastest = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = instance
        .request_adapter(&fastest)
        .await
        .context("no wgpu adapter: on Debian, install libvulkan1 and mesa-vulkan-drivers")?;
    Ok(adapter.request_device(&Default::default()).await?)
}
