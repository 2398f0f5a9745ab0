//! What a quad whose paint is a figure has besides its shape. `figure.wgsl` reads it too.

use bytemuck::{Pod, Zeroable};

use super::{DrawList, Entry, Shape};

/// It takes the place of the shape's outline, and says which cells follow the shape and its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// White all over. No cell follows.
    Flat,
    /// A [`Slab`].
    Slab,
    /// One [`Slab`] less a second.
    Ring,
    /// [`Ramps`] for u and v. Texels are squares about the whole values of those, and the outer two are clear.
    Squares,
    /// As `Squares`, with all but those clear texels blended from one middle to the next.
    Smooth,
    /// [`Ramps`] for `v - s`, `2 s + v` and `s + 2 v`, where s is `u - v / 2`. Texels are hexagons, and odd rows
    /// of them are half a texel further along u.
    Hexagons,
    /// A circle, whose u and v are 2^26 at its radius. The shape's first `last` is that radius, in 32nds of a
    /// pixel. No cell follows.
    Disc,
}

/// A box with round corners, about u = v = 0. Lengths are in 65536ths of a pixel, as u and v are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Slab {
    /// The least and greatest u that are drawn.
    pub span: [i32; 2],
    pub half: [i32; 2],
    /// Both are 0, or both are from one pixel to [`Slab::ROUNDEST`].
    pub radius: [i32; 2],
    /// 2^38 over each radius.
    pub inverse: [i32; 2],
}

/// How one texel gives way to the next over about a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ramp {
    pub width: i32,
    /// Times the width, it is just short of 2^32.
    pub slope: u32,
}

pub type Ramps = [Ramp; 4];

impl Slab {
    pub const PIXEL: i32 = 1 << 16;
    /// In pixels. With a larger radius the arithmetic would outgrow 32 bits.
    pub const ROUNDEST: f64 = 1023.0;
}

impl Shape {
    pub(crate) fn of_figure(form: Form, [u, v]: [[i32; 3]; 2], last: [u16; 2], shift: u32) -> Shape {
        Shape { u, v, last, shift_and_outline: shift | (form as u32) << 8 }
    }

    #[inline]
    pub fn form(&self) -> Form {
        match self.outline() {
            0 => Form::Flat,
            1 => Form::Slab,
            2 => Form::Ring,
            3 => Form::Squares,
            4 => Form::Smooth,
            5 => Form::Hexagons,
            _ => Form::Disc,
        }
    }
}

impl DrawList {
    /// One of the cells that follow a figure's shape and edges.
    #[inline]
    pub fn figure<T: Pod>(&self, entry: Entry, cell: usize) -> &T {
        let first = usize::from(self.quad(entry).shape) + if self.shape(entry).has_edges() { 3 } else { 1 };
        bytemuck::cast_ref(&self.runs[entry.run()].shapes[first + cell])
    }
}
