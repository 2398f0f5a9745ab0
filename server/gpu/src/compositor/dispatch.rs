//! Dispatching a batch of jobs or of bins, and reading pixels back.

use std::iter::once;

use bytemuck::{Pod, Zeroable};
use multiplane_scene::draw::BIN;

use super::{Compositor, DEPTH, GROUP, Loaded};
use crate::Error;
use crate::bins::Bin;

/// From one `Slice` to the next in their buffer. No adapter needs them further apart.
const SLICE_BYTES: u64 = 256;

/// What one dispatch is told.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slice {
    /// Which entries of each bin or job it draws, and which jobs of the batch it runs.
    pub entries: [u32; 2],
    pub jobs: [u32; 2],
    /// Where the runs, the factors and the weights begin in the shader's `starts`.
    pub starts: [u32; 3],
    /// From a texel of the scratch to its id.
    pub texels: u32,
    pub no_id: u32,
    pub padding: [u32; 55],
}

const _: () = assert!(size_of::<Slice>() as u64 == SLICE_BYTES);

impl Slice {
    /// As many as it takes to draw this many entries.
    fn down_to(self, deepest: u32) -> impl Iterator<Item = Slice> {
        (0..deepest.max(1))
            .step_by(DEPTH as usize)
            .map(move |from| Slice { entries: [from, from + DEPTH], ..self })
    }
}

impl Compositor {
    /// Submits the batch, with a dispatch for each of its waves.
    pub(super) fn run_jobs(&mut self, loaded: &Loaded, scratch: &wgpu::Buffer) -> Result<(), Error> {
        let [_, jobs, .., unfinished] = &mut self.buffers;
        jobs.upload(&self.gpu.device, &self.gpu.queue, once(&self.batch.jobs[..]))?;
        unfinished.reserve(&self.gpu.device, self.batch.unfinished * 8)?;
        let waves = self.batch.waves.iter().flat_map(|wave| {
            Slice { jobs: wave.jobs, ..loaded.slice }
                .down_to(wave.deepest)
                .map(|slice| (slice, [wave.groups, 1, 1]))
        });
        let encoder = self.dispatch(&waves.collect::<Vec<_>>(), loaded, scratch, false)?;
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Draws some bins into the readback buffer, and returns how many bytes of it they fill.
    pub(super) fn draw_bins(
        &mut self,
        bins: &[Bin],
        loaded: &Loaded,
        scratch: &wgpu::Buffer,
    ) -> Result<u64, Error> {
        let pixels: usize = bins.iter().map(Bin::words).sum();
        let deepest = bins.iter().map(|bin| bin.entries).max().unwrap_or(0);
        let [_, bin_buffer, .., unfinished] = &mut self.buffers;
        bin_buffer.upload(&self.gpu.device, &self.gpu.queue, once(bins))?;
        unfinished.reserve(&self.gpu.device, if deepest > DEPTH { pixels * 8 } else { 0 })?;
        self.output.reserve(&self.gpu.device, pixels * 4)?;
        self.readback.reserve(&self.gpu.device, pixels * 4)?;

        let groups = [BIN / GROUP, BIN / GROUP, bins.len()].map(|count| count as u32);
        let slices: Vec<_> = loaded.slice.down_to(deepest).map(|slice| (slice, groups)).collect();
        let mut encoder = self.dispatch(&slices, loaded, scratch, true)?;
        encoder.copy_buffer_to_buffer(&self.output.raw, 0, &self.readback.raw, 0, pixels as u64 * 4);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(pixels as u64 * 4)
    }

    /// Encodes a dispatch of so many workgroups for each slice, of bins or else of jobs.
    fn dispatch(
        &mut self,
        slices: &[(Slice, [u32; 3])],
        loaded: &Loaded,
        scratch: &wgpu::Buffer,
        of_bins: bool,
    ) -> Result<wgpu::CommandEncoder, Error> {
        let (device, pipeline) = (&self.gpu.device, if of_bins { &self.composite } else { &self.work });
        self.buffers[0].upload(
            device,
            &self.gpu.queue,
            slices.iter().map(|(slice, _)| std::slice::from_ref(slice)),
        )?;
        let (layout, mut encoder) =
            (pipeline.get_bind_group_layout(0), device.create_command_encoder(&Default::default()));
        for (&(slice, [x, y, z]), at) in slices.iter().zip(0..) {
            if slice.entries[0] > 0 {
                // Drivers time a whole submission.
                let next = device.create_command_encoder(&Default::default());
                self.gpu.queue.submit([std::mem::replace(&mut encoder, next).finish()]);
            }
            let (buffer, size) = (&self.buffers[0].raw, wgpu::BufferSize::new(SLICE_BYTES));
            let resources = once(wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: at * SLICE_BYTES,
                size,
            }))
            .chain(self.buffers[1..].iter().map(|buffer| buffer.raw.as_entire_binding()))
            .chain([scratch.as_entire_binding()])
            .chain([wgpu::BindingResource::TextureView(&loaded.texels)])
            .chain(of_bins.then(|| self.output.raw.as_entire_binding()));
            let entries: Vec<_> = resources
                .zip(0..)
                .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            });
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(x, y, z);
        }
        self.dispatches += slices.len() as u64;
        Ok(encoder)
    }

    pub(super) fn wait(&self) -> Result<(), Error> {
        let polled = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
        polled.map(drop).map_err(|error| Error::Failed(error.to_string()))
    }

    pub(super) fn read_back(&self, bytes: u64, read: impl FnOnce(&[u32])) -> Result<(), Error> {
        let buffer = &self.readback.raw;
        // A failure shows below, as a buffer that is not mapped.
        buffer.map_async(wgpu::MapMode::Read, ..bytes, |_| {});
        self.wait()?;
        read(bytemuck::cast_slice(
            &buffer.get_mapped_range(..bytes).map_err(|error| Error::Failed(error.to_string()))?,
        ));
        buffer.unmap();
        Ok(())
    }
}
