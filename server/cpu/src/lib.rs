//! The SIMD compositor. Threads take bins one at a time and draw each into a small canvas that
//! stays in their cache. The kernel is written once, on vectors of 16 pixels, and compiled for each
//! SIMD level. Its arithmetic is that of `docs/pixels.md`, and of the GPU compositor, to the bit.

mod bin;
mod canvas;
mod color;
mod copy;
mod fetch;
mod floor;
mod level;
mod mapped;
mod output;
mod strips;

use std::time::Instant;

use fearless_simd::dispatch;
pub use level::SimdLevel;
use multiplane_scene::DrawList;
use rayon::prelude::*;

use crate::bin::Painter;
use crate::output::Output;

/// Draws on the current rayon pool. After its first list it allocates nothing.
pub struct Compositor {
    /// Turning these off changes no pixel. Tests check that.
    pub shortcuts: bool,
    level: SimdLevel,
    painters: Vec<Painter>,
}

impl Compositor {
    pub fn new(level: SimdLevel) -> Compositor {
        Compositor { shortcuts: true, level, painters: Vec::new() }
    }

    pub fn level(&self) -> SimdLevel {
        self.level
    }

    /// Draws all of a list. `out` has [`DrawList::bytes`] bytes.
    pub fn draw(&mut self, list: &DrawList, out: &mut [u8]) {
        self.draw_slice(list, out, 0, None);
    }

    /// Draws the bins from `first` on, and starts no more once `deadline` has passed. Returns the
    /// first bin that is still to be drawn, which is always further on.
    pub fn draw_slice(
        &mut self,
        list: &DrawList,
        out: &mut [u8],
        first: usize,
        deadline: Option<Instant>,
    ) -> usize {
        self.painters.resize_with(rayon::current_num_threads(), Painter::default);
        let threads = self.painters.len().min(list.bin_count() - first);
        let output = Output::new(list, out, first);
        let (level, shortcuts) = (self.level.0, self.shortcuts);
        self.painters[..threads].par_iter_mut().with_max_len(1).for_each(|painter| {
            while let Some(mut bin) = output.next() {
                dispatch!(level, simd => painter.paint(simd, list, &mut bin, shortcuts));
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    break;
                }
            }
        });
        output.position()
    }
}
