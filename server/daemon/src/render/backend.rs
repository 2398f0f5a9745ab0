//! Choosing a compositor, and drawing with it and the rasteriser.

use std::num::NonZeroUsize;
use std::time::Instant;

use multiplane_cpu::SimdLevel;
use multiplane_gpu::{Destination, Film, Rasterizer, Want};
use multiplane_proto::{self as proto, ErrorCode, HandshakeResponse, Outcome, limits};
use multiplane_scene::DrawList;

use super::throttle::Throttle;
use crate::Error;

/// What to draw with.
#[derive(Clone, Copy, Debug)]
pub struct Hardware {
    /// The default is a hardware adapter if there is one, and otherwise the CPU. Asking for the GPU
    /// takes any adapter, even a software one.
    pub backend: Option<proto::Backend>,
    pub simd: SimdLevel,
    /// The default is one for each core.
    pub threads: Option<NonZeroUsize>,
}

pub(super) struct Backend {
    cpu: multiplane_cpu::Compositor,
    gpu: Option<multiplane_gpu::Compositor>,
    rasterizer: Option<Rasterizer>,
    gpu_faults: Throttle,
}

/// How far one list has been drawn. Other lists may be drawn between its slices.
#[derive(Default)]
pub(super) struct Drawing {
    next_bin: usize,
    /// The GPU failed on the list. Its shots and jobs are drawn afresh, and the CPU draws the bins that are left.
    given_up: bool,
    /// If the list's shots need an adapter, and whether they are in their places yet.
    film: Option<Film>,
    has_shots: bool,
    cpu: multiplane_cpu::Scratch,
    gpu: multiplane_gpu::Scratch,
}

impl Drawing {
    /// Roughly the memory that it needs for 3D.
    pub fn weight(&self) -> usize {
        self.film.as_ref().map_or(0, Film::weight)
    }
}

impl Backend {
    /// Makes the calling thread one of the drawing pool, so that a small frame needs no hand-off.
    pub fn open(hardware: Hardware) -> Result<Backend, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(hardware.threads.map_or(0, NonZeroUsize::get));
        pool.use_current_thread().thread_name(|number| format!("draw-{number}")).build_global()?;
        let gpu = match hardware.backend {
            Some(proto::Backend::Gpu) => Some(multiplane_gpu::Compositor::open(Want::Any)?),
            Some(_) => None,
            None => match multiplane_gpu::Compositor::open(Want::Hardware) {
                Err(multiplane_gpu::Error::NoAdapter) => None,
                opened => opened.inspect_err(|error| tracing::warn!(%error, "drawing on the CPU")).ok(),
            },
        };
        Ok(Backend {
            cpu: multiplane_cpu::Compositor::new(hardware.simd),
            gpu,
            rasterizer: None,
            gpu_faults: Throttle::default(),
        })
    }

    pub fn handshake(&self) -> HandshakeResponse {
        let threads = rayon::current_num_threads();
        let cpu = || {
            format!("{}, {threads} thread{}", self.cpu.level().name(), if threads == 1 { "" } else { "s" })
        };
        let adapter = self.gpu.as_ref().map(|gpu| gpu.adapter());
        HandshakeResponse {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            backend: adapter.map_or(proto::Backend::Cpu, |_| proto::Backend::Gpu).into(),
            adapter: adapter.map_or_else(cpu, |adapter| adapter.name.clone()),
            hardware: adapter.is_some_and(|adapter| adapter.hardware),
            limits: Some(limits::ALL),
        }
    }

    /// Gets ready to draw a list, with the memory of an earlier drawing. The first list that has shots opens an adapter.
    pub fn start(
        &mut self,
        list: &DrawList,
        spare: Drawing,
        outcome: &mut Outcome,
    ) -> Result<Drawing, proto::Error> {
        let mut drawing = Drawing { cpu: spare.cpu, gpu: spare.gpu, ..Drawing::default() };
        if list.shots.all.iter().any(|shot| shot.colors || shot.ids || !shot.draws.is_empty()) {
            let rasterizer = self.open_rasterizer().map_err(rejection)?;
            drawing.film = Some(rasterizer.load(list).map_err(rejection)?);
            (outcome.adapter, outcome.hardware) =
                (rasterizer.adapter().name.clone(), rasterizer.adapter().hardware);
        }
        Ok(drawing)
    }

    fn open_rasterizer(&mut self) -> Result<&mut Rasterizer, multiplane_gpu::Error> {
        let rasterizer = match self.rasterizer.take().filter(|rasterizer| !rasterizer.is_lost()) {
            Some(rasterizer) => rasterizer,
            None => Rasterizer::open(self.gpu.as_ref())
                .inspect(|opened| tracing::info!(adapter = opened.adapter().name, "drawing 3D"))?,
        };
        Ok(self.rasterizer.insert(rasterizer))
    }

    /// Draws until about `deadline`, and notes what drew. Returns whether the list is finished. Only 3D can fail.
    pub fn draw(
        &mut self,
        list: &DrawList,
        drawing: &mut Drawing,
        out: &mut [u8],
        deadline: Instant,
        stats: &mut proto::Stats,
    ) -> Result<bool, proto::Error> {
        if drawing.film.is_none() && !drawing.has_shots {
            clear_depths(list, out);
            drawing.has_shots = true;
        } else if !drawing.has_shots {
            let started = Instant::now();
            drawing.has_shots = self.draw_shots(list, drawing, out, deadline).map_err(rejection)?;
            stats.space.get_or_insert_default().raster_ns += started.elapsed().as_nanos() as u64;
            if !drawing.has_shots {
                return Ok(false);
            }
        }
        if let Some(gpu) = self.gpu.as_mut().filter(|_| !drawing.given_up) {
            let before = gpu.dispatches;
            match gpu.draw_slice(list, &mut drawing.gpu, out, drawing.next_bin, deadline) {
                Ok(next) => {
                    stats.set_backend(proto::Backend::Gpu);
                    stats.dispatches += gpu.dispatches - before;
                    drawing.next_bin = next;
                }
                Err(error) => {
                    self.give_up(drawing, &error);
                    return self.draw(list, drawing, out, deadline, stats);
                }
            }
        } else {
            stats.set_backend(proto::Backend::Cpu);
            drawing.next_bin =
                self.cpu.draw_slice(list, &mut drawing.cpu, out, drawing.next_bin, Some(deadline));
        }
        let done = drawing.next_bin == list.bin_count();
        if let (Some(film), Some(rasterizer)) = (drawing.film.take_if(|_| done), &mut self.rasterizer) {
            rasterizer.recycle(film);
        }
        Ok(done)
    }

    /// Returns whether they are all in the scratch of the compositor that will draw the list.
    fn draw_shots(
        &mut self,
        list: &DrawList,
        drawing: &mut Drawing,
        out: &mut [u8],
        deadline: Instant,
    ) -> Result<bool, multiplane_gpu::Error> {
        if let (Some(gpu), Some(rasterizer), false) = (&self.gpu, &self.rasterizer, drawing.given_up)
            && let Err(error) = rasterizer.reserve(gpu, list, &mut drawing.gpu)
        {
            self.give_up(drawing, &error);
        }
        let (Some(rasterizer), Some(film)) = (&mut self.rasterizer, &mut drawing.film) else {
            return Err(multiplane_gpu::Error::Lost);
        };
        let destination = match self.gpu.is_some() && !drawing.given_up {
            true => Destination::Gpu(&mut drawing.gpu),
            false => Destination::Memory(drawing.cpu.words(list)),
        };
        rasterizer.draw_slice(list, film, destination, out, deadline)
    }

    fn give_up(&mut self, drawing: &mut Drawing, error: &multiplane_gpu::Error) {
        (drawing.given_up, drawing.has_shots) = (true, false);
        drawing.film.iter_mut().for_each(Film::rewind);
        if let Some(unlogged) = self.gpu_faults.admit(Instant::now()) {
            tracing::warn!(%error, unlogged, "drawing a frame on the CPU");
        }
    }

    /// Frees the adapter's copies of meshes and materials that are gone.
    pub fn tidy(&mut self) {
        self.rasterizer.iter_mut().for_each(Rasterizer::tidy);
    }

    /// Frees the buffers that 3D was drawn with.
    pub fn shrink(&mut self) {
        self.rasterizer.iter_mut().for_each(Rasterizer::shrink);
    }
}

/// A depth image with no mesh in it needs no adapter.
fn clear_depths(list: &DrawList, out: &mut [u8]) {
    for shot in &list.shots.all {
        if let Some(first) = shot.depth {
            let depths = out[first..].as_chunks_mut().0;
            depths[..shot.size[0] as usize * shot.size[1] as usize].fill(f32::INFINITY.to_le_bytes());
        }
    }
}

fn rejection(error: multiplane_gpu::Error) -> proto::Error {
    match error {
        multiplane_gpu::Error::Crowded(_) => proto::Error::new(ErrorCode::Limit, "render", error.to_string()),
        _ => proto::Error::new(ErrorCode::Adapter, "render", format!("cannot draw 3D: {error}")),
    }
}
