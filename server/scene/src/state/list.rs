//! The values of text, points and heat maps. A batch keeps them in a table, and has a column of places in that.

use std::any::Any;
use std::sync::{Arc, LazyLock, Mutex};

use super::{Batch, Column, LIST};

/// What a list counts for against the limit, besides its items.
const OVERHEAD: u64 = 64;

/// One row's items. It never changes, and a row that is sent the same ones again keeps it.
#[derive(Default)]
pub(crate) struct List {
    words: Box<[u32]>,
    bytes: usize,
    made: Mutex<Option<Arc<dyn Any + Send + Sync>>>,
}

/// The lists that one command gives.
pub(crate) enum Lists {
    Each(Vec<Arc<List>>),
    All(Arc<List>),
}

impl Lists {
    pub fn weight(&self) -> u64 {
        match self {
            Lists::Each(lists) => lists.iter().map(|list| list.weight()).sum(),
            Lists::All(list) => list.weight(),
        }
    }
}

impl List {
    pub fn new(bytes: &[u8]) -> Arc<List> {
        static EMPTY: LazyLock<Arc<List>> = LazyLock::new(Arc::default);
        if bytes.is_empty() {
            return Arc::clone(&EMPTY);
        }
        let (whole, rest) = bytes.as_chunks();
        let last = (!rest.is_empty()).then(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        let words = whole.iter().copied().chain(last).map(u32::from_le_bytes).collect();
        Arc::new(List { words, bytes: bytes.len(), made: Mutex::default() })
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&bytemuck::cast_slice(&self.words)[..self.bytes]).unwrap_or_default()
    }

    pub fn points(&self) -> &[[f32; 2]] {
        self.values().as_chunks().0
    }

    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.words)
    }

    /// What was last made from it, such as its triangles, if that `suits`. Rows may share a list, and other
    /// threads that want it wait for `make`, which must not use the thread pool.
    pub fn made<T: Any + Send + Sync>(
        &self,
        suits: impl FnOnce(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> Arc<T> {
        if self.bytes == 0 {
            return Arc::new(make());
        }
        let mut made = self.made.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let kept = made.clone().and_then(|made| made.downcast().ok()).filter(|made| suits(made));
        kept.unwrap_or_else(|| {
            let new = Arc::new(make());
            *made = Some(new.clone());
            new
        })
    }

    /// What it counts for against the limit on a session's lists.
    fn weight(&self) -> u64 {
        self.bytes as u64 + OVERHEAD
    }

    fn is_like(&self, other: &List) -> bool {
        self.bytes == other.bytes && self.words == other.words
    }
}

impl Batch {
    /// Adds lists to the table, and returns the column that names them. `in_place` says that they are for
    /// the rows from the first on, which often have them already.
    pub(super) fn take_lists(&mut self, lists: Lists, in_place: bool) -> Column {
        let (old, table) = (&self.columns[LIST], &mut self.lists);
        let mut place = |row: usize, list: Arc<List>| match old.get(row) {
            kept if in_place && table[kept[0] as usize].is_like(&list) => kept,
            _ => {
                Arc::make_mut(table).push(list);
                [table.len() as u32 - 1; 2]
            }
        };
        match lists {
            Lists::All(list) => Column::uniform(place(0, list)),
            Lists::Each(lists) => {
                Column::of_words(lists.into_iter().enumerate().map(|(row, list)| place(row, list)[0]))
            }
        }
    }

    /// Drops the lists that no row has, and counts the bytes of the rest.
    pub(super) fn tidy_lists(&mut self) {
        let mut places = vec![u32::MAX; self.lists.len()];
        for row in (0..self.rows()).chain([usize::MAX]) {
            places[self.columns[LIST].get(row)[0] as usize] = 0;
        }
        if places.contains(&u32::MAX) {
            let mut kept = Vec::new();
            for (place, list) in places.iter_mut().zip(&*self.lists).filter(|(place, _)| **place == 0) {
                *place = kept.len() as u32;
                kept.push(Arc::clone(list));
            }
            self.lists = Arc::new(kept);
            self.columns[LIST].change(|[old, _]| [places[old as usize]; 2]);
        }
        self.list_bytes = self.lists.iter().map(|list| list.weight()).sum();
    }
}
