//! Which of a batch's rows are in which world.

use std::ops::Range;

use super::Column;

/// A batch's rows, world by world, each world's in their own order.
pub(crate) struct ByWorld {
    /// The row at each place. It is empty if the rows are in that order already.
    pub rows: Vec<u32>,
    /// Each world that has rows, and their places.
    pub groups: Vec<(u32, Range<usize>)>,
}

impl ByWorld {
    /// How many of the batch's rows it knows of.
    pub fn count(&self) -> usize {
        self.groups.last().map_or(0, |(_, places)| places.end)
    }

    pub fn rows_of(&self, world: u32) -> impl ExactSizeIterator<Item = u32> + Clone {
        let group = self.groups.binary_search_by_key(&world, |(world, _)| *world);
        let places = group.map_or(0..0, |at| self.groups[at].1.clone());
        places.map(|place| self.rows.get(place).copied().unwrap_or(place as u32))
    }

    pub fn new(world: &Column, count: usize) -> ByWorld {
        if let Some([world, _]) = world.only_value() {
            return ByWorld {
                rows: Vec::new(),
                groups: (count > 0).then_some((world, 0..count)).into_iter().collect(),
            };
        }
        let mut keyed: Vec<_> =
            (0..count).map(|row| u64::from(world.get(row)[0]) << 32 | row as u64).collect();
        let mut rows = Vec::new();
        if !keyed.is_sorted() {
            keyed.sort_unstable();
            rows.extend(keyed.iter().map(|&keyed| keyed as u32));
        }
        let mut end = 0;
        let groups = keyed.chunk_by(|a, b| a >> 32 == b >> 32).map(|group| {
            end += group.len();
            ((group[0] >> 32) as u32, end - group.len()..end)
        });
        ByWorld { rows, groups: groups.collect() }
    }
}
