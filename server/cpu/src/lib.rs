//! The SIMD compositor. Threads take bins one at a time and draw each into a small canvas that
//! stays in their cache. The kernel is written once, on vectors of 16 pixels, and compiled for each
//! SIMD level. Its arithmetic is that of `docs/pixels.md`, and of the GPU compositor, to the bit.

mod bin;
mod canvas;
mod color;
mod copy;
mod fetch;
mod figure;
mod filter;
mod floor;
mod job;
mod level;
mod light;
mod mapped;
mod normals;
mod output;
mod resample;
mod scratch;
mod strips;
mod surface;

use std::mem::take;
use std::time::Instant;

use fearless_simd::dispatch;
pub use level::SimdLevel;
use multiplane_scene::DrawList;
use rayon::prelude::*;
pub use scratch::Scratch;

use crate::bin::{Painter, Task};
use crate::output::Output;

/// Draws on the current rayon pool. After its first list it allocates nothing.
pub struct Compositor {
    /// Turning these off changes no pixel. Tests check that.
    pub shortcuts: bool,
    level: SimdLevel,
    painters: Vec<Painter>,
    /// For lists that are drawn whole.
    scratch: Scratch,
}

impl Compositor {
    pub fn new(level: SimdLevel) -> Compositor {
        Compositor { shortcuts: true, level, painters: Vec::new(), scratch: Scratch::default() }
    }

    pub fn level(&self) -> SimdLevel {
        self.level
    }

    /// Draws all of a list. `out` has [`DrawList::bytes`] bytes.
    pub fn draw(&mut self, list: &DrawList, out: &mut [u8]) {
        let mut scratch = take(&mut self.scratch);
        scratch.start(list);
        self.draw_slice(list, &mut scratch, out, 0, None);
        self.scratch = scratch;
    }

    /// Runs the list's jobs that `scratch` has not had, and then draws the bins from `first` on. It always does
    /// some of that, and starts no more once `deadline` has passed. Returns the first bin that is still to be drawn.
    pub fn draw_slice(
        &mut self,
        list: &DrawList,
        scratch: &mut Scratch,
        out: &mut [u8],
        first: usize,
        deadline: Option<Instant>,
    ) -> usize {
        self.painters.resize_with(rayon::current_num_threads(), Painter::default);
        let (level, shortcuts) = (self.level.0, self.shortcuts);
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
        while let Some(wave) = scratch.wave(list) {
            self.share(wave.jobs(), is_late, |painter| {
                wave.next().map(|mut target| job::run(level, painter, list, &mut target, shortcuts))
            });
            drop(wave);
            if is_late() {
                return first;
            }
        }
        let (output, scratch) = (Output::new(list, out, first), scratch.finished(list));
        self.share(list.bin_count() - first, is_late, |painter| {
            let bin = output.next()?;
            painter.paint(level, &Task::of_bin(list, &bin, scratch, shortcuts));
            dispatch!(level, simd => painter.resolve(simd, bin));
            Some(())
        });
        output.position()
    }

    /// Has threads do one of `count` things after another, until `next` finds none or it is late.
    fn share(
        &mut self,
        count: usize,
        is_late: impl Fn() -> bool + Sync,
        next: impl Fn(&mut Painter) -> Option<()> + Sync,
    ) {
        let painters = self.painters.par_iter_mut().take(count).with_max_len(1);
        painters.for_each(|painter| while next(painter).is_some() && !is_late() {});
    }
}
