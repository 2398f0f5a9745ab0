//! An open adapter, which the compositor and the rasteriser can share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, atomic::AtomicBool, atomic::Ordering::Relaxed};
use std::time::Instant;

use crate::Error;
use crate::adapter::{self, AdapterInfo, Want};

#[derive(Clone)]
pub(crate) struct Gpu {
    pub info: AdapterInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error that wgpu has reported since it was last taken.
    fault: Arc<Mutex<Option<String>>>,
    /// The device will never work again.
    lost: Arc<AtomicBool>,
}

impl Gpu {
    /// Waits for a submission, if there is one, and then forgets it. Returns false if the deadline came first.
    pub fn wait(
        &self,
        submitted: &mut Option<wgpu::SubmissionIndex>,
        deadline: Instant,
    ) -> Result<bool, Error> {
        let timeout = Some(deadline.saturating_duration_since(Instant::now()));
        let wait = |index| self.device.poll(wgpu::PollType::Wait { submission_index: Some(index), timeout });
        match submitted.clone().map(wait) {
            Some(Err(wgpu::PollError::Timeout)) => return Ok(false),
            Some(Err(error)) => return Err(Error::Failed(error.to_string())),
            _ => *submitted = None,
        }
        Ok(true)
    }

    pub fn open(want: Want) -> Result<Gpu, Error> {
        let adapter = adapter::find(want).ok_or(Error::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::DEPTH_CLIP_CONTROL,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let gpu = Gpu {
            info: adapter::describe(&adapter),
            device,
            queue,
            fault: Arc::default(),
            lost: Arc::default(),
        };
        let (fault, lost) = (Arc::clone(&gpu.fault), Arc::clone(&gpu.lost));
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = fault.lock().map(|mut fault| _ = fault.get_or_insert(error.to_string()));
        }));
        gpu.device.set_device_lost_callback(move |_, _| lost.store(true, Relaxed));
        Ok(gpu)
    }

    pub fn is(&self, other: &Gpu) -> bool {
        Arc::ptr_eq(&self.lost, &other.lost)
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Relaxed)
    }

    /// Does some work, which fails if wgpu reports anything meanwhile.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        // wgpu panics when it polls a lost device.
        let result = catch_unwind(AssertUnwindSafe(work));
        let fault = self.fault.lock().ok().and_then(|mut fault| fault.take());
        match fault {
            _ if self.is_lost() => Err(Error::Lost),
            Some(fault) => Err(Error::Failed(fault)),
            None => result.unwrap_or_else(|_| Err(Error::Failed("its driver or library gave up".into()))),
        }
    }
}
