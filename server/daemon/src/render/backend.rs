//! Choosing a compositor, and drawing with it.

use std::num::NonZeroUsize;
use std::time::Instant;

use multiplane_cpu::SimdLevel;
use multiplane_gpu::Want;
use multiplane_proto::{self as proto, HandshakeResponse, limits};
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
    gpu_faults: Throttle,
}

/// How far one list has been drawn. Other lists may be drawn between its slices.
#[derive(Default)]
pub(super) struct Drawing {
    next_bin: usize,
    /// The GPU failed on the list. The CPU runs its jobs afresh, and draws the bins that are left.
    given_up: bool,
    cpu: multiplane_cpu::Scratch,
    gpu: multiplane_gpu::Scratch,
}

impl Drawing {
    /// For another list, with the same memory.
    pub fn again(self) -> Drawing {
        Drawing { next_bin: 0, given_up: false, ..self }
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

    /// Draws until about `deadline`, and notes what drew. Returns whether the list is finished.
    pub fn draw(
        &mut self,
        list: &DrawList,
        drawing: &mut Drawing,
        out: &mut [u8],
        deadline: Instant,
        stats: &mut proto::Stats,
    ) -> bool {
        if let Some(gpu) = self.gpu.as_mut().filter(|_| !drawing.given_up) {
            let before = gpu.dispatches;
            match gpu.draw_slice(list, &mut drawing.gpu, out, drawing.next_bin, deadline) {
                Ok(next) => {
                    stats.set_backend(proto::Backend::Gpu);
                    stats.dispatches += gpu.dispatches - before;
                    drawing.next_bin = next;
                    return next == list.bin_count();
                }
                Err(error) => {
                    drawing.given_up = true;
                    if let Some(unlogged) = self.gpu_faults.admit(Instant::now()) {
                        tracing::warn!(%error, unlogged, "drawing a frame on the CPU");
                    }
                }
            }
        }
        stats.set_backend(proto::Backend::Cpu);
        drawing.next_bin = self.cpu.draw_slice(list, &mut drawing.cpu, out, drawing.next_bin, Some(deadline));
        drawing.next_bin == list.bin_count()
    }
}
