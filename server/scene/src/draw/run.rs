//! Quads that were made together.

use super::{Quad, Shape, prefetch};

/// How many quads ahead a run's memory is fetched while it is filled.
const AHEAD: usize = 32;

/// Its quads are in declaration order.
#[derive(Default)]
pub struct Run {
    pub quads: Vec<Quad>,
    pub shapes: Vec<Shape>,
}

impl Run {
    /// Adds a quad, and its shape with or without edges.
    #[inline(always)]
    pub(crate) fn add<const N: usize>(&mut self, quad: Quad, shape: [Shape; N]) {
        let at = self.shapes.len();
        if at + N > self.shapes.capacity() {
            // Room for every quad to have edges, so that this happens once. What is not used is not touched.
            self.shapes.reserve_exact((3 * self.quads.capacity()).saturating_sub(at).max(at + N));
        }
        (0..N).step_by(2).for_each(|line| prefetch(self.shapes.as_ptr().wrapping_add(at + AHEAD * N + line)));
        self.shapes.extend_from_slice(&shape);
        self.add_copy(Quad { shape: at as u16, ..quad });
    }

    #[inline(always)]
    pub(crate) fn add_copy(&mut self, quad: Quad) {
        prefetch(self.quads.as_ptr().wrapping_add(self.quads.len() + AHEAD));
        self.quads.push(quad);
    }
}
