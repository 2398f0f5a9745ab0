//! Putting each bin's quads in order: by layer, then by key, then as in the tree, then as declared.

use std::ops::Range;

use super::bins::Item;
use super::grow;
use super::keys::Order;
use super::pane::Pane;
use super::plan::Plan;
use super::sink::{Filled, Keyed};
use super::sort::{merge, merge_sorted, sort};
use crate::draw::{DrawList, Entry};

/// Fewer entries than this are not worth sharing with another thread.
const TASK_ENTRIES: usize = 8192;

#[derive(Default)]
pub(super) struct Sorter {
    /// For each of the list's runs: the planned run that it is of, and which of that one's it is.
    origins: Vec<(u32, u32)>,
    /// For each target and one more: its first run and its first bin.
    firsts: Vec<(usize, usize)>,
    /// For each bin of each target, and one more: its first entry.
    starts: Vec<u32>,
    /// Two items for each entry. A task uses only the start of its share, so little is touched.
    scratch: Vec<Item>,
}

struct Source<'a> {
    sorter: &'a Sorter,
    plan: &'a Plan,
    filled: &'a [Filled],
}

impl Sorter {
    /// Trades the list's runs for those that have been filled. Doing so again gives them back.
    pub fn trade(&self, filled: &mut [Filled], list: &mut DrawList) {
        list.runs.resize_with(list.runs.len().max(self.origins.len()), Default::default);
        for (run, &(planned, at)) in list.runs.iter_mut().zip(&self.origins) {
            std::mem::swap(run, &mut filled[planned as usize].runs_mut()[at as usize].run);
        }
        list.run_count = self.origins.len();
    }

    pub fn forget(&mut self) {
        self.origins.clear();
    }

    /// Fills the list's runs and entries. `grids` has what is cut into bins, for each target.
    pub fn gather(&mut self, plan: &Plan, grids: &[Pane], filled: &mut [Filled], list: &mut DrawList) {
        self.firsts.clear();
        self.starts.clear();
        let mut total = 0;
        for (target, grid) in plan.targets.iter().zip(grids) {
            self.firsts.push((self.origins.len(), self.starts.len()));
            let (first, count) = (self.starts.len(), grid.bin_count());
            self.starts.resize(first + count, total);
            for planned in target.runs.clone() {
                for (Keyed { bins, .. }, at) in filled[planned].runs().iter().zip(0..) {
                    self.origins.push((planned as u32, at));
                    self.starts[first..].iter_mut().zip(bins.starts()).for_each(|(start, own)| *start += own);
                    total += bins.starts()[count];
                }
            }
        }
        self.firsts.push((self.origins.len(), self.starts.len()));
        self.starts.push(total);
        self.trade(filled, list);
        list.bin_starts.clear();
        list.bin_starts.extend(&self.starts[..=self.firsts[list.passes.len()].1]);

        let mut scratch = std::mem::take(&mut self.scratch);
        grow(&mut list.entries, total as usize);
        grow(&mut scratch, 2 * total as usize);
        Source { sorter: self, plan, filled }.fill(0..self.starts.len() - 1, &mut list.entries, &mut scratch);
        self.scratch = scratch;
    }

    /// Where one of a target's bins is among the list's entries.
    pub fn bin(&self, target: usize, bin: usize) -> Range<u32> {
        let bin = self.firsts[target].1 + bin;
        self.starts[bin]..self.starts[bin + 1]
    }

    /// All of a target's quads, back to front.
    pub fn whole(&self, plan: &Plan, filled: &[Filled], target: usize) -> Vec<Entry> {
        let source = Source { sorter: self, plan, filled };
        let count = self.runs_of(target).map(|run| source.keyed(run).bins.quads).sum();
        let mut entries = vec![Entry::default(); count];
        source.order(target, None, &mut entries, &mut vec![Item::default(); 2 * count]);
        entries
    }

    fn runs_of(&self, target: usize) -> Range<usize> {
        self.firsts[target].0..self.firsts[target + 1].0
    }

    fn target_of(&self, bin: usize) -> usize {
        self.firsts.partition_point(|&(_, first)| first <= bin) - 1
    }
}

impl Source<'_> {
    #[inline(always)]
    fn keyed(&self, run: usize) -> &Keyed {
        let (planned, at) = self.sorter.origins[run];
        &self.filled[planned as usize].runs()[at as usize]
    }

    fn fill(&self, bins: Range<usize>, mut entries: &mut [Entry], scratch: &mut [Item]) {
        let Sorter { starts, firsts, .. } = self.sorter;
        if entries.len() > TASK_ENTRIES && bins.len() > 1 {
            let middle = bins.start.midpoint(bins.end);
            let length = (starts[middle] - starts[bins.start]) as usize;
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
        for bin in bins.filter(|&bin| starts[bin] < starts[bin + 1]) {
            let (target, count) = (self.sorter.target_of(bin), (starts[bin + 1] - starts[bin]) as usize);
            self.order(
                target,
                Some(bin - firsts[target].1),
                entries.split_off_mut(..count).unwrap_or_default(),
                scratch,
            );
        }
    }

    /// Orders one of a target's bins, or all of its quads.
    #[inline(always)]
    fn order(&self, target: usize, bin: Option<usize>, mut entries: &mut [Entry], scratch: &mut [Item]) {
        let runs = self.sorter.runs_of(target);
        let planned = |&(planned, _): &(u32, u32)| &self.plan.runs[planned as usize];
        let mut first = runs.start;
        for stack in self.sorter.origins[runs].chunk_by(|a, b| planned(a).stack == planned(b).stack) {
            let (sorting, mut count) = (planned(&stack[0]).sorting, 0);
            if let (Order::Declared, Some(bin)) = (sorting.order, bin) {
                for run in first..first + stack.len() {
                    let (items, start) = (self.keyed(run).bins.items(bin..bin + 1), Entry::new(run, 0).0);
                    let out = entries.split_off_mut(..items.len()).unwrap_or_default();
                    out.iter_mut().zip(items).for_each(|(out, item)| *out = Entry(start + item.entry().0));
                }
                first += stack.len();
                continue;
            }
            let (mut tie, mut ties_differ) = (None, false);
            let ends = [false, true].map(|lone| {
                for (run, _) in (first..).zip(stack).filter(|(_, origin)| planned(origin).lone == lone) {
                    let Keyed { bins, keys, .. } = self.keyed(run);
                    let added = bins.write(bin, keys, run, &mut scratch[count..]);
                    if added > 0 && !lone {
                        ties_differ |= bins.tie.is_none_or(|own| *tie.get_or_insert(own) != own);
                    }
                    count += added;
                }
                count
            });
            first += stack.len();
            let (items, spare) = scratch[..2 * count].split_at_mut(count);
            let ((items, tiles), (spare, spare_tiles)) =
                (items.split_at_mut(ends[0]), spare.split_at_mut(ends[0]));
            let items = match sorting.order {
                Order::Declared => items,
                _ if sorting.merged => merge_sorted(items, spare),
                _ => sort(items, spare),
            };
            if ties_differ {
                self.break_ties(items);
            }
            let tiles = if tiles.is_sorted() { tiles } else { sort(tiles, spare_tiles) };
            merge(tiles, items, entries.split_off_mut(..count).unwrap_or_default());
        }
    }

    /// Reads through the items of some bins once, run by run. Gathering them a bin at a time would
    /// wait on another core's cache for each short piece.
    fn warm(&self, bins: Range<usize>) {
        let target = self.sorter.target_of(bins.start);
        let (first, end) = (self.sorter.firsts[target].1, self.sorter.firsts[target + 1].1);
        for run in self.sorter.runs_of(target) {
            let items = self.keyed(run).bins.items(bins.start - first..end.min(bins.end) - first);
            std::hint::black_box(items.iter().step_by(8).fold(0, |all, item| all | item.key()));
        }
    }

    /// Rounding keeps the order of keys but can make them equal, so only ties need a closer look.
    fn break_ties(&self, items: &mut [Item]) {
        let exact = |item: &Item| self.keyed(item.entry().run()).keys.get(item.entry().quad());
        let mut rest = items;
        while let Some(start) = rest.array_windows().position(|[a, b]| a.key() == b.key()) {
            let length = rest[start..].iter().take_while(|item| item.key() == rest[start].key()).count();
            let tied;
            (tied, rest) = rest[start..].split_at_mut(length);
            if !tied.is_sorted_by_key(exact) {
                tied.sort_unstable_by_key(|item| (exact(item), *item));
            }
        }
    }
}
