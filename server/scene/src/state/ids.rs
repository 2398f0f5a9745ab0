//! Finding a batch's rows by id.

use std::sync::Arc;

use foldhash::HashMap;

use super::Column;

/// About how many scans of the column cost as much as indexing it.
const SCANS: usize = 64;
/// Stands in the index for an id that is on several rows.
const SEVERAL: u32 = u32::MAX;

pub(super) enum Found {
    Nowhere,
    At(u32),
    Several,
}

/// It scans for the first few ids, and builds an index only when more are asked for. A sim in which
/// something dies on every tick moves its rows too often for an index to pay.
#[derive(Clone, Default)]
pub(super) struct Ids {
    scans: usize,
    index: Option<Arc<HashMap<u32, u32>>>,
}

/// The id column of a batch, and its rows that are gone, sorted.
pub(super) struct Live<'a> {
    pub ids: &'a Column,
    pub stored: usize,
    pub removed: &'a [u32],
}

impl Ids {
    /// Gets ready for `count` calls of `find`. Returns the number of rows that they will look at.
    pub fn expect(&mut self, count: usize, live: &Live) -> usize {
        self.scans += count;
        if self.index.is_some() {
            return count;
        }
        if self.scans <= SCANS {
            return count * live.stored / SCANS;
        }
        let mut index = HashMap::with_capacity_and_hasher(live.stored, Default::default());
        let mut removed = live.removed.iter().peekable();
        for row in (0..live.stored as u32).filter(|row| removed.next_if_eq(&row).is_none()) {
            note(&mut index, live.ids.get(row as usize)[0], row);
        }
        self.index = Some(Arc::new(index));
        live.stored
    }

    pub fn find(&self, id: u32, live: &Live) -> Found {
        let found = match &self.index {
            Some(index) => index.get(&id).copied(),
            None => {
                let rows = live
                    .ids
                    .rows_with(live.stored, id)
                    .filter(|row| live.removed.binary_search(row).is_err());
                rows.take(2).reduce(|_, _| SEVERAL)
            }
        };
        found.map_or(Found::Nowhere, |row| if row == SEVERAL { Found::Several } else { Found::At(row) })
    }

    pub fn add(&mut self, id: u32, row: u32) {
        if let Some(index) = &mut self.index {
            note(Arc::make_mut(index), id, row);
        }
    }

    pub fn remove(&mut self, id: u32) {
        // The index does not know how many rows share an id.
        if self.index.as_mut().is_some_and(|index| Arc::make_mut(index).remove(&id) == Some(SEVERAL)) {
            *self = Ids::default();
        }
    }
}

fn note(index: &mut HashMap<u32, u32>, id: u32, row: u32) {
    index.entry(id).and_modify(|found| *found = SEVERAL).or_insert(row);
}
