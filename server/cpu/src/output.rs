//! Hands out bins in order, each with its own part of the output. Those parts interleave row by
//! row, which no safe split of a slice can express without touching every row.
#![allow(unsafe_code, reason = "threads write disjoint parts of one buffer")]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use multiplane_scene::DrawList;
use multiplane_scene::draw::{Pass, prefetch};

pub(crate) struct Output<'a> {
    list: &'a DrawList,
    next: AtomicUsize,
    start: *mut u8,
    length: usize,
    borrowed: PhantomData<&'a mut [u8]>,
}

// SAFETY: the buffer is reached only through a `Bin`, and each is handed out once.
unsafe impl Sync for Output<'_> {}

pub(crate) struct Bin<'a> {
    pub index: usize,
    pub pass: &'a Pass,
    bounds: [usize; 4],
    /// Its top row in the first plane, and the bytes from there to the next row and the next plane.
    first_row: Range<usize>,
    steps: [usize; 2],
    output: &'a Output<'a>,
}

impl<'a> Output<'a> {
    pub fn new(list: &'a DrawList, out: &'a mut [u8], first: usize) -> Output<'a> {
        Output { list, next: first.into(), start: out.as_mut_ptr(), length: out.len(), borrowed: PhantomData }
    }

    pub fn next(&self) -> Option<Bin<'_>> {
        let index = self.next.fetch_add(1, Relaxed);
        let pass =
            self.list.passes().get(self.list.pass_of(index)).filter(|_| index < self.list.bin_count())?;
        let bounds @ [left, top, right, _] = pass.bin_bounds(index - pass.first_bin);
        let first_row = pass.row(0, top, left..right);
        let steps = [(0, top + 1), (1, top)]
            .map(|(plane, y)| pass.row(plane, y, left..right).start - first_row.start);
        Some(Bin { index, pass, bounds, first_row, steps, output: self })
    }

    /// The first bin that was not handed out.
    pub fn position(self) -> usize {
        self.next.into_inner().min(self.list.bin_count())
    }
}

impl Bin<'_> {
    /// Left, top, right and bottom, in the pass's pixels.
    #[inline(always)]
    pub fn bounds(&self) -> [usize; 4] {
        self.bounds
    }

    /// `y` counts from the top of the bin.
    #[inline(always)]
    pub fn row(&mut self, plane: usize, y: usize) -> &mut [u8] {
        assert!((plane == 0 || plane < self.pass.planes()) && y < self.bounds[3] - self.bounds[1]);
        let by = y * self.steps[0] + plane * self.steps[1];
        self.bytes(self.first_row.start + by..self.first_row.end + by)
    }

    #[inline(always)]
    pub fn id_row(&mut self, y: usize) -> Option<&mut [u8]> {
        let [left, top, right, bottom] = self.bounds;
        assert!(y < bottom - top);
        Some(self.bytes(self.pass.id_row(top + y, left..right)?))
    }

    pub fn destination(&self) -> Destination {
        Destination {
            start: self.output.start.wrapping_add(self.first_row.start),
            step: self.steps[0],
            size: [self.first_row.len(), self.bounds[3] - self.bounds[1]],
        }
    }

    #[inline(always)]
    fn bytes(&mut self, range: Range<usize>) -> &mut [u8] {
        assert!(range.end <= self.output.length);
        // SAFETY: the range is in the buffer and within this bin. Bins do not overlap, and neither
        // do the passes of a list, which only its own crate can lay out.
        unsafe { std::slice::from_raw_parts_mut(self.output.start.add(range.start), range.len()) }
    }
}

/// The memory that finished pixels will go to, only for prefetching.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub start: *const u8,
    /// The bytes from a row to the next.
    pub step: usize,
    /// The bytes in a row, and the rows.
    pub size: [usize; 2],
}

impl Destination {
    /// Prefetches a part of it. Spread over a bin's last quads, this costs no time.
    #[inline(always)]
    pub fn prefetch(&self, part: usize) {
        let (y, along) = (part / 2, part % 2 * 256);
        if y < self.size[1] && along < self.size[0] {
            let start = self.start.wrapping_add(y * self.step + along);
            for line in 0..4 {
                prefetch(start.wrapping_add(64 * line));
            }
        }
    }
}
