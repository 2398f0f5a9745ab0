//! Hands out bins in order, each with its own part of the output. Those parts interleave row by
//! row, which no safe split of a slice can express without touching every row.
#![allow(unsafe_code, reason = "threads write disjoint parts of one buffer")]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Simd;
use multiplane_scene::DrawList;
use multiplane_scene::draw::Pass;

use crate::fetch::prefetch;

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
        Some(Bin { index, pass, bounds: pass.bin_bounds(index - pass.first_bin), output: self })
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
        let [left, top, right, bottom] = self.bounds;
        assert!(plane < self.pass.planes() && y < bottom - top);
        self.bytes(self.pass.row(plane, top + y, left..right))
    }

    #[inline(always)]
    pub fn id_row(&mut self, y: usize) -> Option<&mut [u8]> {
        let [left, top, right, bottom] = self.bounds;
        assert!(y < bottom - top);
        Some(self.bytes(self.pass.id_row(top + y, left..right)?))
    }

    /// Prefetches a part of the output. Spread over a bin's last quads, this costs no time.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&mut self, simd: S, part: usize) {
        if part / 2 < self.bounds[3] - self.bounds[1] {
            for byte in self.row(0, part / 2).iter().skip(part % 2 * 256).step_by(64).take(4) {
                prefetch(simd, byte);
            }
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
