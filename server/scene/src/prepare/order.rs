//! Putting each bin's quads in order: by layer, then by key, then as declared.

use std::ops::Range;

use super::bins::{Bins, Item};
use super::grow;
use super::keys::Order;
use super::plan::Plan;
use crate::draw::{DrawList, Entry, Pass, pass_of};

/// Fewer entries than this are not worth sharing with another thread.
const TASK_ENTRIES: usize = 8192;
/// Fewer items than this are sorted by comparison, since a radix pass has a fixed cost.
const RADIX_ITEMS: usize = 48;

#[derive(Default)]
pub(super) struct Sorter {
    /// Two items for each entry. A task uses only the start of its share, so little is touched.
    scratch: Vec<Item>,
}

struct Source<'a> {
    plan: &'a Plan,
    passes: &'a [Pass],
    runs: &'a [Bins],
    starts: &'a [u32],
}

impl Sorter {
    /// Fills the list's bins from those of its runs.
    pub fn gather(&mut self, plan: &Plan, runs: &[Bins], list: &mut DrawList) {
        list.bin_starts.clear();
        list.bin_starts.push(0);
        let mut total = 0;
        for (pass, planned) in list.passes.iter().zip(&plan.passes) {
            for bin in 0..pass.bin_count() {
                total +=
                    runs[planned.runs.clone()].iter().map(|run| run.items(bin..bin + 1).len()).sum::<usize>();
                list.bin_starts.push(total as u32);
            }
        }
        grow(&mut list.entries, total);
        grow(&mut self.scratch, 2 * total);
        let source = Source { plan, passes: &list.passes, runs, starts: &list.bin_starts };
        source.fill(0..list.bin_starts.len() - 1, &mut list.entries, &mut self.scratch);
    }
}

impl Source<'_> {
    fn fill(&self, bins: Range<usize>, mut entries: &mut [Entry], scratch: &mut [Item]) {
        if entries.len() > TASK_ENTRIES && bins.len() > 1 {
            let middle = bins.start.midpoint(bins.end);
            let length = (self.starts[middle] - self.starts[bins.start]) as usize;
            let (entries, scratch) = (entries.split_at_mut(length), scratch.split_at_mut(2 * length));
            rayon::join(
                || self.fill(bins.start..middle, entries.0, scratch.0),
                || self.fill(middle..bins.end, entries.1, scratch.1),
            );
            return;
        }
        if entries.is_empty() {
            return;
        }
        self.warm(bins.clone());
        for bin in bins.filter(|&bin| self.starts[bin] < self.starts[bin + 1]) {
            let pass = pass_of(self.passes, bin);
            let bin = bin - self.passes[pass].first_bin;
            let planned = self.plan.passes[pass].runs.clone();
            let mut runs = &self.runs[planned.clone()];
            for layer in self.plan.runs[planned].chunk_by(|a, b| a.layer == b.layer) {
                let runs = runs.split_off(..layer.len()).unwrap_or_default();
                let mut count = 0;
                let ends = [false, true].map(|lone| {
                    for (run, _) in runs.iter().zip(layer).filter(|(_, planned)| planned.lone == lone) {
                        let items = run.items(bin..bin + 1);
                        scratch[count..count + items.len()].copy_from_slice(items);
                        count += items.len();
                    }
                    count
                });
                let (items, spare) = scratch[..2 * count].split_at_mut(count);
                let ((items, tiles), (spare, spare_tiles)) =
                    (items.split_at_mut(ends[0]), spare.split_at_mut(ends[0]));
                let items = if layer[0].order == Order::Declared { items } else { sort(items, spare) };
                if let Order::Depth { .. } = layer[0].order {
                    self.break_ties(items);
                }
                let tiles = if tiles.is_sorted() { tiles } else { sort(tiles, spare_tiles) };
                merge(tiles, items, entries.split_off_mut(..count).unwrap_or_default());
            }
        }
    }

    /// Reads through the items of some bins once, run by run. Gathering them a bin at a time would
    /// wait on another core's cache for each short piece.
    fn warm(&self, bins: Range<usize>) {
        let pass = pass_of(self.passes, bins.start);
        let (first, count) = (self.passes[pass].first_bin, self.passes[pass].bin_count());
        for run in &self.runs[self.plan.passes[pass].runs.clone()] {
            let items = run.items(bins.start - first..count.min(bins.end - first));
            std::hint::black_box(items.iter().step_by(8).fold(0, |all, item| all | item.key()));
        }
    }

    /// Rounding keeps the order of keys but can make them equal, so only ties need a closer look.
    fn break_ties(&self, items: &mut [Item]) {
        let exact = |item: &Item| self.runs[item.entry().run()].keys.ties[item.entry().quad()];
        let mut rest = items;
        while let Some(start) = rest.array_windows().position(|[a, b]| a.key() == b.key()) {
            let length = rest[start..].iter().take_while(|item| item.key() == rest[start].key()).count();
            let tied;
            (tied, rest) = rest[start..].split_at_mut(length);
            tied.sort_unstable_by_key(|item| (exact(item), *item));
        }
    }
}

/// Both are sorted. A tile goes before anything else of its key.
fn merge(mut tiles: &[Item], mut others: &[Item], out: &mut [Entry]) {
    let mut out = out.iter_mut();
    let mut copy_while = |items: &mut &[Item], below: u64| {
        while let Some(item) = items.first().filter(|item| u64::from(item.key()) < below) {
            out.next().into_iter().for_each(|entry| *entry = item.entry());
            *items = &items[1..];
        }
    };
    while let Some(tile) = tiles.first() {
        copy_while(&mut others, tile.key().into());
        copy_while(&mut tiles, others.first().map_or(u64::MAX, |other| u64::from(other.key()) + 1));
    }
    out.zip(others).for_each(|(entry, item)| *entry = item.entry());
}

/// A stable sort by key. It makes one pass for each byte of the bits in which the keys differ, and
/// the keys of one bin are usually close. Returns whichever slice holds the result.
fn sort<'a>(mut items: &'a mut [Item], mut spare: &'a mut [Item]) -> &'a mut [Item] {
    if items.len() < RADIX_ITEMS {
        items.sort_unstable();
        return items;
    }
    let (least, most, any) = items
        .iter()
        .map(|item| item.key())
        .fold((u32::MAX, 0, 0), |(least, most, any), key| (least.min(key), most.max(key), any | key));
    let lowest = any.trailing_zeros();
    let digits = |item: &Item| ((item.key() - least) >> (lowest % 32)).to_le_bytes();
    let passes = (32 - (most - least).leading_zeros()).saturating_sub(lowest).div_ceil(8) as usize;
    let mut next = [[0u32; 256]; 4];
    for item in &*items {
        next.iter_mut()
            .zip(digits(item))
            .take(passes)
            .for_each(|(next, digit)| next[usize::from(digit)] += 1);
    }
    for (next, shift) in next.iter_mut().zip((lowest..32).step_by(8)).take(passes) {
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for item in &*items {
            let next = &mut next[usize::from(((item.key() - least) >> shift) as u8)];
            spare[*next as usize] = *item;
            *next += 1;
        }
        std::mem::swap(&mut items, &mut spare);
    }
    items
}
