//! The rasteriser, which draws a list's shots. It shades forwards, with lamps found through clusters. A list's work is
//! cut into *steps*, each a render pass, and is submitted a slice at a time, so that nothing waits long behind it.

mod clusters;
mod film;
mod grid;
mod layouts;
mod materials;
mod pipelines;
mod readback;
mod record;
mod residents;
mod steps;
mod table;
mod targets;
#[cfg(test)]
mod tests;
mod variant;
mod view;

use std::time::Instant;

pub use clusters::MOST_LAMPS;
pub use film::Film;
use multiplane_scene::DrawList;

use self::layouts::Layouts;
use self::materials::Materials;
use self::pipelines::Pipelines;
use self::record::Recorder;
use self::residents::Geometries;
use crate::adapter::{AdapterInfo, Want};
use crate::device::Gpu;
use crate::{Compositor, Error, Scratch};

/// Films that are kept for reuse. Sessions that draw at once need one each.
const SPARE_FILMS: usize = 4;

/// Where colours and ids go.
pub enum Destination<'a> {
    /// A scratch that has been [reserved](Rasterizer::reserve).
    Gpu(&'a mut Scratch),
    /// The words of any other.
    Memory(&'a mut [u32]),
}

pub struct Rasterizer {
    gpu: Gpu,
    kit: Kit,
    spare: Vec<Film>,
    /// The last slice of any film, on a software adapter. Submitting another blocks until that is drawn.
    blocking: Option<wgpu::SubmissionIndex>,
}

/// What all lists share.
struct Kit {
    layouts: Layouts,
    pipelines: Pipelines,
    geometries: Geometries,
    materials: Materials,
}

impl Rasterizer {
    /// On the compositor's device, if there is one that works, and otherwise on the best adapter.
    pub fn open(compositor: Option<&Compositor>) -> Result<Rasterizer, Error> {
        let gpu = match compositor.filter(|compositor| !compositor.gpu.is_lost()) {
            Some(compositor) => compositor.gpu.clone(),
            None => Gpu::open(Want::Any)?,
        };
        if !gpu.device.features().contains(wgpu::Features::DEPTH_CLIP_CONTROL) {
            return Err(Error::NoDepthClamp);
        }
        let kit = gpu.guard(|| {
            let (pipelines, geometries, materials) = Default::default();
            Ok(Kit { layouts: Layouts::new(&gpu.device), pipelines, geometries, materials })
        })?;
        Ok(Rasterizer { gpu, kit, spare: Vec::new(), blocking: None })
    }

    pub fn adapter(&self) -> &AdapterInfo {
        &self.gpu.info
    }

    /// Makes room for a list in the compositor's scratch. If it cannot, the list's shots must go to memory.
    pub fn reserve(
        &self,
        compositor: &Compositor,
        list: &DrawList,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        if !self.gpu.is(&compositor.gpu) {
            return Err(Error::Lost);
        }
        self.gpu
            .guard(|| scratch.buffer(&self.gpu, list).map(drop))
            .inspect_err(|_| *scratch = Scratch::default())
    }

    /// Then it can draw nothing more, and another must be opened.
    pub fn is_lost(&self) -> bool {
        self.gpu.is_lost()
    }

    /// Gets ready to draw a list. It fails here if the list is more than the adapter can draw.
    pub fn load(&mut self, list: &DrawList) -> Result<Film, Error> {
        self.forget_the_dead();
        self.guard(|this| {
            let mut film = this.spare.pop().unwrap_or_else(|| Film::new(&this.gpu));
            film.load(&list.shots)?;
            Ok(film)
        })
    }

    /// Draws until `deadline`, asleep while the adapter works. Returns whether all shots are in their places.
    /// Each call for a film needs the same kind of destination, until it is [rewound](Film::rewind). `out` has
    /// [`DrawList::bytes`] bytes.
    pub fn draw_slice(
        &mut self,
        list: &DrawList,
        film: &mut Film,
        mut destination: Destination,
        out: &mut [u8],
        deadline: Instant,
    ) -> Result<bool, Error> {
        if !film.gpu.is(&self.gpu) {
            return Err(Error::Lost);
        }
        self.guard(|this| {
            while film.collect(&mut destination, out, deadline)? {
                if film.is_recorded() {
                    return Ok(true);
                } else if !this.gpu.wait(&mut this.blocking, deadline)? {
                    break;
                }
                let scratch = match &mut destination {
                    Destination::Gpu(scratch) => Some(scratch.buffer(&this.gpu, list)?),
                    Destination::Memory(_) => None,
                };
                Recorder::new(&mut this.kit, film, list, scratch).submit(deadline)?;
                this.blocking = film.submitted.clone().filter(|_| !this.gpu.info.hardware);
                if Instant::now() > deadline {
                    break;
                }
            }
            Ok(false)
        })
    }

    /// Keeps the memory of a film that is finished, for another list.
    pub fn recycle(&mut self, film: Film) {
        if film.gpu.is(&self.gpu) && self.spare.len() < SPARE_FILMS {
            self.spare.push(film);
        }
    }

    /// Frees the copies of geometries and textures that no longer exist.
    pub fn tidy(&mut self) {
        self.forget_the_dead();
        // wgpu frees what has been dropped only when it is polled.
        _ = self.gpu.guard(|| Ok(self.gpu.device.poll(wgpu::PollType::Poll)));
    }

    /// Frees its targets and buffers too.
    pub fn shrink(&mut self) {
        self.spare.clear();
        self.tidy();
    }

    fn forget_the_dead(&mut self) {
        self.kit.geometries.forget_the_dead();
        self.kit.materials.forget_the_dead();
    }

    fn guard<T>(&mut self, work: impl FnOnce(&mut Rasterizer) -> Result<T, Error>) -> Result<T, Error> {
        let result = self.gpu.clone().guard(|| work(self));
        if let Err(Error::Failed(_)) = result {
            // Whatever could not be allocated is invalid, and must not be used again.
            (self.kit.pipelines, self.kit.geometries, self.kit.materials) = Default::default();
            self.shrink();
        }
        result
    }
}
