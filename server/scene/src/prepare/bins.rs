//! Sorting one run's quads into bins, by counting.

use std::ops::Range;

use super::grow;
use super::keys::Keys;
use super::pane::Pane;
use crate::draw::{BIN, Entry, Quad};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct Item(u64);

impl Item {
    /// As if it were in the list's first run.
    #[inline(always)]
    fn new(keys: &Keys, quad: usize) -> Item {
        Item(u64::from(keys.rounded.get(quad).copied().unwrap_or(0)) << 32 | quad as u64)
    }

    #[inline(always)]
    pub fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn entry(self) -> Entry {
        Entry(self.0 as u32)
    }
}

#[derive(Default)]
pub(super) struct Bins {
    pub quads: usize,
    /// As [`Keys::only_tie`].
    pub tie: Option<u64>,
    /// Each bin that each quad touches, as `bin << 16 | quad`.
    overlaps: Vec<u32>,
    /// Bin b is `items[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    items: Vec<Item>,
}

impl Bins {
    /// The number of bins that each quad touches, summed.
    pub fn count(quads: &[Quad], grid: Pane) -> usize {
        if grid.bin_count() == 1 {
            return quads.len();
        }
        quads
            .iter()
            .map(|quad| span(quad, grid))
            .map(|[_, _, across, down]| (across + 1) * (down + 1))
            .sum::<u32>() as usize
    }

    pub fn fill(&mut self, quads: &[Quad], keys: &Keys, grid: Pane, count: usize) {
        let item = |quad: usize| Item::new(keys, quad);
        (self.quads, self.tie) = (quads.len(), keys.only_tie());
        self.starts.clear();
        grow(&mut self.items, count);
        if grid.bin_count() == 1 {
            self.starts.extend([0, count as u32]);
            return self.items.iter_mut().enumerate().for_each(|(quad, out)| *out = item(quad));
        }

        let stride = grid.bins()[0];
        grow(&mut self.overlaps, count + 3);
        let mut length = 0;
        for (quad, at) in quads.iter().zip(0..) {
            let [left, top, across, down] = span(quad, grid);
            let first = (top * stride + left) << 16 | at;
            if across | down <= 1 {
                // Whether a small quad crosses into the next bin cannot be predicted, so all that it
                // might touch are written, and those that it does are kept.
                let (right, below) = (1 << 16, stride << 16);
                let second = if across == 1 { right } else { below };
                self.overlaps[length..length + 4].copy_from_slice(&[
                    first,
                    first + second,
                    first + below,
                    first + below + right,
                ]);
                length += 1 << (across + down);
            } else {
                for bin in (0..=down).flat_map(|row| (0..=across).map(move |column| row * stride + column)) {
                    self.overlaps[length] = first + (bin << 16);
                    length += 1;
                }
            }
        }

        // Each bin's count, and then its start, sits one place late. Filling moves it to its end,
        // which is the next bin's start.
        self.starts.resize(grid.bin_count() + 1, 0);
        let (next, items, overlaps) = (&mut self.starts[1..], &mut self.items[..], &self.overlaps[..count]);
        overlaps.iter().for_each(|overlap| next[(overlap >> 16) as usize] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for overlap in overlaps {
            let next = &mut next[(overlap >> 16) as usize];
            items[*next as usize] = item((overlap & 0xffff) as usize);
            *next += 1;
        }
    }

    /// Where each bin's items start, and where the last one's end.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// Writes the items of a bin, or of all quads, for the place that the run has in its list. Returns how many.
    #[inline(always)]
    pub fn write(&self, bin: Option<usize>, keys: &Keys, run: usize, out: &mut [Item]) -> usize {
        let first = u64::from(Entry::new(run, 0).0);
        let Some(bin) = bin else {
            out[..self.quads]
                .iter_mut()
                .enumerate()
                .for_each(|(quad, out)| out.0 = Item::new(keys, quad).0 + first);
            return self.quads;
        };
        let items = self.items(bin..bin + 1);
        out[..items.len()].iter_mut().zip(items).for_each(|(out, item)| out.0 = item.0 + first);
        items.len()
    }

    /// In declaration order.
    #[inline]
    pub fn items(&self, bins: Range<usize>) -> &[Item] {
        &self.items[self.starts[bins.start] as usize..self.starts[bins.end] as usize]
    }
}

/// The column and row of a quad's first bin, and how many more it touches across and down.
#[inline(always)]
fn span(quad: &Quad, grid: Pane) -> [u32; 4] {
    let bin = |side: usize, less: u32| {
        (u32::from(quad.bounds[side]) - grid.low[side % 2] as u32 - less) / BIN as u32
    };
    [bin(0, 0), bin(1, 0), bin(2, 1) - bin(0, 0), bin(3, 1) - bin(1, 0)]
}
