//! Quads with a shape, drawn in 4x4 blocks. A survey lists the blocks that a quad can change, and
//! drawing then runs through that list with no branch on the geometry.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16, u16x32, u32x16};
use multiplane_scene::draw::{BIN, Blend, Edge, Paint, Quad, Shape, Texture};

use crate::canvas::Canvas;
use crate::color::{Color, high_halves};
use crate::copy::Overlap;
use crate::fetch::{WINDOW, Window, gather, gather_pairs, has_windows, look_up};

/// Blocks along a bin's side.
pub(crate) const BLOCKS: usize = BIN / 4;

/// Some pixels of one block.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Patch {
    column: u8,
    row: u8,
    pixels: u16,
}

/// The pixels that something in front is known to hide.
pub(crate) struct Hidden {
    pixels: [[u16; BLOCKS]; BLOCKS],
    /// For each row of blocks, a bit for each that is not hidden whole.
    open: [u32; BLOCKS],
}

impl Hidden {
    /// Only what is outside of the bin.
    pub fn new([left, top, right, bottom]: [usize; 4]) -> Hidden {
        let mut open = [0; BLOCKS];
        open[..(bottom - top).div_ceil(4)].fill(span(0, (right - left).div_ceil(4)));
        Hidden { pixels: [[0; BLOCKS]; BLOCKS], open }
    }

    #[inline(always)]
    pub fn is_everything(&self) -> bool {
        self.open.iter().fold(0, |any, open| any | open) == 0
    }
}

/// The bits from `start` up to `end`.
#[inline(always)]
fn span(start: usize, end: usize) -> u32 {
    ((1u64 << end) - (1u64 << start)) as u32
}

/// `a x + b y + c` over a bin, wrapping.
#[derive(Clone, Copy)]
struct Plane<S: Simd> {
    a: i32,
    b: i32,
    c: i32,
    /// Its value in the bin's first block.
    first: i32x16<S>,
}

impl<S: Simd> Plane<S> {
    #[inline(always)]
    fn new(simd: S, a: i32, b: i32, c: i32) -> Self {
        let x = i32x16::load_array(simd, [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
        let y = i32x16::load_array(simd, [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]);
        Plane { a, b, c, first: x * a + y * b + c }
    }

    #[inline(always)]
    fn coordinate(simd: S, [a, b, c]: [i32; 3], [x, y]: [i32; 2]) -> Self {
        Plane::new(simd, a, b, a.wrapping_mul(x).wrapping_add(b.wrapping_mul(y)).wrapping_add(c))
    }

    /// An edge that is far away is brought to just outside of the bin, so that it fits 32 bits.
    #[inline(always)]
    fn edge(simd: S, Edge { a, b, c }: Edge, [x, y]: [i32; 2]) -> Self {
        let far = i64::from(a.abs() + b.abs()) * BIN as i64;
        Plane::new(
            simd,
            a,
            b,
            (i64::from(a) * i64::from(x) + i64::from(b) * i64::from(y) + c).max(-far).min(far) as i32,
        )
    }

    /// From the first block to another.
    #[inline(always)]
    fn change(&self, column: usize, row: usize) -> i32 {
        self.a.wrapping_mul(4 * column as i32).wrapping_add(self.b.wrapping_mul(4 * row as i32))
    }

    #[inline(always)]
    fn at(&self, column: usize, row: usize) -> i32x16<S> {
        self.first + self.change(column, row)
    }

    #[inline(always)]
    fn next(&self, value: i32x16<S>) -> i32x16<S> {
        value + self.a.wrapping_mul(4)
    }

    /// Whether a block's samples and the texels after them always fit a window.
    #[inline(always)]
    fn fits_window(&self, shift: u32) -> bool {
        3 * (u64::from(self.a.unsigned_abs()) + u64::from(self.b.unsigned_abs()))
            <= (WINDOW as u64 - 2) << shift
    }

    /// The least value in a block.
    #[inline(always)]
    fn least(&self, column: usize, row: usize) -> i32 {
        let corner = self.a.min(0).wrapping_add(self.b.min(0)).wrapping_mul(3).wrapping_add(self.c);
        corner.wrapping_add(self.change(column, row))
    }
}

/// From u or v to a place among the texels. Without `REPEATS`, it may not repeat.
#[inline(always)]
pub(crate) fn along<S: Simd, const REPEATS: bool>(shape: &Shape, axis: usize, value: i32x16<S>) -> u32x16<S> {
    let (last, shift) = (shape.last[axis], shape.shift());
    if !(REPEATS && shape.repeats()[axis]) {
        return value.max(0).min(i32::from(last) << shift).bitcast();
    }
    let (fraction, texels): (u32x16<S>, _) = (value.bitcast(), u32::from(last) + 1);
    (fraction >> (32 - shift)) * texels + (((fraction & (u32::MAX >> shift)) * texels) >> (32 - shift))
}

/// The column or row after one, which for the last of a texture that repeats is the first.
#[inline(always)]
pub(crate) fn after<S: Simd>(shape: &Shape, axis: usize, at: u32x16<S>) -> u32x16<S> {
    let last = if shape.repeats()[axis] { shape.last[axis].into() } else { u32::MAX };
    at.simd_eq(last).select(u32x16::splat(at.simd, 0), at + 1)
}

/// A quad as it lies in one bin.
pub(crate) struct Mapped<'a, S: Simd> {
    simd: S,
    quad: &'a Quad,
    shape: &'a Shape,
    texture: &'a Texture,
    overlap: Overlap,
    u: Plane<S>,
    v: Plane<S>,
    /// The largest u and v.
    most: [i32; 2],
    shortcuts: bool,
}

impl<'a, S: Simd> Mapped<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        quad: &'a Quad,
        shape: &'a Shape,
        texture: &'a Texture,
        overlap: Overlap,
        shortcuts: bool,
    ) -> Self {
        let (u, v) = (
            Plane::coordinate(simd, shape.u, overlap.offset),
            Plane::coordinate(simd, shape.v, overlap.offset),
        );
        let most = [i32::from(shape.last[0]) << shape.shift(), i32::from(shape.last[1]) << shape.shift()];
        Mapped { simd, quad, shape, texture, overlap, u, v, most, shortcuts }
    }

    #[inline(always)]
    fn locate<const REPEATS: bool>(&self, u: i32x16<S>, v: i32x16<S>) -> (u32x16<S>, u32x16<S>) {
        (along::<S, REPEATS>(self.shape, 0, u), along::<S, REPEATS>(self.shape, 1, v))
    }

    /// Lists the pixels that the quad covers and `hidden` does not, and returns how many patches
    /// that took. With `hide`, it adds the pixels where the quad is opaque to `hidden`.
    #[inline(always)]
    pub fn survey<const REPEATS: bool, const EDGES: bool>(
        &self,
        edges: &[Edge],
        hidden: &mut Hidden,
        hide: bool,
        patches: &mut [Patch; BLOCKS * BLOCKS],
    ) -> usize {
        let Mapped { simd, shape, overlap: Overlap { bounds: [left, top, right, bottom], offset }, .. } =
            *self;
        let [e0, e1, e2, e3] = edges.first_chunk().copied().filter(|_| EDGES).unwrap_or_default();
        let (e0, e1) = (Plane::edge(simd, e0, offset), Plane::edge(simd, e1, offset));
        let (e2, e3) = (Plane::edge(simd, e2, offset), Plane::edge(simd, e3, offset));
        let outline = &self.texture.outlines[if self.shortcuts { shape.outline() } else { 0 }];
        let outline = u32x16::load_array_ref(simd, outline);
        let can_hide = hide && self.quad.blend() == Blend::Normal && self.quad.tint[3] == u16::MAX;
        let opaque_bit = u32x16::splat(simd, u32::from(can_hide));
        let cell_shift = shape.cell_shift();

        // Each pixel column and row of the bounds as a bit, from the first block that they touch.
        let columns = span(left / 4, right.div_ceil(4));
        let (first_pixels, last_pixels) =
            (0x1111 * (0xf << (left % 4) & 0xf), 0x1111 * (0xf >> (right.wrapping_neg() % 4)));
        let mut count = 0;
        for row in top / 4..bottom.div_ceil(4) {
            let row = row % BLOCKS;
            let open = hidden.open[row] & columns;
            if open == 0 {
                continue;
            }
            let in_rows = span(4 * top.saturating_sub(4 * row), 4 * (bottom - 4 * row).min(4)) as u16;
            let (start, end) = (open.trailing_zeros() as usize, BLOCKS - open.leading_zeros() as usize);
            let (mut a, mut b, mut c, mut d) =
                (e0.at(start, row), e1.at(start, row), e2.at(start, row), e3.at(start, row));
            let (mut u, mut v) = (self.u.at(start, row), self.v.at(start, row));
            let mut closed = 0;
            for column in start..end {
                let in_bounds = in_rows
                    & if column == left / 4 { first_pixels } else { u16::MAX }
                    & if column == (right - 1) / 4 { last_pixels } else { u16::MAX };
                let (x, y) = self.locate::<REPEATS>(u, v);
                let cell = look_up(outline, y >> cell_shift) >> (x >> cell_shift);
                let transparent: i32x16<S> = (cell << 15).bitcast();
                let before = &mut hidden.pixels[row][column % BLOCKS];
                let pixels =
                    (a | b | c | d | transparent).simd_ge(0).to_bitmask() as u16 & in_bounds & !*before;
                *before |= pixels & (cell & opaque_bit).simd_ne(0).to_bitmask() as u16;
                closed |= u32::from(*before == u16::MAX) << column;
                patches[count % patches.len()] = Patch { column: column as u8, row: row as u8, pixels };
                count += usize::from(pixels != 0);
                (a, b, c, d) = (e0.next(a), e1.next(b), e2.next(c), e3.next(d));
                (u, v) = (self.u.next(u), self.v.next(v));
            }
            hidden.open[row] &= !closed;
        }
        count
    }

    #[inline(always)]
    pub fn draw<const REPEATS: bool>(&self, canvas: &mut Canvas, patches: &[Patch]) {
        match self.quad.paint() {
            Paint::Linear => self.draw_as::<true, REPEATS>(canvas, patches),
            _ => self.draw_as::<false, REPEATS>(canvas, patches),
        }
    }

    #[inline(always)]
    fn draw_as<const LINEAR: bool, const REPEATS: bool>(&self, canvas: &mut Canvas, patches: &[Patch]) {
        let (simd, shift, stride) = (self.simd, self.shape.shift(), self.quad.stride as u16);
        let (tint, blend) = (Color::splat(simd, self.quad.tint), self.quad.blend());
        let texels = &self.texture.texels[self.quad.texel as usize..];
        let windows = has_windows(simd)
            && !REPEATS
            && self.shortcuts
            && self.u.fits_window(shift)
            && self.v.fits_window(shift);
        for patch in patches {
            let (column, row) = (usize::from(patch.column), usize::from(patch.row));
            let (u, v) = self.locate::<REPEATS>(self.u.at(column, row), self.v.at(column, row));
            let (x, y) = (u >> shift, v >> shift);
            let left = (self.u.least(column, row).max(0).min(self.most[0]) >> shift) as u32;
            let top = (self.v.least(column, row).max(0).min(self.most[1]) >> shift) as u32;
            let first = (top * u32::from(stride) + left) as usize;
            // The texel under each pixel, the one to its right, and the two below those.
            let taps = match if windows { Window::load(simd, texels, first, stride) } else { None } {
                Some(window) => {
                    let at = (y << 3) + x - (top * WINDOW as u32 + left);
                    [window.pick(at), window.pick(at + 1), window.pick(at + 8), window.pick(at + 9)]
                }
                None if LINEAR && REPEATS => {
                    let (right, upper, lower) = (
                        after(self.shape, 0, x),
                        y * u32::from(stride),
                        after(self.shape, 1, y) * u32::from(stride),
                    );
                    [
                        gather(texels, upper + x),
                        gather(texels, upper + right),
                        gather(texels, lower + x),
                        gather(texels, lower + right),
                    ]
                }
                None if LINEAR => {
                    let at = y * u32::from(stride) + x;
                    let (upper, lower) =
                        (gather_pairs(texels, at), gather_pairs(&texels[usize::from(stride)..], at));
                    [upper.0, upper.1, lower.0, lower.1]
                }
                None => [gather(texels, y * u32::from(stride) + x); 4],
            };
            let mut color = Color::from_texels(taps[0]);
            if LINEAR {
                let across: u16x32<S> = high_halves((u << (32 - shift)).bitcast());
                let down: u16x32<S> = high_halves((v << (32 - shift)).bitcast());
                let lower = Color::from_texels(taps[2]).mix(Color::from_texels(taps[3]), across);
                color = color.mix(Color::from_texels(taps[1]), across).mix(lower, down);
            }
            let inside = mask32x16::from_bitmask(simd, patch.pixels.into());
            if canvas.ids.wanted {
                canvas.ids.mark_block(column, row, inside & color.is_solid(), self.quad.id);
            }
            let mut block = canvas.block(column, row);
            block.store(color.tinted(tint.only(inside)).onto(block.load(simd), blend));
        }
    }
}
