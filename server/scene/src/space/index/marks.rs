//! Finding the rows whose values have changed. Each has a bit in a list of bytes, so each block of boxes has a byte.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8, u32x16, u64x8};

use super::block::{LANES, ones};
use crate::draw::RUN;
use crate::state::{Column, Page};

/// The marks of one page of a batch.
pub(super) struct Marks<'a> {
    pub bytes: &'a mut [u8],
    /// The page's first row.
    pub first: usize,
}

impl Marks<'_> {
    pub fn mark_all(&mut self, rows: Range<usize>) {
        let (mut row, end) = (rows.start - self.first, rows.end - self.first);
        while row < end {
            let count = (LANES - row % LANES).min(end - row);
            self.bytes[row / LANES] |= 0xff >> (LANES - count) << (row % LANES);
            row += count;
        }
    }

    #[inline(always)]
    pub fn mark_where(&mut self, rows: Range<usize>, test: impl Fn(usize) -> bool) {
        for row in rows {
            self.bytes[(row - self.first) / LANES] |= u8::from(test(row)) << (row % LANES);
        }
    }

    /// Marks those of some rows that differ from what they were. `cuts` is sorted, and has for each row that has gone
    /// since then how many of those before it have not.
    pub fn mark_changes(&mut self, rows: Range<usize>, is: &Column, was: &Column, cuts: &[u32]) {
        let mut row = rows.start;
        while row < rows.end {
            let shift = cuts.partition_point(|&cut| cut as usize <= row);
            let next_cut = cuts.get(shift).map_or(usize::MAX, |&cut| cut as usize);
            let end = rows.end.min(next_cut).min(row + RUN - (row + shift) % RUN);
            let (is, was) = (is.page(row), was.page(row + shift));
            if !is.is(&was) {
                dispatch!(Level::new(), simd => self.compare(simd, row..end, is, was));
            }
            row = end;
        }
    }

    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S, Range { start, end }: Range<usize>, is: Page, was: Page) {
        let ((new, step), (old, old_step)) = (is.words(), was.words());
        let first = if step == old_step && step > 0 { start.next_multiple_of(LANES).min(end) } else { end };
        let (blocks, skipped) = ((end - first) / LANES, (first - start) * step);
        for rows in [start..first, first + blocks * LANES..end] {
            self.mark_where(rows, |row| is.wide(row - start) != was.wide(row - start));
        }
        let bytes = &mut self.bytes[(first - self.first) / LANES..][..blocks];
        if bytes.iter().all(|&byte| byte == 0xff) {
            return;
        }
        let (new, old) = (&new[skipped..], &old[skipped..]);
        if step == 1 {
            for ((byte, new), old) in bytes.iter_mut().zip(new.as_chunks::<8>().0).zip(old.as_chunks::<8>().0)
            {
                *byte |=
                    !u32x8::from_slice(simd, new).simd_eq(u32x8::from_slice(simd, old)).to_bitmask() as u8;
            }
        } else {
            for ((byte, new), old) in
                bytes.iter_mut().zip(new.as_chunks::<16>().0).zip(old.as_chunks::<16>().0)
            {
                let bits: u64x8<S> =
                    (u32x16::from_slice(simd, new) ^ u32x16::from_slice(simd, old)).bitcast();
                *byte |= !bits.simd_eq(0).to_bitmask() as u8;
            }
        }
    }
}

/// The rows that are marked, in order. `bytes` is a whole number of u64s.
pub(super) fn marked(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    words.enumerate().flat_map(|(at, word)| ones(word).map(move |bit| (64 * at + bit) as u32))
}

pub(super) fn count(bytes: &[u8]) -> usize {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word).count_ones() as usize).sum()
}
