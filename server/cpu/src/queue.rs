//! Hands out bins in order, each with its own part of the output.

use std::mem::take;

use fearless_simd::Simd;
use multiplane_scene::DrawList;
use multiplane_scene::draw::{BIN, Pass};

use crate::fetch::prefetch;

pub(crate) struct Bin<'a> {
    pub index: usize,
    pub pass: &'a Pass,
    /// Left, top, right and bottom, in the pass's pixels.
    pub bounds: [usize; 4],
    /// Those past the bottom are empty.
    pub rows: [&'a mut [u8]; BIN],
}

impl Bin<'_> {
    /// Prefetches a part of the output. Spread over a bin's last quads, this costs no time.
    #[inline(always)]
    pub fn prefetch_output<S: Simd>(&self, simd: S, part: usize) {
        if let Some(row) = self.rows.get(part / 2) {
            for byte in row.iter().skip(part % 2 * 256).step_by(64).take(4) {
                prefetch(simd, byte);
            }
        }
    }
}

pub(crate) struct Queue<'a> {
    passes: &'a [Pass],
    next: usize,
    /// The output below the current row of bins.
    rest: &'a mut [u8],
    /// What is left of each pixel row in the current row of bins.
    band: [&'a mut [u8]; BIN],
}

impl<'a> Queue<'a> {
    pub fn new(list: &'a DrawList, out: &'a mut [u8], first: usize) -> Queue<'a> {
        let (done, passes) = list
            .passes
            .split_at(list.passes.partition_point(|pass| pass.first_bin <= first).saturating_sub(1));
        let mut queue =
            Queue { passes, next: first, rest: out, band: std::array::from_fn(|_| Default::default()) };
        if let Some(pass) = passes.first() {
            // Go back to the start of the row of bins, and step along it.
            let across = pass.bins()[0];
            let (row, column) = ((first - pass.first_bin) / across, (first - pass.first_bin) % across);
            let skipped =
                done.iter().map(Pass::bytes).sum::<usize>() + (row * BIN).min(pass.height) * pass.row_bytes();
            queue.rest = &mut take(&mut queue.rest)[skipped..];
            queue.next -= column;
            queue.by_ref().take(column).for_each(drop);
        }
        queue
    }

    pub fn position(&self) -> usize {
        self.next
    }
}

impl<'a> Iterator for Queue<'a> {
    type Item = Bin<'a>;

    fn next(&mut self) -> Option<Bin<'a>> {
        let mut pass = self.passes.first()?;
        if self.next == pass.first_bin + pass.bin_count() {
            self.passes = &self.passes[1..];
            pass = self.passes.first()?;
        }
        let [left, top, right, bottom] = pass.bin_bounds(self.next - pass.first_bin);
        if left == 0 {
            for row in &mut self.band[..bottom - top] {
                *row = self.rest.split_off_mut(..pass.row_bytes())?;
            }
        }
        let bytes = (right - left) * pass.format.channels();
        let rows = std::array::from_fn(|row| self.band[row].split_off_mut(..bytes).unwrap_or_default());
        self.next += 1;
        Some(Bin { index: self.next - 1, pass, bounds: [left, top, right, bottom], rows })
    }
}
