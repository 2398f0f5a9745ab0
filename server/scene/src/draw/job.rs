//! The work that comes before a list's passes: drawing and filtering the images of effects, masks, lights and
//! camera layers. They live in the list's *scratch*, as premultiplied RGBA8, and passes and later jobs read
//! them through copies whose texture is [`SCRATCH`].

use std::ops::Range;

use super::BIN;
use super::blur::Weights;

/// As a quad's texture, it stands for the scratch. Such a quad is a copy, and never solid. If its `id` is not 0, then wherever
/// the id of its texel is not [`Jobs::no_id`], that id is on top, whatever the texel's alpha.
pub const SCRATCH: u16 = u16::MAX;
/// The bits of fraction in a matrix's factors.
pub const MATRIX_BITS: u32 = 13;

/// A rectangle of the scratch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    /// Its top left texel.
    pub texel: u32,
    pub stride: u32,
    pub size: [u32; 2],
}

/// It writes all of its area, which is at most a bin's size, and nothing else.
#[derive(Clone, Debug)]
pub struct Job {
    /// It needs the jobs of all earlier waves. No other job of its own reads or writes its area.
    pub wave: u32,
    pub area: Area,
    /// Whether its texels have ids.
    pub ids: bool,
    pub work: Work,
}

#[derive(Clone, Debug)]
pub enum Work {
    Draw {
        /// The area's top left corner, among the bounds of the quads.
        corner: [u16; 2],
        /// Some of the list's entries. Each touches the area.
        entries: Range<u32>,
        /// Premultiplied RGBA, up to [`WHITE`](super::WHITE).
        background: [u16; 4],
        role: Role,
    },
    /// In place, with one of [`Jobs::matrices`].
    Matrix(u32),
    /// In place. A texel loses its id where the mask keeps less than half of it.
    Mask { mask: Area, invert: bool },
    /// Along each row, or each column if `down`: texel n is the weighted sum of those of `from` that start at
    /// `first + n step`. Past the ends of `from` they are clear. The weights are some of [`Jobs::weights`].
    Convolve { from: Area, down: bool, first: i32, step: u32, weights: Range<u32> },
    /// Along each row, or each column if `down`: texel n is a linear sample of `from` at `first + 2 n`, which has
    /// `shift` bits of fraction, at least 2. Both texels of the sample are in `from`.
    Stretch { from: Area, down: bool, first: u32, shift: u32 },
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Colors,
    /// Each quad gives the direction that it faces, in place of its colour: red and green are to the right and
    /// down, from half of blue, and blue is how much of the texel has a normal map. So black faces the viewer.
    /// No ids are marked.
    Normals,
    /// As `Colors`, with lights shaded by these normals.
    Lit(Area),
}

#[derive(Default)]
pub struct Jobs {
    /// In order of wave, once the list is prepared.
    pub(crate) all: Vec<Job>,
    /// As in `SetEffect.matrix`.
    pub matrices: Vec<[f32; 20]>,
    /// Whether any job or shot has ids, and an id that no quad or instance has.
    pub(crate) has_ids: bool,
    pub no_id: u32,
    /// Texels handed out.
    pub(crate) used: u64,
    pub(super) weights: Weights,
}

impl Area {
    /// A part of it.
    pub fn part(self, [x, y]: [u32; 2], size: [u32; 2]) -> Area {
        Area { texel: self.texel.wrapping_add(y.wrapping_mul(self.stride)).wrapping_add(x), size, ..self }
    }

    /// Its parts of at most a bin's size, each with its corner.
    pub fn tiles(self) -> impl Iterator<Item = ([u32; 2], Area)> {
        let [width, height] = self.size;
        let corners =
            (0..height).step_by(BIN).flat_map(move |y| (0..width).step_by(BIN).map(move |x| [x, y]));
        corners.map(move |[x, y]| {
            ([x, y], self.part([x, y], [width - x, height - y].map(|left| left.min(BIN as u32))))
        })
    }
}

impl Jobs {
    pub fn all(&self) -> &[Job] {
        &self.all
    }

    /// The jobs from `first` to the end of its wave.
    pub fn wave_from(&self, first: usize) -> Range<usize> {
        first..first + self.all[first..].partition_point(|job| job.wave == self.all[first].wave)
    }

    /// The length of the scratch's colours. If any job or shot has ids, a texel's id is this far after it.
    pub fn texels(&self) -> usize {
        self.used as usize
    }

    /// The length of the scratch, ids and all.
    pub fn words(&self) -> usize {
        self.texels() << u32::from(self.has_ids)
    }

    /// 65536 would be all of a texel.
    pub fn weights(&self) -> &[u16] {
        &self.weights.all
    }

    /// A matrix in fixed point, for channels from 0 to 255. No sum of a row leaves 32 bits.
    pub fn factors(&self, matrix: usize) -> [[i32; 5]; 4] {
        let fixed = |value: f32| libm::round(f64::from(value) * f64::from(1 << MATRIX_BITS)) as i32;
        let rows: [[f32; 5]; 4] = bytemuck::cast(self.matrices[matrix]);
        rows.map(|[r, g, b, a, offset]| [r, g, b, a, offset * 255.0].map(fixed))
    }

    pub(crate) fn clear(&mut self) {
        self.all.clear();
        self.matrices.clear();
        self.weights.clear();
        (self.used, self.has_ids, self.no_id) = (0, false, u32::MAX);
    }

    /// Its texels hold anything at all until a job writes them. The caller checks `used` against its limit.
    pub(crate) fn allocate(&mut self, size: [u32; 2]) -> Area {
        let texel = self.used as u32;
        self.used += u64::from(size[0]) * u64::from(size[1]);
        Area { texel, stride: size[0], size }
    }
}
