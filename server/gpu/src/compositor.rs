//! Uploading a DrawList, dispatching, and reading the pixels back.

use std::iter::once;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use multiplane_scene::DrawList;
use multiplane_scene::draw::{BIN, Pass};
use wgpu::BufferUsages as Usage;

use crate::Error;
use crate::adapter::{self, AdapterInfo, Want};
use crate::buffer::Buffer;
use crate::texels::Texels;

/// The side of a workgroup, in pixels.
const GROUP: usize = 16;
/// The most bins that are drawn and read back at once. It bounds the buffers, whatever the views.
const BATCH_BINS: usize = 512;
/// The same on a software adapter, which is so slow that more would hold up other sessions.
const SOFTWARE_BATCH_BINS: usize = 6;
/// The most quads of a bin that one dispatch draws. Drivers end a shader that runs too long, and
/// Mesa's software one silently stops any loop after 65,535 turns.
const DEPTH: u32 = 16_384;

/// `Bin` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bin {
    bounds: [u16; 4],
    background: [u16; 4],
    first_entry: u32,
    entries: u32,
    /// Where its pixels go in the output, row by row.
    first_pixel: u32,
    /// 1 if as many ids follow them, and otherwise 0.
    has_ids: u16,
    pass: u16,
}

pub struct Compositor {
    info: AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    /// The first error that wgpu has reported since it was last taken.
    fault: Arc<Mutex<Option<String>>>,
    texels: Texels,
    /// The shader's buffers, in the order of their bindings.
    buffers: [Buffer; 8],
    readback: Buffer,
    /// The serial of the list that the buffers hold, and its textures.
    loaded: Option<(u64, wgpu::TextureView)>,
    /// How many it has made, ever.
    pub dispatches: u64,
}

impl Compositor {
    pub fn open(want: Want) -> Result<Compositor, Error> {
        let adapter = adapter::find(want).ok_or(Error::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let fault = Arc::new(Mutex::new(None));
        let report = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = report.lock().map(|mut fault| _ = fault.get_or_insert(error.to_string()));
        }));
        let module = device.create_shader_module(wgpu::include_wgsl!("composite.wgsl"));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("composite"),
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let input = Usage::STORAGE | Usage::COPY_DST;
        let buffers = [
            ("depths", Usage::UNIFORM | Usage::COPY_DST),
            ("bins", input),
            ("overlaps", input),
            ("runs", input),
            ("sprites", input),
            ("shapes", input),
            ("unfinished pixels", Usage::STORAGE),
            ("pixels", Usage::STORAGE | Usage::COPY_SRC),
        ];
        let compositor = Compositor {
            info: adapter::describe(&adapter),
            buffers: buffers.map(|(label, usage)| Buffer::new(&device, label, usage)),
            readback: Buffer::new(&device, "pixels", Usage::MAP_READ | Usage::COPY_DST),
            texels: Texels::default(),
            loaded: None,
            dispatches: 0,
            device,
            queue,
            pipeline,
            fault,
        };
        compositor.take_fault().map(|()| compositor)
    }

    pub fn adapter(&self) -> &AdapterInfo {
        &self.info
    }

    /// Draws the bins from `first` on, and starts no more dispatches once `deadline` has passed.
    /// Returns the first bin that is still to be drawn. `out` has [`DrawList::bytes`] bytes.
    pub fn draw_slice(
        &mut self,
        list: &DrawList,
        out: &mut [u8],
        first: usize,
        deadline: Instant,
    ) -> Result<usize, Error> {
        // wgpu panics when it polls a lost device.
        let drawn = catch_unwind(AssertUnwindSafe(|| self.draw_batches(list, out, first, deadline)));
        let result =
            self.take_fault().and(drawn.unwrap_or_else(|_| Err(Error::Failed("the device was lost".into()))));
        if let Err(Error::Failed(_)) = result {
            // Whatever could not be allocated is invalid, and must not be used again.
            (self.texels, self.loaded) = (Texels::default(), None);
            self.buffers.iter_mut().chain([&mut self.readback]).for_each(|buffer| buffer.reset(&self.device));
        }
        result
    }

    fn take_fault(&self) -> Result<(), Error> {
        self.fault
            .lock()
            .ok()
            .and_then(|mut fault| fault.take())
            .map_or(Ok(()), |fault| Err(Error::Failed(fault)))
    }

    /// Uploads a list, unless it is the last one that was.
    fn load(&mut self, list: &DrawList) -> Result<wgpu::TextureView, Error> {
        if let Some((_, texels)) = self.loaded.take().filter(|(serial, _)| *serial == list.serial) {
            return Ok(texels);
        }
        let (device, queue) = (&self.device, &self.queue);
        let (texels, first_texels) = self.texels.load(device, queue, &list.textures)?;
        // The shader's `starts`: each texture's first texel, then each run's first quad and shape.
        let mut starts = first_texels;
        let mut next = [0; 2];
        for run in list.runs() {
            starts.extend(next);
            next = [next[0] + run.quads.len() as u32, next[1] + run.shapes.len() as u32];
        }
        let [_, _, entries, runs, quads, shapes, ..] = &mut self.buffers;
        entries.upload(device, queue, once(list.entries()))?;
        runs.upload(device, queue, once(&starts[..]))?;
        quads.upload(device, queue, list.runs().iter().map(|run| &run.quads[..]))?;
        shapes.upload(device, queue, list.runs().iter().map(|run| &run.shapes[..]))?;
        Ok(texels)
    }

    fn draw_batches(
        &mut self,
        list: &DrawList,
        out: &mut [u8],
        mut next: usize,
        deadline: Instant,
    ) -> Result<usize, Error> {
        let texels = self.load(list)?;
        let batch = if self.info.hardware { BATCH_BINS } else { SOFTWARE_BATCH_BINS };
        while next < list.bin_count() {
            let bins = describe_bins(list, next..list.bin_count().min(next + batch));
            let bytes = self.dispatch(&bins, list.textures.len() as u32, &texels)?;
            self.read_back(bytes, |words| {
                bins.iter().for_each(|bin| place(bin, words, &list.passes()[usize::from(bin.pass)], out));
            })?;
            next += bins.len();
            if Instant::now() > deadline {
                break;
            }
        }
        self.loaded = Some((list.serial, texels));
        Ok(next)
    }

    /// Draws some bins into the readback buffer, and returns how many bytes of it they fill.
    fn dispatch(&mut self, bins: &[Bin], first_run: u32, texels: &wgpu::TextureView) -> Result<u64, Error> {
        let (device, queue) = (&self.device, &self.queue);
        let pixels: usize = bins.iter().map(Bin::words).sum();
        let deepest = bins.iter().map(|bin| bin.entries).max().unwrap_or(0);
        let [_, bin_buffer, .., unfinished, output] = &mut self.buffers;
        bin_buffer.upload(device, queue, once(bins))?;
        unfinished.reserve(device, if deepest > DEPTH { pixels * 8 } else { 0 })?;
        output.reserve(device, pixels * 4)?;
        self.readback.reserve(device, pixels * 4)?;

        let resources = self.buffers.iter().map(|buffer| buffer.raw.as_entire_binding());
        let resources = resources.chain([wgpu::BindingResource::TextureView(texels)]);
        let entries: Vec<_> = resources
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = self.pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        let [slice, .., output] = &self.buffers;
        for from in (0..deepest.max(1)).step_by(DEPTH as usize) {
            queue.write_buffer(&slice.raw, 0, bytemuck::cast_slice(&[from, from + DEPTH, first_run]));
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups((BIN / GROUP) as u32, (BIN / GROUP) as u32, bins.len() as u32);
            drop(pass);
            self.dispatches += 1;
            if from + DEPTH >= deepest {
                encoder.copy_buffer_to_buffer(&output.raw, 0, &self.readback.raw, 0, pixels as u64 * 4);
            }
            queue.submit([encoder.finish()]);
        }
        Ok(pixels as u64 * 4)
    }

    fn read_back(&self, bytes: u64, read: impl FnOnce(&[u32])) -> Result<(), Error> {
        let buffer = &self.readback.raw;
        // A failure shows below, as a buffer that is not mapped.
        buffer.map_async(wgpu::MapMode::Read, ..bytes, |_| {});
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|error| Error::Failed(error.to_string()))?;
        read(bytemuck::cast_slice(
            &buffer.get_mapped_range(..bytes).map_err(|error| Error::Failed(error.to_string()))?,
        ));
        buffer.unmap();
        Ok(())
    }
}

impl Bin {
    /// What it takes of the output.
    fn words(&self) -> usize {
        let [left, top, right, bottom] = self.bounds.map(usize::from);
        (right - left) * (bottom - top) * (1 + usize::from(self.has_ids))
    }
}

fn describe_bins(list: &DrawList, bins: Range<usize>) -> Vec<Bin> {
    let mut first_pixel = 0;
    let describe = |index| {
        let number = list.pass_of(index);
        let (pass, entries) = (&list.passes()[number], list.bin_range(index));
        let bin = Bin {
            bounds: pass.bin_bounds(index - pass.first_bin).map(|side| side as u16),
            background: pass.background,
            first_entry: entries.start as u32,
            entries: entries.len() as u32,
            first_pixel,
            has_ids: pass.ids.is_some().into(),
            pass: number as u16,
        };
        first_pixel += bin.words() as u32;
        bin
    };
    bins.map(describe).collect()
}

/// Moves a bin's pixels and ids to their places in the output.
fn place(bin: &Bin, words: &[u32], pass: &Pass, out: &mut [u8]) {
    let [left, top, right, bottom] = bin.bounds.map(usize::from);
    let mut rows = words[bin.first_pixel as usize..].chunks_exact(right - left);
    for (y, pixels) in (top..bottom).zip(&mut rows) {
        (0..pass.planes())
            .for_each(|plane| pass.pack(plane, pixels, &mut out[pass.row(plane, y, left..right)]));
    }
    for (place, ids) in (top..bottom).map_while(|y| pass.id_row(y, left..right)).zip(rows) {
        out[place].copy_from_slice(bytemuck::cast_slice(ids));
    }
}
