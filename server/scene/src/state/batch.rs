//! A table of sprites, and the four ways to change its rows.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use glam::DVec2;
use multiplane_proto::columns::Attribute;
use multiplane_proto::{Blend, Error, ErrorCode, Sort};

use super::{ByWorld, Column};

/// Stands in the index for an id that is on several rows.
const AMBIGUOUS: u32 = u32::MAX;

/// The columns that one command gives, each with `count` values.
pub(crate) struct Rows {
    pub count: usize,
    pub columns: Vec<(Attribute, Column)>,
}

pub(crate) enum Edit {
    Set,
    /// As `Set`, but the batch keeps its number of rows. It names a column that has `count` values,
    /// if any does.
    Overwrite(Option<&'static str>),
    Append,
    Patch(Selection),
    Remove(Selection),
}

pub(crate) enum Selection {
    Rows(Vec<u32>),
    Ids(Vec<u32>),
}

#[derive(Clone)]
pub(crate) struct Batch {
    /// Orders the batches of a layer by when they were made.
    pub serial: u64,
    pub sheet: u32,
    pub layer: i32,
    /// The order that this batch asked of its layer, if it did.
    pub sort: Sort,
    pub blend: Blend,
    pub origin: DVec2,
    pub visible: bool,
    /// This counts the rows in `removed`.
    stored: usize,
    columns: [Column; Attribute::ALL.len()],
    /// Rows that are gone but not yet closed up, so that many removals in a frame cost one pass.
    removed: BTreeSet<u32>,
    /// From id to stored row. It is built when first needed, and dropped when rows move.
    index: Option<Arc<HashMap<u32, u32>>>,
    /// It is dropped when rows come, go or change worlds, and made again when the batch settles.
    by_world: Option<Arc<ByWorld>>,
}

impl Batch {
    pub fn new(serial: u64, sheet: u32) -> Batch {
        Batch {
            serial,
            sheet,
            layer: 0,
            sort: Sort::Unspecified,
            blend: Blend::Normal,
            origin: DVec2::ZERO,
            visible: true,
            stored: 0,
            columns: Attribute::ALL.map(|attribute| Column::uniform([attribute.layout().default; 2])),
            removed: BTreeSet::new(),
            index: None,
            by_world: None,
        }
    }

    pub fn rows(&self) -> usize {
        self.stored - self.removed.len()
    }

    #[inline]
    pub fn column(&self, attribute: Attribute) -> &Column {
        &self.columns[attribute as usize]
    }

    /// It is there between transactions.
    pub fn by_world(&self) -> Option<&ByWorld> {
        self.by_world.as_deref()
    }

    pub fn set(&mut self, rows: Rows) {
        self.close_up();
        // Sims tend to send the worlds with every frame, though they seldom change.
        let same_worlds = rows
            .get(Attribute::World)
            .is_none_or(|worlds| worlds.stores_the_same(self.column(Attribute::World)));
        if rows.count != self.stored || !same_worlds {
            self.by_world = None;
        }
        if rows.count != self.stored || rows.has(Attribute::Id) {
            self.index = None;
        }
        self.stored = rows.count;
        for (attribute, column) in rows.columns {
            self.columns[attribute as usize].replace(column);
        }
        self.columns.iter_mut().for_each(|column| column.truncate(rows.count));
    }

    pub fn append(&mut self, rows: &Rows) {
        let added = self.stored..self.stored + rows.count;
        (self.stored, self.by_world) = (added.end, None);
        self.write(added.clone(), rows);
        if let Some(index) = &mut self.index {
            let index = Arc::make_mut(index);
            added.for_each(|row| note(index, &self.columns[Attribute::Id as usize], row));
        }
    }

    pub fn patch(&mut self, select: Selection, rows: &Rows) -> Result<(), Error> {
        let selected = self.resolve(select)?;
        self.write(selected.iter().map(|&row| row as usize), rows);
        if rows.has(Attribute::Id) {
            self.index = None;
        }
        if rows.has(Attribute::World) {
            self.by_world = None;
        }
        Ok(())
    }

    /// Removes the rows of the worlds listed, which are sorted.
    pub fn clear_worlds(&mut self, worlds: &[u32]) {
        let world = &self.columns[Attribute::World as usize];
        let rows =
            (0..self.stored as u32).filter(|&row| worlds.binary_search(&world.get(row as usize)[0]).is_ok());
        self.removed.extend(rows);
        self.index = None;
    }

    pub fn remove(&mut self, select: Selection) -> Result<(), Error> {
        for row in self.resolve(select)? {
            self.removed.insert(row);
            let id = self.column(Attribute::Id).get(row as usize)[0];
            if let Some(index) = &mut self.index
                && Arc::make_mut(index).remove(&id) == Some(AMBIGUOUS)
            {
                self.index = None;
            }
        }
        Ok(())
    }

    /// Makes the columns readable by page. A transaction does this last.
    pub fn settle(&mut self) {
        self.close_up();
        self.columns.iter_mut().for_each(|column| column.settle(self.stored));
        let world = &self.columns[Attribute::World as usize];
        self.by_world.get_or_insert_with(|| Arc::new(ByWorld::new(world, self.stored)));
    }

    fn write(&mut self, targets: impl Iterator<Item = usize> + Clone, rows: &Rows) {
        for (attribute, values) in &rows.columns {
            let column = &mut self.columns[*attribute as usize];
            targets.clone().enumerate().for_each(|(at, row)| column.set(row, values.get(at)));
        }
    }

    fn close_up(&mut self) {
        if !self.removed.is_empty() {
            let gone: Vec<u32> = std::mem::take(&mut self.removed).into_iter().collect();
            self.columns.iter_mut().for_each(|column| column.remove(&gone, self.stored));
            self.stored -= gone.len();
            (self.index, self.by_world) = (None, None);
        }
    }

    /// The stored row of each row selected.
    fn resolve(&mut self, select: Selection) -> Result<Vec<u32>, Error> {
        match select {
            Selection::Rows(rows) => {
                let count = self.rows();
                if let Some(at) = rows.iter().position(|&row| row as usize >= count) {
                    let rule = format!("row {} is past the batch's {count} rows", rows[at]);
                    return Err(Error::new(ErrorCode::OutOfRange, "select.rows", rule).at_row(at));
                }
                // The k-th removed row has `row - k` live rows before it.
                let live_before: Vec<u32> = self.removed.iter().zip(0..).map(|(row, k)| row - k).collect();
                Ok(rows
                    .iter()
                    .map(|&row| row + live_before.partition_point(|&live| live <= row) as u32)
                    .collect())
            }
            Selection::Ids(ids) => {
                let index = self.index.get_or_insert_with(|| {
                    let mut index = HashMap::with_capacity_and_hasher(self.stored, Default::default());
                    let live = (0..self.stored).filter(|&row| !self.removed.contains(&(row as u32)));
                    live.for_each(|row| note(&mut index, &self.columns[Attribute::Id as usize], row));
                    Arc::new(index)
                });
                let row = |(at, &id): (usize, &u32)| match index.get(&id) {
                    None => Err(Error::unknown("select.ids", "row", id).at_row(at)),
                    Some(&AMBIGUOUS) => {
                        let rule = format!("id {id} is on more than one row");
                        Err(Error::new(ErrorCode::Conflict, "select.ids", rule).at_row(at))
                    }
                    Some(&row) => Ok(row),
                };
                ids.iter().enumerate().map(row).collect()
            }
        }
    }
}

fn note(index: &mut HashMap<u32, u32>, ids: &Column, row: usize) {
    index.entry(ids.get(row)[0]).and_modify(|found| *found = AMBIGUOUS).or_insert(row as u32);
}

impl Rows {
    pub fn get(&self, attribute: Attribute) -> Option<&Column> {
        self.columns.iter().find(|(given, _)| *given == attribute).map(|(_, column)| column)
    }

    fn has(&self, attribute: Attribute) -> bool {
        self.get(attribute).is_some()
    }
}
