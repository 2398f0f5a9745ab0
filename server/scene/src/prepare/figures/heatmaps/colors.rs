//! A grid's values as texels, which are remembered until the values, the range or the colour map change.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use fearless_simd::{Level, dispatch};
use glam::{DVec2, I64Vec2};
use multiplane_proto::ColorMap;

use crate::decode::colors::colors;
use crate::draw::{Quad, Texture, premultiply};
use crate::prepare::sink::Sink;
use crate::state::List;

/// The clear texels on each side. With two, the rows of hexagons that are odd stay so.
pub(super) const BORDER: i64 = 2;
/// A grid with more texels than this is coloured only near the view.
const MOST_TEXELS: i64 = 1 << 22;
/// What is near the view is rounded out to this many texels, so that it lasts while the camera moves.
const STEP: i64 = 256;
/// The most textures that are kept for one list of values.
const KEPT: usize = 4;
/// Values that take about as long as a row.
const VALUES_TO_A_ROW: usize = 16;

type Map = Arc<[u32; 256]>;

static DEFAULT: LazyLock<Map> = LazyLock::new(|| colors(&ColorMap::default()).expect("the default is valid"));

pub(super) struct Grid<'a> {
    pub list: &'a List,
    pub columns: usize,
    /// Its columns are the rows of its texels.
    pub transposed: bool,
    pub range: [f32; 2],
    pub map: Option<&'a Map>,
    /// How many equal shares of the range have a colour of their own, from 1 to 256.
    pub levels: usize,
}

/// Some texels of a grid, each of which is the average of a block of cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Part {
    low: I64Vec2,
    high: I64Vec2,
    block: I64Vec2,
}

#[derive(Clone)]
pub(super) struct Colored {
    texture: Arc<Texture>,
    /// Where its part begins in the texture.
    first: u32,
    part: Part,
    /// Whether it has a texel for each cell, and all of those are.
    pub opaque: bool,
}

#[derive(PartialEq)]
struct Recipe {
    part: Part,
    columns: usize,
    transposed: bool,
    range: [f32; 2],
    map: Map,
    levels: usize,
}

#[derive(Default)]
struct Memory {
    extremes: OnceLock<[f32; 2]>,
    /// The last that was used is last.
    textures: Mutex<Vec<(Recipe, Colored)>>,
}

/// From a value to its level.
#[derive(Clone, Copy)]
struct Scale {
    /// They are for half of a value, so that no difference overflows.
    least: f32,
    factor: f32,
    last: f32,
}

impl Part {
    /// One that holds the texels between two corners, of a grid that has `size` of them.
    pub fn around([low, high]: [I64Vec2; 2], size: I64Vec2, block: DVec2) -> Part {
        let whole = Part { low: I64Vec2::splat(-BORDER), high: size + BORDER, block: block.as_i64vec2() };
        if size.element_product() <= MOST_TEXELS {
            return whole;
        }
        Part { low: (low & -STEP).max(whole.low), high: ((high + STEP - 1) & -STEP).min(whole.high), ..whole }
    }

    fn stride(&self) -> usize {
        (self.high.x - self.low.x) as usize
    }

    fn place(&self, texel: I64Vec2) -> u32 {
        ((texel.y - self.low.y) * (self.high.x - self.low.x) + texel.x - self.low.x) as u32
    }
}

impl Colored {
    /// A quad whose u and v count from one of its texels.
    pub fn on(&self, blank: Quad, texel: I64Vec2, sink: &Sink) -> Quad {
        let (texel, stride) = (self.first + self.part.place(texel), self.part.stride() as i16);
        Quad { texel, stride, texture: sink.texture(&self.texture), ..blank }
    }
}

impl Scale {
    /// It is 256 for NaN.
    #[inline(always)]
    fn place(self, value: f32) -> u32 {
        let place = (value * 0.5 - self.least) * self.factor;
        let place = if place > 0.0 { place } else { 0.0 };
        let place = if place < self.last { place } else { self.last };
        // Adding 2^23 leaves the nearest integer in the low bits.
        if value.is_nan() { 256 } else { (place.floor() + 8_388_608.0).to_bits() & 0xff }
    }
}

impl Grid<'_> {
    /// The straight-alpha colour of the cell at a column and row of texels.
    pub fn coloring(&self, sink: &mut Sink) -> impl Fn(usize, usize) -> u32 + use<'_> {
        let (scale, [across, down]) = (self.scale(&self.memory(), sink), self.strides());
        move |x, y| self.color_of(scale.place(self.list.values()[x * across + y * down]) as usize)
    }

    /// `None` if the frame has no time left for it.
    pub fn texture(&self, part: Part, sink: &mut Sink) -> Option<Colored> {
        let Grid { columns, transposed, range, levels, .. } = *self;
        let recipe = Recipe {
            part,
            columns,
            transposed,
            range,
            levels,
            map: Arc::clone(self.map.unwrap_or(&DEFAULT)),
        };
        let memory = self.memory();
        let mut kept = memory.textures.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let colored = match kept.iter().position(|(made, _)| *made == recipe) {
            Some(at) => kept.remove(at).1,
            None => {
                let size = part.high - part.low;
                let cells = size.saturating_mul(part.block).min(self.size()).element_product();
                // Its memory is charged too, so that a frame's textures come to no more than a gigabyte.
                sink.charge(64 + cells as usize / VALUES_TO_A_ROW + size.element_product() as usize / 4)
                    .then_some(())?;
                let scale = self.scale(&memory, sink);
                dispatch!(Level::new(), _simd => self.color(part, scale))
            }
        };
        if kept.len() == KEPT {
            kept.remove(0);
        }
        kept.push((recipe, colored.clone()));
        Some(colored)
    }

    /// It is clear past the last.
    fn color_of(&self, level: usize) -> u32 {
        self.map.unwrap_or(&DEFAULT).get(level * 256 / self.levels).copied().unwrap_or(0)
    }

    fn memory(&self) -> Arc<Memory> {
        self.list.made(|_| true, Memory::default)
    }

    /// In cells, along a row of texels and down them.
    fn size(&self) -> I64Vec2 {
        let (columns, rows) = (self.columns as i64, (self.list.values().len() / self.columns) as i64);
        if self.transposed { I64Vec2::new(rows, columns) } else { I64Vec2::new(columns, rows) }
    }

    fn strides(&self) -> [usize; 2] {
        if self.transposed { [self.columns, 1] } else { [1, self.columns] }
    }

    fn scale(&self, memory: &Memory, sink: &mut Sink) -> Scale {
        let find = || {
            sink.charge(self.list.values().len() / VALUES_TO_A_ROW);
            dispatch!(Level::new(), _simd => extremes(self.list.values()))
        };
        let range =
            if self.range[0] == self.range[1] { *memory.extremes.get_or_init(find) } else { self.range };
        let ([least, most], levels) = (range.map(f64::from), self.levels as f64);
        // A value on the line between two levels has the upper one, however the product rounds.
        let factor = if least == most { 1.0 } else { 2.0 * levels / (most - least) * (1.0 + 3e-7) };
        Scale { least: (least / 2.0) as f32, factor: factor as f32, last: (levels - 1.0) as f32 }
    }

    #[inline(always)]
    fn color(&self, part: Part, scale: Scale) -> Colored {
        let mut table = [0; 512];
        (0..self.levels).for_each(|level| table[level] = premultiply(self.color_of(level).to_le_bytes()));
        let (stride, rows) = (part.stride(), (part.high.y - part.low.y) as usize);
        let mut texture = Texture::with_room(stride * rows, stride);
        let first = texture.texels.len();
        texture.texels.resize(first + stride * rows, 0);

        let (size, [across, down]) = (self.size(), self.strides());
        let low = part.low.max(I64Vec2::ZERO);
        let [from, to] =
            [low, part.high].map(|texel| texel.saturating_mul(part.block).min(size).as_usizevec2());
        let color_row = {
            #[inline(always)]
            |y: usize, out: &mut [u32]| {
                let values = &self.list.values()[y * down + from.x * across..];
                match across {
                    1 => out.iter_mut().zip(values).for_each(|(out, &value)| *out = scale.place(value)),
                    _ => out
                        .iter_mut()
                        .zip(values.iter().step_by(across))
                        .for_each(|(out, &value)| *out = scale.place(value)),
                }
                out.iter_mut().for_each(|place| *place = table[*place as usize % table.len()]);
            }
        };
        let (block, width) = (part.block.as_usizevec2(), to.x - from.x);
        let lines = texture.texels[first + part.place(low) as usize..].chunks_mut(stride);
        let (mut cells, mut sums) = (Vec::new(), Vec::new());
        let mut all = if part.block == I64Vec2::ONE { u32::MAX } else { 0 };
        for (top, line) in (from.y..to.y).step_by(block.y).zip(lines) {
            if part.block == I64Vec2::ONE {
                color_row(top, &mut line[..width]);
                all = line[..width].iter().fold(all, |all, texel| all & texel);
                continue;
            }
            cells.resize(width, 0);
            sums.clear();
            sums.resize(width.div_ceil(block.x), [0u64; 4]);
            for y in top..to.y.min(top.saturating_add(block.y)) {
                color_row(y, &mut cells);
                for (sum, cells) in sums.iter_mut().zip(cells.chunks(block.x)) {
                    for cell in cells {
                        *sum = std::array::from_fn(|channel| {
                            sum[channel] + u64::from(cell.to_le_bytes()[channel])
                        });
                    }
                }
            }
            // A block that sticks out of the grid is that much clearer.
            let bits = (block.x.ilog2() + block.y.ilog2()).min(63);
            for (texel, sum) in line.iter_mut().zip(&sums) {
                *texel = u32::from_le_bytes(sum.map(|sum| ((sum + (1 << (bits - 1))) >> bits) as u8));
            }
        }
        texture.close(stride);
        Colored { texture: Arc::new(texture), first: first as u32, part, opaque: all >> 24 == 255 }
    }
}

/// The least and greatest that are finite, or zeros.
#[inline(always)]
fn extremes(values: &[f32]) -> [f32; 2] {
    let (mut least, mut most) = ([f32::INFINITY; 16], [f32::NEG_INFINITY; 16]);
    let (chunks, rest) = values.as_chunks::<16>();
    let last: [f32; 16] = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::NAN));
    for chunk in chunks.iter().chain([&last]) {
        for lane in 0..16 {
            let value = if chunk[lane].is_finite() { chunk[lane] } else { f32::NAN };
            least[lane] = if value < least[lane] { value } else { least[lane] };
            most[lane] = if value > most[lane] { value } else { most[lane] };
        }
    }
    let found =
        [least.into_iter().fold(f32::INFINITY, f32::min), most.into_iter().fold(f32::NEG_INFINITY, f32::max)];
    if found[0] <= found[1] { found } else { [0.0; 2] }
}
