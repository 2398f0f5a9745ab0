//! The memory that a list's jobs work in. It hands out the jobs of a wave in order, each with its own area,
//! and their rows interleave as those of the output's bins do.
#![allow(unsafe_code, reason = "threads write disjoint parts of one buffer")]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use multiplane_scene::DrawList;
use multiplane_scene::draw::{Area, Job, prefetch};

use crate::output::Destination;

/// How many rows ahead are prefetched. An area's rows are short and far apart, so the processor does not guess them.
pub(crate) const AHEAD: usize = 4;

/// What a list's jobs have made so far. Each list that is under way needs its own, and the next can reuse it.
#[derive(Default)]
pub struct Scratch {
    words: Vec<u32>,
    /// The list that it is for, the words that that uses, and how many of its jobs have been handed out.
    serial: u64,
    length: usize,
    done: AtomicUsize,
}

/// The scratch, for reading what earlier waves made.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    start: *mut u32,
    length: usize,
    /// From a texel to its id.
    texels: usize,
    pub no_id: u32,
    borrowed: PhantomData<&'a mut [u32]>,
}

// SAFETY: it is written only through a `Target`, and each is handed out once.
unsafe impl Sync for Source<'_> {}

pub(crate) struct Wave<'a> {
    /// The list's jobs, up to its last.
    jobs: &'a [Job],
    next: &'a AtomicUsize,
    source: Source<'a>,
}

/// A job, with the right to write its area.
pub(crate) struct Target<'a> {
    pub job: &'a Job,
    pub source: Source<'a>,
}

impl Scratch {
    pub(crate) fn start(&mut self, list: &DrawList) {
        (self.serial, self.length, self.done) = (list.serial, list.jobs.words(), 0.into());
        if self.words.len() < self.length {
            // Fresh pages are zero already, so the room to spare and the ids of areas with none cost nothing.
            self.words = Vec::new();
            self.words = vec![0; self.length + self.length / 2];
        }
    }

    /// All of it, for the list's shots to be drawn into before any job runs.
    pub fn words(&mut self, list: &DrawList) -> &mut [u32] {
        if self.serial != list.serial {
            self.start(list);
        }
        &mut self.words[..self.length]
    }

    /// What is left of the first wave that is not finished.
    pub(crate) fn wave<'a>(&'a mut self, list: &'a DrawList) -> Option<Wave<'a>> {
        self.words(list);
        let first = Some(*self.done.get_mut()).filter(|&first| first < list.jobs.all().len())?;
        let source = Source::new(&mut self.words[..self.length], list);
        Some(Wave { jobs: &list.jobs.all()[..list.jobs.wave_from(first).end], next: &self.done, source })
    }

    pub(crate) fn finished(&mut self, list: &DrawList) -> Source<'_> {
        Source::new(&mut self.words[..self.length], list)
    }
}

impl Wave<'_> {
    /// How many are left.
    pub fn jobs(&self) -> usize {
        self.jobs.len().saturating_sub(self.next.load(Relaxed))
    }

    pub fn next(&self) -> Option<Target<'_>> {
        Some(Target { job: self.jobs.get(self.next.fetch_add(1, Relaxed))?, source: self.source })
    }
}

impl Drop for Wave<'_> {
    /// Each thread that found no job has counted one too many.
    fn drop(&mut self) {
        self.next.fetch_min(self.jobs.len(), Relaxed);
    }
}

impl<'a> Source<'a> {
    fn new(words: &'a mut [u32], list: &DrawList) -> Source<'a> {
        let (texels, no_id) = (list.jobs.texels(), list.jobs.no_id);
        Source { start: words.as_mut_ptr(), length: words.len(), texels, no_id, borrowed: PhantomData }
    }

    #[inline(always)]
    pub fn row(&self, area: Area, y: usize) -> &'a [u32] {
        self.colors(row(area, y))
    }

    #[inline(always)]
    pub fn colors(&self, texels: Range<usize>) -> &'a [u32] {
        // SAFETY: no job writes what another job of its wave reads, or reads its own area this way. Only the
        // list's own crate can lay out jobs.
        unsafe { &*self.words(texels) }
    }

    /// `None` if no job has ids.
    #[inline(always)]
    pub fn ids(&self, texels: Range<usize>) -> Option<&'a [u32]> {
        (self.length > self.texels).then(|| self.colors(self.texels + texels.start..self.texels + texels.end))
    }

    /// Prefetches a row, if the area has it.
    #[inline(always)]
    pub fn prefetch(&self, area: Area, y: usize) {
        if y < area.size[1] as usize {
            row(area, y).step_by(16).for_each(|texel| prefetch(self.address(texel)));
        }
    }

    /// For prefetching.
    #[inline(always)]
    pub fn address(&self, texel: usize) -> *const u32 {
        self.start.wrapping_add(texel)
    }

    #[inline(always)]
    fn words(&self, range: Range<usize>) -> *mut [u32] {
        assert!(range.start <= range.end && range.end <= self.length);
        std::ptr::slice_from_raw_parts_mut(self.start.wrapping_add(range.start), range.len())
    }
}

impl Target<'_> {
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.job.area.size[1] as usize
    }

    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [u32] {
        self.words(y, 0)
    }

    #[inline(always)]
    pub fn id_row(&mut self, y: usize) -> Option<&mut [u32]> {
        self.job.ids.then(|| self.words(y, self.source.texels))
    }

    /// Prefetches for the work on a row after this one.
    #[inline(always)]
    pub fn prefetch(&self, y: usize) {
        self.source.prefetch(self.job.area, y + AHEAD);
    }

    pub fn destination(&self) -> Destination {
        let Area { texel, stride, size: [width, height] } = self.job.area;
        let start = self.source.address(texel as usize).cast();
        Destination { start, step: 4 * stride as usize, size: [4 * width as usize, height as usize] }
    }

    #[inline(always)]
    fn words(&mut self, y: usize, after: usize) -> &mut [u32] {
        let texels = row(self.job.area, y);
        // SAFETY: the range is within the job's area, which nothing else touches during its wave.
        unsafe { &mut *self.source.words(after + texels.start..after + texels.end) }
    }
}

#[inline(always)]
fn row(area: Area, y: usize) -> Range<usize> {
    assert!(y < area.size[1] as usize);
    let first = area.texel as usize + y * area.stride as usize;
    first..first + area.size[0] as usize
}
