//! Sorting one run's quads into bins, by counting.

use super::grow;
use super::plan::{Order, PlannedRun};
use crate::draw::{BIN, Entry, Quad};

/// The sort key of each quad of a run, as integers in the order of their floats.
#[derive(Default)]
pub(super) struct Keys {
    rounded: Vec<u32>,
    /// Filled only where f32 may not hold the keys exactly.
    pub exact: Vec<f64>,
}

impl Keys {
    pub fn clear(&mut self, planned: &PlannedRun) {
        self.rounded.clear();
        self.exact.clear();
        self.rounded.reserve(planned.rows);
        self.exact.reserve(if matches!(planned.order, Order::YFrom(_)) { planned.rows } else { 0 });
    }

    /// Negating, rather than inverting, makes -0 equal 0 and keeps a key's trailing zeros, which
    /// the radix sort skips.
    #[inline(always)]
    pub fn push(&mut self, key: f32) {
        let magnitude = key.abs().to_bits();
        self.rounded.push(if key < 0.0 { (1 << 31) - magnitude } else { (1 << 31) + magnitude });
    }

    #[inline(always)]
    pub fn push_exact(&mut self, key: f64) {
        self.push(key as f32);
        self.exact.push(key + 0.0);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct Item(u64);

impl Item {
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
    pub keys: Keys,
    across: usize,
    /// Once filled, bin b is `items[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    items: Vec<Item>,
}

impl Bins {
    /// Returns the number of items that `fill` will make.
    pub fn count(&mut self, quads: &[Quad], [across, down]: [usize; 2]) -> u64 {
        self.across = across;
        self.starts.clear();
        self.starts.resize(across * down + 1, 0);
        // Each bin's count, and then its start, sits one place late. Filling moves it to its end,
        // which is the next bin's start.
        let counts = &mut self.starts[1..];
        for quad in quads {
            touch(quad, across, |bin| counts[bin] += 1);
        }
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start)).into()
    }

    pub fn fill(&mut self, run: usize, quads: &[Quad], count: usize) {
        grow(&mut self.items, count);
        let (next, items) = (&mut self.starts[1..], &mut self.items[..]);
        for (at, quad) in quads.iter().enumerate() {
            let key = self.keys.rounded.get(at).copied().unwrap_or(0);
            let item = Item(u64::from(key) << 32 | u64::from(Entry::new(run, at).0));
            touch(quad, self.across, |bin| {
                items[next[bin] as usize] = item;
                next[bin] += 1;
            });
        }
    }

    /// In declaration order.
    #[inline]
    pub fn items(&self, bin: usize) -> &[Item] {
        &self.items[self.starts[bin] as usize..self.starts[bin + 1] as usize]
    }
}

#[inline(always)]
fn touch(quad: &Quad, across: usize, mut visit: impl FnMut(usize)) {
    let [left, top, right, bottom] = quad.bounds.map(usize::from);
    let [left, top, right, bottom] = [left, top, right - 1, bottom - 1].map(|side| side / BIN);
    if (left == right) & (top == bottom) {
        return visit(top * across + left);
    }
    for row in top..bottom + 1 {
        (left..right + 1).for_each(|column| visit(row * across + column));
    }
}
