//! Uploading a DrawList, and drawing it a batch at a time.

mod dispatch;

use std::iter::once;
use std::time::Instant;

use bytemuck::Zeroable;
use multiplane_scene::DrawList;
use multiplane_scene::draw::BIN;
use wgpu::BufferUsages as Usage;

use self::dispatch::Slice;
use crate::Error;
use crate::adapter::{AdapterInfo, Want};
use crate::bins;
use crate::buffer::Buffer;
use crate::device::Gpu;
use crate::jobs::Batch;
use crate::texels::Texels;

/// The side of a workgroup, in pixels.
pub(crate) const GROUP: usize = 16;
/// The most bins that are drawn and read back at once. It bounds the buffers, whatever the views.
/// A batch of jobs has as many workgroups.
const BATCH_BINS: usize = 512;
/// The same on a software adapter, which is so slow that more would hold up other sessions.
const SOFTWARE_BATCH_BINS: usize = 6;
/// The most quads of a bin that one dispatch draws. Drivers end a shader that runs too long, and
/// Mesa's software one silently stops any loop after 65,535 turns.
pub(crate) const DEPTH: u32 = 16_384;

/// The list that the buffers hold.
struct Loaded {
    serial: u64,
    texels: wgpu::TextureView,
    /// What all of its slices have in common.
    slice: Slice,
}

/// What a list's jobs have made so far. Each list that is under way needs its own, and the next can reuse it.
#[derive(Default)]
pub struct Scratch {
    buffer: Option<Buffer>,
    /// The list that it is for, and how many of that one's jobs have run.
    serial: u64,
    done: usize,
}

impl Scratch {
    /// With room for the list. It starts afresh if it was for another.
    pub(crate) fn buffer(&mut self, gpu: &Gpu, list: &DrawList) -> Result<&wgpu::Buffer, Error> {
        let usage = Usage::STORAGE | Usage::COPY_DST;
        let buffer = self.buffer.get_or_insert_with(|| Buffer::new(&gpu.device, "effects", usage));
        if self.serial != list.serial {
            buffer.reserve(&gpu.device, 4 * list.jobs.words())?;
            (self.serial, self.done) = (list.serial, 0);
        }
        Ok(&buffer.raw)
    }
}

pub struct Compositor {
    pub(crate) gpu: Gpu,
    composite: wgpu::ComputePipeline,
    work: wgpu::ComputePipeline,
    texels: Texels,
    /// The shader's first buffers, in the order of their bindings.
    buffers: [Buffer; 7],
    output: Buffer,
    readback: Buffer,
    loaded: Option<Loaded>,
    batch: Batch,
    /// How many it has made, ever.
    pub dispatches: u64,
}

impl Compositor {
    pub fn open(want: Want) -> Result<Compositor, Error> {
        let gpu = Gpu::open(want)?;
        gpu.guard(|| Ok(Compositor::on(&gpu)))
    }

    fn on(gpu: &Gpu) -> Compositor {
        let device = &gpu.device;
        let source = concat!(
            include_str!("../composite.wgsl"),
            include_str!("../figure.wgsl"),
            include_str!("../light.wgsl"),
            include_str!("../jobs.wgsl")
        );
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let input = Usage::STORAGE | Usage::COPY_DST;
        let buffers = [
            ("dispatches", Usage::UNIFORM | Usage::COPY_DST),
            ("bins", input),
            ("overlaps", input),
            ("runs", input),
            ("sprites", input),
            ("shapes", input),
            ("unfinished pixels", Usage::STORAGE),
        ];
        Compositor {
            gpu: gpu.clone(),
            buffers: buffers.map(|(label, usage)| Buffer::new(device, label, usage)),
            output: Buffer::new(device, "pixels", Usage::STORAGE | Usage::COPY_SRC),
            readback: Buffer::new(device, "pixels", Usage::MAP_READ | Usage::COPY_DST),
            texels: Texels::default(),
            loaded: None,
            batch: Batch::default(),
            dispatches: 0,
            composite: pipeline(device, &module, "composite"),
            work: pipeline(device, &module, "work"),
        }
    }

    pub fn adapter(&self) -> &AdapterInfo {
        &self.gpu.info
    }

    /// Runs the list's jobs that `scratch` has not had, and then draws the bins from `first` on. It always does
    /// some of that, and starts no more once `deadline` has passed. Returns the first bin that is still to be drawn. `out` has [`DrawList::bytes`] bytes.
    pub fn draw_slice(
        &mut self,
        list: &DrawList,
        scratch: &mut Scratch,
        out: &mut [u8],
        first: usize,
        deadline: Instant,
    ) -> Result<usize, Error> {
        let result = self.gpu.clone().guard(|| self.draw_batches(list, scratch, out, first, deadline));
        if result.is_err() {
            *scratch = Scratch::default();
        }
        if let Err(Error::Failed(_)) = result {
            // Whatever could not be allocated is invalid, and must not be used again.
            (self.texels, self.loaded) = (Texels::default(), None);
            self.buffers
                .iter_mut()
                .chain([&mut self.output, &mut self.readback])
                .for_each(|buffer| buffer.reset(&self.gpu.device));
        }
        result
    }

    /// Uploads a list, unless it is the last one that was.
    fn load(&mut self, list: &DrawList) -> Result<Loaded, Error> {
        if let Some(loaded) = self.loaded.take().filter(|loaded| loaded.serial == list.serial) {
            return Ok(loaded);
        }
        let (device, queue) = (&self.gpu.device, &self.gpu.queue);
        let (texels, first_texels) = self.texels.load(device, queue, &list.textures)?;
        let mut starts = first_texels;
        let mut next = [0; 2];
        for run in list.runs() {
            starts.extend(next);
            next = [next[0] + run.quads.len() as u32, next[1] + run.shapes.len() as u32];
        }
        let first_factor = starts.len() as u32;
        let factors = (0..list.jobs.matrices.len()).flat_map(|matrix| list.jobs.factors(matrix)).flatten();
        starts.extend(factors.map(i32::cast_unsigned));
        let slice = Slice {
            starts: [list.textures.len() as u32, first_factor, starts.len() as u32],
            texels: list.jobs.texels() as u32,
            no_id: list.jobs.no_id,
            ..Slice::zeroed()
        };
        starts.extend(list.jobs.weights().iter().map(|&weight| u32::from(weight)));
        let [_, _, entries, runs, quads, shapes, ..] = &mut self.buffers;
        entries.upload(device, queue, once(list.entries()))?;
        runs.upload(device, queue, once(&starts[..]))?;
        quads.upload(device, queue, list.runs().iter().map(|run| &run.quads[..]))?;
        shapes.upload(device, queue, list.runs().iter().map(|run| &run.shapes[..]))?;
        Ok(Loaded { serial: list.serial, texels, slice })
    }

    fn draw_batches(
        &mut self,
        list: &DrawList,
        scratch: &mut Scratch,
        out: &mut [u8],
        mut next: usize,
        deadline: Instant,
    ) -> Result<usize, Error> {
        let buffer = &scratch.buffer(&self.gpu, list)?.clone();
        let loaded = self.load(list)?;
        let batch = if self.gpu.info.hardware { BATCH_BINS } else { SOFTWARE_BATCH_BINS };
        while next < list.bin_count() {
            if scratch.done < list.jobs.all().len() {
                self.batch.fill(&list.jobs, scratch.done, (batch * (BIN / GROUP).pow(2)) as u32);
                self.run_jobs(&loaded, buffer)?;
                scratch.done += self.batch.jobs.len();
                if scratch.done == list.jobs.all().len() {
                    // Reading the first bins back waits for these too.
                    continue;
                }
                self.wait()?;
            } else {
                let bins = bins::describe(list, next..list.bin_count().min(next + batch));
                let bytes = self.draw_bins(&bins, &loaded, buffer)?;
                self.read_back(bytes, |words| {
                    bins.iter()
                        .for_each(|bin| bins::place(bin, words, &list.passes()[usize::from(bin.pass)], out));
                })?;
                next += bins.len();
            }
            if Instant::now() > deadline {
                break;
            }
        }
        self.loaded = Some(loaded);
        Ok(next)
    }
}

fn pipeline(device: &wgpu::Device, module: &wgpu::ShaderModule, entry: &str) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: None,
        module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache: None,
    })
}
