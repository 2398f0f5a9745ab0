//! One bin's pixels while they are being drawn.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x4, u32x16};
use multiplane_scene::draw::{BIN, WHITE};

use crate::color::Color;
use crate::fetch::store_some;
use crate::floor::Floor;
use crate::output::Bin;
use crate::scratch::Target;

/// Pixels in a vector.
pub(crate) const LANES: usize = 16;
/// A vector may start at the last pixel of a row.
const STRIDE: usize = BIN + LANES;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Row {
    red_blue: [u32; STRIDE],
    green_alpha: [u32; STRIDE],
}

pub(crate) struct Canvas {
    pub rows: Box<[Row; BIN]>,
    pub ids: Ids,
}

impl Default for Canvas {
    fn default() -> Canvas {
        Canvas {
            rows: Box::new([Row { red_blue: [0; STRIDE], green_alpha: [0; STRIDE] }; BIN]),
            ids: Ids { wanted: false, rows: Box::new([[0; STRIDE]; BIN]) },
        }
    }
}

/// The id on top at each pixel.
pub(crate) struct Ids {
    pub wanted: bool,
    rows: Box<[[u32; STRIDE]; BIN]>,
}

impl Ids {
    /// Readies them for a bin. With no background they are not wanted.
    #[inline(always)]
    pub fn clear(&mut self, background: Option<u32>, [left, top, right, bottom]: [usize; 4]) {
        self.wanted = background.is_some();
        if let Some(id) = background {
            self.mark_all([0, 0, right - left, bottom - top], id);
        }
    }

    #[inline(always)]
    pub fn mark_all(&mut self, [left, top, right, bottom]: [usize; 4], id: u32) {
        self.rows[top..bottom].iter_mut().for_each(|row| row[left..right].fill(id));
    }

    #[inline(always)]
    pub fn mark_row<S: Simd>(&mut self, x: usize, y: usize, pixels: mask32x16<S>, id: u32) {
        self.mark_each(x, y, pixels, u32x16::splat(pixels.token(), id));
    }

    #[inline(always)]
    pub fn mark_each<S: Simd>(&mut self, x: usize, y: usize, pixels: mask32x16<S>, each: u32x16<S>) {
        let ids = &mut self.rows[y][x..x + LANES];
        pixels.select(each, u32x16::from_slice(each.simd, ids)).store_slice(ids);
    }

    #[inline(always)]
    pub fn mark_block<S: Simd>(&mut self, column: usize, row: usize, pixels: mask32x16<S>, id: u32) {
        let (simd, x, rows) = (pixels.token(), 4 * column, &mut self.rows.as_chunks_mut::<4>().0[row]);
        let marked = pixels.select(u32x16::splat(simd, id), join(simd, rows.each_ref(), x));
        part(marked, rows.each_mut(), x);
    }
}

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, x: usize) -> Color<S> {
        let x = x % BIN;
        Color {
            red_blue: u32x16::from_slice(simd, &self.red_blue[x..x + LANES]).bitcast(),
            green_alpha: u32x16::from_slice(simd, &self.green_alpha[x..x + LANES]).bitcast(),
        }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, x: usize, color: Color<S>) {
        let x = x % BIN;
        color.red_blue.bitcast::<u32x16<S>>().store_slice(&mut self.red_blue[x..x + LANES]);
        color.green_alpha.bitcast::<u32x16<S>>().store_slice(&mut self.green_alpha[x..x + LANES]);
    }
}

/// A 4x4 square of the canvas. Its pixels are a vector's lanes, row by row.
pub(crate) struct Block<'a> {
    rows: &'a mut [Row; 4],
    x: usize,
}

impl Block<'_> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Color<S> {
        let [a, b, c, d] = &*self.rows;
        Color {
            red_blue: join(simd, [&a.red_blue, &b.red_blue, &c.red_blue, &d.red_blue], self.x).bitcast(),
            green_alpha: join(simd, [&a.green_alpha, &b.green_alpha, &c.green_alpha, &d.green_alpha], self.x)
                .bitcast(),
        }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, color: Color<S>) {
        let [a, b, c, d] = &mut *self.rows;
        part(
            color.red_blue.bitcast(),
            [&mut a.red_blue, &mut b.red_blue, &mut c.red_blue, &mut d.red_blue],
            self.x,
        );
        let rows = [&mut a.green_alpha, &mut b.green_alpha, &mut c.green_alpha, &mut d.green_alpha];
        part(color.green_alpha.bitcast(), rows, self.x);
    }
}

#[inline(always)]
fn join<S: Simd>(simd: S, [a, b, c, d]: [&[u32; STRIDE]; 4], x: usize) -> u32x16<S> {
    let top = u32x4::from_slice(simd, &a[x..x + 4]).combine(u32x4::from_slice(simd, &b[x..x + 4]));
    top.combine(u32x4::from_slice(simd, &c[x..x + 4]).combine(u32x4::from_slice(simd, &d[x..x + 4])))
}

#[inline(always)]
fn part<S: Simd>(lanes: u32x16<S>, [a, b, c, d]: [&mut [u32; STRIDE]; 4], x: usize) {
    let (top, bottom) = lanes.split();
    let (top, bottom) = (top.split(), bottom.split());
    top.0.store_slice(&mut a[x..x + 4]);
    top.1.store_slice(&mut b[x..x + 4]);
    bottom.0.store_slice(&mut c[x..x + 4]);
    bottom.1.store_slice(&mut d[x..x + 4]);
}

impl Canvas {
    #[inline(always)]
    pub fn block(&mut self, column: usize, row: usize) -> Block<'_> {
        Block { rows: &mut self.rows.as_chunks_mut().0[row % (BIN / 4)], x: column % (BIN / 4) * 4 }
    }

    /// `bounds` count from its corner. Some pixels to their right are cleared too.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, background: [u16; 4], [left, top, right, bottom]: [usize; 4]) {
        let color = Color::splat(simd, background);
        for row in &mut self.rows[top..bottom] {
            for x in (left..right).step_by(LANES) {
                row.store(x, color);
            }
        }
    }

    /// Writes the finished pixels to the bin's part of the output. With a floor, they are its own wherever
    /// it was not lifted.
    #[inline(always)]
    pub fn resolve<S: Simd>(&self, simd: S, bin: &mut Bin, mut floor: Option<&mut Floor>) {
        let [left, top, right, bottom] = bin.bounds();
        // Every blend leaves an opaque pixel opaque.
        let opaque = bin.pass.background[3] == WHITE;
        let mut own = [0; BIN];
        let pass = *bin.pass;
        for (y, row) in self.rows[..bottom - top].iter().enumerate() {
            let (pixels, mut lifted) = match &mut floor {
                Some(floor) => floor.row(y),
                None => (&mut own, u8::MAX >> (BIN / LANES - (right - left).div_ceil(LANES))),
            };
            while lifted != 0 {
                let x = lifted.trailing_zeros() as usize * LANES;
                let color = row.load(simd, x);
                if opaque { color.opaque_pixels() } else { color.pixels() }
                    .store_slice(&mut pixels[x..x + LANES]);
                lifted &= lifted - 1;
            }
            for plane in 0..pass.planes() {
                pass.pack_with(simd, plane, pixels, bin.row(plane, y));
            }
            if let Some(out) = bin.id_row(y) {
                out.copy_from_slice(bytemuck::cast_slice(&self.ids.rows[y][..right - left]));
            }
        }
    }

    /// As `resolve`, to a job's area of the scratch.
    #[inline(always)]
    pub fn keep<S: Simd>(&self, simd: S, target: &mut Target, mut floor: Option<&mut Floor>) {
        for (y, row) in self.rows[..target.rows()].iter().enumerate() {
            target.prefetch(y);
            let laid = floor.as_mut().map(|floor| floor.row(y));
            for (at, out) in target.row(y).chunks_mut(LANES).enumerate() {
                let texels = match &laid {
                    Some((texels, lifted)) if lifted >> at & 1 == 0 => {
                        u32x16::from_slice(simd, &texels[at * LANES..][..LANES])
                    }
                    _ => row.load(simd, at * LANES).texels(),
                };
                store_some(texels, out);
            }
            if let Some(out) = target.id_row(y) {
                out.copy_from_slice(&self.ids.rows[y][..out.len()]);
            }
        }
    }
}
