//! The DrawList: plain data that says all that a compositor needs to know. `docs/pixels.md`
//! defines the arithmetic by which it becomes pixels.

mod average;
pub(crate) mod blur;
mod figure;
mod geometry;
mod job;
mod light;
mod material;
mod mips;
mod output;
mod prefetch;
mod probe;
mod quad;
mod run;
mod shot;
mod supersample;
mod texture;

use std::sync::Arc;

pub use blur::{MOST_STEP, MOST_WEIGHTS};
use bytemuck::{Pod, Zeroable};
pub use figure::{Form, Ramp, Ramps, Slab};
pub use geometry::{Geometry, Topology};
pub use job::{Area, Job, Jobs, MATRIX_BITS, Role, SCRATCH, Work};
pub use light::Light;
pub use material::{Alpha, Bitmap, Map, Material, Wrap};
pub(crate) use mips::{Mip, mip_texels};
pub use multiplane_proto::Format;
pub use prefetch::prefetch;
pub(crate) use probe::Probe;
pub use quad::{Blend, Edge, Paint, Quad, Shape};
pub use run::Run;
pub use shot::{Cascade, Draw, Instance, Lamp, ROW_ALIGNMENT, Rows, SHADOW_REACH, Shot, Shots, Sun};
pub(crate) use supersample::middle;
pub(crate) use texture::premultiply;
pub use texture::{Outline, PADDING, Region, Texture};

/// The side of a bin, in pixels. Smaller bins list each quad more often; larger ones leave the CPU
/// compositor's cache and let edge functions outgrow 32 bits.
pub const BIN: usize = 128;
/// Full intensity while blending: 8-bit values shifted left by 8.
pub const WHITE: u16 = 255 << 8;
/// The most quads in a run. It is also the unit of work that threads share while preparing.
pub const RUN: usize = 4096;

/// What one frame draws. It can be filled again and again without allocating.
#[derive(Default)]
pub struct DrawList {
    /// It differs each time that any list is filled.
    pub serial: u64,
    pub textures: Vec<Arc<Texture>>,
    pub shots: Shots,
    pub jobs: Jobs,
    pub(crate) passes: Vec<Pass>,
    /// For each pass, what the client gets of it: the same, unless its view is supersampled.
    pub(crate) pictures: Vec<Pass>,
    /// For each pick, unless it is outside of its view, and the ids that the quads of their passes stand for.
    pub(crate) probes: Vec<Option<Probe>>,
    pub(crate) ids_by_place: Vec<u32>,
    pub(crate) bytes: usize,
    pub(crate) runs: Vec<Run>,
    pub(crate) run_count: usize,
    pub(crate) bin_starts: Vec<u32>,
    pub(crate) entries: Vec<Entry>,
}

/// Draws quads into one image.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub width: usize,
    pub height: usize,
    /// Premultiplied RGBA, up to [`WHITE`].
    pub background: [u16; 4],
    pub format: Format,
    /// Its bins follow this one, left to right and then down.
    pub first_bin: usize,
    pub channels_first: bool,
    /// Where its picture starts in the output.
    pub offset: usize,
    /// Where its id image starts, if it has one.
    pub ids: Option<usize>,
    /// The same for its depth image, which a shot fills.
    pub(crate) depth: Option<usize>,
}

/// Names a quad. Entries compare in declaration order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Entry(pub(crate) u32);

impl Entry {
    pub(crate) fn new(run: usize, quad: usize) -> Entry {
        Entry((run * RUN + quad) as u32)
    }

    #[inline]
    pub fn run(self) -> usize {
        self.0 as usize / RUN
    }

    #[inline]
    pub fn quad(self) -> usize {
        self.0 as usize % RUN
    }
}

impl Pass {
    /// Bins across and down.
    pub fn bins(&self) -> [usize; 2] {
        [self.width.div_ceil(BIN), self.height.div_ceil(BIN)]
    }

    /// Left, top, right and bottom of one of its bins, counted from its first.
    pub fn bin_bounds(&self, bin: usize) -> [usize; 4] {
        let (left, top) = (bin % self.bins()[0] * BIN, bin / self.bins()[0] * BIN);
        [left, top, self.width.min(left + BIN), self.height.min(top + BIN)]
    }

    pub fn bin_count(&self) -> usize {
        self.bins()[0] * self.bins()[1]
    }

    /// The length of its picture.
    pub fn bytes(&self) -> usize {
        self.width * self.height * self.format.channels()
    }
}

impl DrawList {
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The index of the pass that a bin belongs to.
    pub fn pass_of(&self, bin: usize) -> usize {
        pass_of(&self.passes, bin)
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs[..self.run_count]
    }

    /// The bins of all passes.
    pub fn bin_count(&self) -> usize {
        self.bin_starts.len().saturating_sub(1)
    }

    /// All bins' entries, one bin after another, and then those of the jobs.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The quads whose bounds touch a bin, back to front.
    #[inline]
    pub fn bin(&self, bin: usize) -> &[Entry] {
        &self.entries[self.bin_range(bin)]
    }

    /// Where a bin is among all entries.
    #[inline]
    pub fn bin_range(&self, bin: usize) -> std::ops::Range<usize> {
        self.bin_starts[bin] as usize..self.bin_starts[bin + 1] as usize
    }

    #[inline]
    pub fn quad(&self, entry: Entry) -> &Quad {
        &self.runs[entry.run()].quads[entry.quad()]
    }

    /// The shape of a quad whose paint is not a copy.
    #[inline]
    pub fn shape(&self, entry: Entry) -> &Shape {
        &self.runs[entry.run()].shapes[usize::from(self.quad(entry).shape)]
    }

    /// The edges of a quad whose shape has them.
    #[inline]
    pub fn edges(&self, entry: Entry) -> &[Edge] {
        let first = usize::from(self.quad(entry).shape) + 1;
        bytemuck::cast_slice(&self.runs[entry.run()].shapes[first..first + 2])
    }

    /// The light of a quad whose paint is one.
    #[inline]
    pub fn light(&self, entry: Entry) -> &Light {
        let at = usize::from(self.quad(entry).shape) + if self.shape(entry).has_edges() { 3 } else { 1 };
        bytemuck::cast_ref(&self.runs[entry.run()].shapes[at])
    }

    /// Roughly the memory that it, preparing it and drawing it need.
    pub fn weight(&self) -> usize {
        let runs =
            self.runs().iter().map(|run| 1024 + size_of_val(&run.quads[..]) + size_of_val(&run.shapes[..]));
        runs.sum::<usize>()
            + 32 * self.entries.len()
            + size_of_val(self.jobs.all())
            + 4 * self.jobs.words()
            + self.shots.weight()
    }

    /// Lets go of the textures and meshes, so that a list that waits to be used again keeps none alive.
    pub fn release(&mut self) {
        self.shots.clear();
        self.textures.clear();
    }

    /// The length of the output, which holds the id images, the depth images, the pictures, and then the passes of
    /// supersampled views and of picks.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

pub(crate) fn pass_of(passes: &[Pass], bin: usize) -> usize {
    passes.partition_point(|pass| pass.first_bin <= bin).saturating_sub(1)
}
