//! The rows that a batch has lost lately, so that what is kept for each row can be shifted as the rows were.
//!
//! It is only a hint. It forgets, and a transaction that is taken back may have been seen, so a reader must still compare.

use std::collections::VecDeque;
use std::sync::Arc;

/// The oldest are forgotten when there are more removals than this, or more rows in them.
const MOST_REMOVALS: usize = 256;
const MOST_ROWS: usize = 1 << 16;

#[derive(Clone, Default)]
pub(crate) struct Removals {
    count: u64,
    /// Each is sorted, and numbers the rows as they were just before it.
    recent: VecDeque<Arc<[u32]>>,
    rows: usize,
}

impl Removals {
    /// How many there have ever been.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn note(&mut self, gone: &[u32]) {
        self.recent.push_back(gone.into());
        (self.count, self.rows) = (self.count + 1, self.rows + gone.len());
        while self.recent.len() > MOST_REMOVALS || self.rows > MOST_ROWS {
            self.rows -= self.recent.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    /// Lists the rows that have gone since there had been `count` removals, as they were numbered then, if it knows them all.
    pub fn since(&self, count: u64, gone: &mut Vec<u32>) {
        gone.clear();
        let forgotten = self.count - self.recent.len() as u64;
        let first = count.checked_sub(forgotten).map_or(usize::MAX, |first| first as usize);
        self.recent.iter().skip(first).for_each(|later| add_removed(gone, later));
    }
}

/// Adds to a sorted list of rows that have gone some that went later, and are numbered without the first.
pub(crate) fn add_removed(gone: &mut Vec<u32>, later: &[u32]) {
    let (earlier, mut before) = (gone.len(), 0);
    for &row in later {
        while before < earlier && gone[before] <= row + before as u32 {
            before += 1;
        }
        gone.push(row + before as u32);
    }
    // The stable sort merges two sorted runs in one pass.
    gone.sort();
}
