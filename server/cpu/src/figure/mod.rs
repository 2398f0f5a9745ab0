//! Quads whose paint is a figure: anti-aliased shapes, and heat maps. Most are upright, and are drawn in strips
//! 16 pixels wide, so that what depends only on a column or only on a row is worked out once.

mod disc;
mod grid;
mod slab;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};
use multiplane_scene::draw::{Blend, Edge, Entry, Form, Quad, Shape, WHITE};

use crate::bin::Task;
use crate::canvas::{Canvas, LANES};
use crate::color::Color;
use crate::copy::Overlap;
use crate::light::between;

/// `quad` stands for the entry's own.
#[inline(always)]
pub(crate) fn draw<S: Simd>(simd: S, canvas: &mut Canvas, task: &Task, entry: Entry, quad: &Quad) {
    let Task { list, bounds, shortcuts, .. } = *task;
    let (shape, overlap) = (list.shape(entry), Overlap::new(quad, bounds));
    let edges = if shape.has_edges() { list.edges(entry) } else { &[] };
    let upright = shortcuts && edges.is_empty() && shape.u[1] == 0 && shape.v[0] == 0;
    let (tint, blend, id) = (&Color::splat(simd, quad.tint), quad.blend(), quad.id);
    let mut sweep = Sweep { simd, canvas, shape, edges, overlap, upright, tint, blend, id };
    match shape.form() {
        Form::Flat => sweep.each(
            #[inline(always)]
            |_, _| Color::splat(simd, [WHITE; 4]),
        ),
        Form::Disc => disc::draw(&mut sweep),
        Form::Slab => slab::draw(&mut sweep, list.figure(entry, 0), None),
        Form::Ring => slab::draw(&mut sweep, list.figure(entry, 0), Some(list.figure(entry, 1))),
        Form::Squares | Form::Smooth | Form::Hexagons => {
            let texels = &list.textures[usize::from(quad.texture)].texels[quad.texel as usize..];
            grid::draw(&mut sweep, texels, quad.stride as u32, list.figure(entry, 0))
        }
    }
}

/// Reads a tint anew. If LLVM sees that a factor of `high_product` never changes, it widens that ahead of the loop,
/// and then needs five instructions in place of one.
#[inline(always)]
fn afresh<S: Simd>(tint: &Color<S>) -> Color<S> {
    *std::hint::black_box(tint)
}

/// A quad as it lies in one bin.
struct Sweep<'a, S: Simd> {
    simd: S,
    canvas: &'a mut Canvas,
    shape: &'a Shape,
    edges: &'a [Edge],
    overlap: Overlap,
    /// It has no edges, u depends only on x, and v only on y.
    upright: bool,
    tint: &'a Color<S>,
    blend: Blend,
    id: u32,
}

impl<S: Simd> Sweep<'_, S> {
    #[inline(always)]
    fn lanes(&self) -> i32x16<S> {
        i32x16::from_fn(self.simd, |lane| lane as i32)
    }

    /// u or v at a pixel of the bin.
    #[inline(always)]
    fn at(&self, [a, b, c]: [i32; 3], x: usize, y: usize) -> i32 {
        let [left, top] = self.overlap.offset;
        a.wrapping_mul(left + x as i32).wrapping_add(b.wrapping_mul(top + y as i32)).wrapping_add(c)
    }

    /// If it is upright: u in sixteen columns, and which of those are its own.
    #[inline(always)]
    fn columns(&self, x: usize) -> (i32x16<S>, mask32x16<S>) {
        let inside = self.lanes().simd_lt((self.overlap.bounds[2] - x) as i32);
        (self.lanes() * self.shape.u[0] + self.at(self.shape.u, x, 0), inside)
    }

    /// If it is upright: v in sixteen rows.
    #[inline(always)]
    fn rows(&self, y: usize) -> i32x16<S> {
        self.lanes() * self.shape.v[1] + self.at(self.shape.v, 0, y)
    }

    #[inline(always)]
    fn put(&mut self, x: usize, y: usize, inside: mask32x16<S>, sample: Color<S>) {
        if self.canvas.ids.wanted {
            self.canvas.ids.mark_row(x, y, inside & sample.is_solid(), self.id);
        }
        let row = &mut self.canvas.rows[y];
        row.store(x, sample.tinted(afresh(self.tint).only(inside)).onto(row.load(self.simd, x), self.blend));
    }

    /// Draws all of it, from a function of u and v.
    #[inline(always)]
    fn each(&mut self, sample: impl Fn(i32x16<S>, i32x16<S>) -> Color<S>) {
        let (Overlap { bounds: [left, top, right, bottom], offset }, shape) = (self.overlap, self.shape);
        let (u, v) = (self.lanes() * shape.u[0], self.lanes() * shape.v[0]);
        for y in top..bottom {
            let columns = between(self.edges, left..right, offset, y);
            for x in columns.clone().step_by(LANES) {
                let color = sample(u + self.at(shape.u, x, y), v + self.at(shape.v, x, y));
                self.put(x, y, self.lanes().simd_lt((columns.end - x) as i32), color);
            }
        }
    }
}
