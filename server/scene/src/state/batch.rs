//! A table of sprites, nodes, figures, meshes or lights, and the four ways to change its rows.

use std::sync::Arc;

use glam::DVec3;
use multiplane_proto::columns::{Attribute, ListAttribute};
use multiplane_proto::{BatchKind, Error, ErrorCode, Sort};

use super::ids::{Found, Ids, Live};
use super::removals::Removals;
use super::stage::new_version;
use super::{ByWorld, COLUMNS, Column, LIST, List, Lists, Placement, Style, WIDE, rest_of};
use crate::draw::RUN;

/// Removed rows are closed up when more wait than this, since each removal shifts the list of them.
const MOST_REMOVED: usize = 8192;

/// The columns that one command gives, each with `count` values.
pub(crate) struct Rows {
    pub count: usize,
    pub columns: Vec<(Attribute, Column)>,
    /// The third and fourth elements of those that have any, and the width that `scale` came with, or 0.
    pub rests: Vec<(Attribute, Column)>,
    pub scale_width: usize,
    pub lists: Vec<(ListAttribute, Lists)>,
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
    pub kind: BatchKind,
    pub place: Placement,
    pub style: Option<Arc<Style>>,
    /// What the column [`LIST`] chooses from.
    pub lists: Arc<Vec<Arc<List>>>,
    pub(super) list_bytes: u64,
    /// Whether some of them may be out of use.
    untidy: bool,
    /// The order that this batch asked of its layer, if it did.
    pub sort: Sort,
    pub all_worlds: bool,
    pub mesh: Option<u32>,
    pub material: Option<u32>,
    pub shadows: bool,
    /// It is drawn in 2D, where an eye sees its `position`.
    pub pinned: bool,
    /// Its `origin_3d` as each slot remembers it.
    pub(super) origins_3d: [DVec3; 2],
    /// The first tick that its last change is part of.
    pub changed: u64,
    /// Each transaction that touches it gives it a new one.
    pub version: u64,
    /// Kept only for the 3D kinds.
    pub removals: Removals,
    /// This counts the rows in `removed`.
    stored: usize,
    pub columns: [Column; COLUMNS],
    /// Rows that are gone but not yet closed up, so that many removals in a frame cost one pass. It
    /// is sorted.
    removed: Vec<u32>,
    ids: Ids,
    /// The rows that edits have looked at since this was last taken.
    pub work: usize,
    /// It is dropped when rows move or change worlds, and may lack the rows appended in this frame.
    by_world: Option<Arc<ByWorld>>,
}

impl Batch {
    pub fn new(kind: BatchKind, place: Placement, changed: u64) -> Batch {
        let halves = |attribute| bytemuck::cast::<_, [[u32; 2]; 2]>(kind.default_of(attribute));
        let mut defaults =
            (Attribute::ALL.iter().map(|&it| halves(it)[0])).chain(WIDE.map(|it| halves(it)[1]));
        Batch {
            kind,
            place,
            style: None,
            lists: Arc::new(vec![List::new(&[])]),
            list_bytes: 0,
            untidy: false,
            sort: Sort::Unspecified,
            all_worlds: false,
            mesh: None,
            material: None,
            shadows: true,
            pinned: false,
            origins_3d: [DVec3::ZERO; 2],
            changed,
            version: 0,
            removals: Removals::default(),
            stored: 0,
            columns: std::array::from_fn(|_| Column::uniform(defaults.next().unwrap_or_default())),
            removed: Vec::new(),
            ids: Ids::default(),
            work: 0,
            by_world: None,
        }
    }

    pub fn rows(&self) -> usize {
        self.stored - self.removed.len()
    }

    /// Its rows, with those that are gone but not yet closed up.
    pub(super) fn stored(&self) -> usize {
        self.stored
    }

    pub(super) fn is_live(&self, row: u32) -> bool {
        self.removed.binary_search(&row).is_err()
    }

    /// Whether it is certain that both have the same values in all rows.
    pub(super) fn has_the_rows_of(&self, other: &Batch) -> bool {
        let mut pairs = self.columns[..=LIST].iter().zip(&other.columns);
        self.stored == other.stored
            && Arc::ptr_eq(&self.lists, &other.lists)
            && pairs.all(|(a, b)| a.is_the_same(b))
    }

    /// Whether some columns are other than when this was last called with `seen`.
    pub fn differs_from(&self, seen: &mut Vec<Column>, attributes: &[Attribute]) -> bool {
        self.columns_differ_from(seen, attributes.iter().map(|&attribute| attribute as usize))
    }

    /// The same for places among its columns.
    pub fn columns_differ_from(
        &self,
        seen: &mut Vec<Column>,
        columns: impl Iterator<Item = usize> + Clone,
    ) -> bool {
        let count = columns.clone().count();
        let mut differs = seen.len() != count;
        seen.resize(count, Column::uniform([0; 2]));
        for (seen, at) in seen.iter_mut().zip(columns) {
            differs |= seen.catch_up(&self.columns[at]);
        }
        differs
    }

    #[inline]
    pub fn column(&self, attribute: Attribute) -> &Column {
        &self.columns[attribute as usize]
    }

    /// It is there between transactions.
    pub fn by_world(&self) -> Option<&ByWorld> {
        self.by_world.as_deref()
    }

    pub fn shared_by_world(&self) -> Option<&Arc<ByWorld>> {
        self.by_world.as_ref()
    }

    /// The first row in a world that has an id, and how many rows that took to find, roughly.
    pub fn find(&self, world: u32, id: u32) -> (Option<u32>, usize) {
        match (self.column(Attribute::World).only_value(), self.by_world()) {
            (None, Some(by_world)) if !self.all_worlds => {
                let mut rows = by_world.rows_of(world);
                let count = rows.len();
                (rows.find(|&row| self.id(row) == id), count)
            }
            (only, _) => {
                let rows = if self.all_worlds || only == Some([world; 2]) { self.stored } else { 0 };
                (self.column(Attribute::Id).rows_with(rows, id).next(), rows / 16)
            }
        }
    }

    pub fn set(&mut self, mut rows: Rows) {
        self.close_up();
        self.untidy |= rows.count != self.stored;
        if let Some(places) = self.places_of_lists(&mut rows, true) {
            self.columns[LIST].replace(places);
        }
        self.carry_over(&rows);
        if let (Some(clips), false) = (rows.get(Attribute::Clip), rows.has(Attribute::Start)) {
            self.start_changed_clips(clips, rows.count);
        }
        if let Some(parents) = rows.get(Attribute::Parent) {
            self.note_new_parents(parents, &rows);
        }
        // Sims tend to send the worlds with every frame, though they seldom change.
        let same_worlds = rows
            .get(Attribute::World)
            .is_none_or(|worlds| worlds.stores_the_same(self.column(Attribute::World)));
        if rows.count != self.stored || !same_worlds {
            self.by_world = None;
        }
        if rows.count != self.stored || rows.has(Attribute::Id) {
            self.ids = Ids::default();
        }
        self.work += self.stored.max(rows.count) / RUN;
        self.stored = rows.count;
        for (attribute, column) in rows.columns {
            self.columns[attribute as usize].replace(column);
        }
        for (attribute, rest) in rows.rests {
            self.columns[rest_of(attribute)].replace(rest);
        }
        self.columns.iter_mut().for_each(|column| column.truncate(rows.count));
    }

    pub fn append(&mut self, mut rows: Rows) {
        let added = self.stored..self.stored + rows.count;
        self.stored = added.end;
        self.write(added.clone(), &mut rows);
        if self.has_clips() && !rows.has(Attribute::Start) {
            added.clone().for_each(|row| self.start_clip(row));
        }
        added.clone().for_each(|row| self.make_fresh(row));
        added.for_each(|row| self.ids.add(self.id(row as u32), row as u32));
    }

    pub fn patch(&mut self, select: Selection, mut rows: Rows) -> Result<(), Error> {
        let selected = self.resolve(select)?;
        if let Some(ids) = rows.get(Attribute::Id)
            && selected.iter().enumerate().any(|(at, &row)| ids.get(at)[0] != self.id(row))
        {
            self.ids = Ids::default();
        }
        if rows.has(Attribute::World) {
            self.by_world = None;
        }
        for (attribute, values) in &rows.columns {
            let consequence = match attribute {
                Attribute::Clip if !rows.has(Attribute::Start) => Batch::start_clip,
                Attribute::Id | Attribute::World | Attribute::Parent => Batch::make_fresh,
                _ => continue,
            };
            for (at, &row) in selected.iter().enumerate() {
                if self.column(*attribute).get(row as usize) != values.get(at) {
                    consequence(self, row as usize);
                }
            }
        }
        self.write(selected.iter().map(|&row| row as usize), &mut rows);
        Ok(())
    }

    /// The stored rows that a selection names, sorted and distinct.
    pub fn select(&mut self, select: Selection) -> Result<Vec<u32>, Error> {
        let mut rows = self.resolve(select)?;
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }

    /// Removes the rows of the worlds listed, which are sorted and distinct.
    pub fn clear_worlds(&mut self, worlds: &[u32]) {
        let by_world = self.group(RUN);
        let (world, appended) = (self.column(Attribute::World), by_world.count() as u32..self.stored as u32);
        let mut rows: Vec<u32> = worlds.iter().flat_map(|&world| by_world.rows_of(world)).collect();
        rows.extend(
            appended.clone().filter(|&row| worlds.binary_search(&world.get(row as usize)[0]).is_ok()),
        );
        self.work += worlds.len() + rows.len() + appended.len();
        rows.retain(|&row| self.is_live(row));
        rows.sort_unstable();
        self.forget(&rows);
    }

    /// Makes the columns readable by page. A transaction does this last.
    pub fn settle(&mut self) {
        self.close_up();
        self.note_teleports();
        if std::mem::take(&mut self.untidy) && self.kind.list().is_some() {
            self.tidy_lists();
        }
        self.columns.iter_mut().for_each(|column| column.settle(self.stored));
        self.group(0);
        self.version = new_version();
    }

    /// The rows by world, lacking at most `slack` of the last.
    fn group(&mut self, slack: usize) -> Arc<ByWorld> {
        self.by_world.take_if(|by_world| by_world.count() + slack < self.stored);
        Arc::clone(self.by_world.get_or_insert_with(|| {
            self.work += self.stored;
            Arc::new(ByWorld::new(&self.columns[Attribute::World as usize], self.stored))
        }))
    }

    fn id(&self, row: u32) -> u32 {
        self.column(Attribute::Id).get(row as usize)[0]
    }

    fn write(&mut self, targets: impl Iterator<Item = usize> + Clone, rows: &mut Rows) {
        self.work += rows.count * rows.columns.len().max(1);
        let places = self.places_of_lists(rows, false);
        let given = rows.columns.iter().map(|(attribute, values)| (*attribute as usize, values));
        let rests = rows.rests.iter().map(|(attribute, values)| (rest_of(*attribute), values));
        for (at, values) in given.chain(rests).chain(places.iter().map(|places| (LIST, places))) {
            let column = &mut self.columns[at];
            targets.clone().enumerate().for_each(|(at, row)| column.set(row, values.get(at)));
        }
    }

    fn places_of_lists(&mut self, rows: &mut Rows, in_place: bool) -> Option<Column> {
        let (_, lists) = rows.lists.pop()?;
        self.untidy = true;
        Some(self.take_lists(lists, in_place))
    }

    /// `rows` are live, sorted and distinct.
    pub(super) fn forget(&mut self, rows: &[u32]) {
        rows.iter().for_each(|&row| self.ids.remove(self.id(row)));
        if let &[row] = rows {
            self.removed.insert(self.removed.partition_point(|&removed| removed < row), row);
        } else {
            self.removed.extend(rows);
            // The stable sort merges two sorted runs in one pass.
            self.removed.sort();
        }
        if self.removed.len() > MOST_REMOVED {
            self.close_up();
        }
    }

    fn close_up(&mut self) {
        if !self.removed.is_empty() {
            let gone = std::mem::take(&mut self.removed);
            self.columns.iter_mut().for_each(|column| column.remove(&gone, self.stored));
            if self.kind.is_3d() {
                self.removals.note(&gone);
            }
            self.work += self.stored;
            self.stored -= gone.len();
            (self.ids, self.by_world, self.untidy) = (Ids::default(), None, true);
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
                // The k-th removed row has its own number less k live rows before it.
                let live_before =
                    |removed: &u32| *removed as usize - self.removed.element_offset(removed).unwrap_or(0);
                let stored = |&row: &u32| {
                    row + self.removed.partition_point(|removed| live_before(removed) <= row as usize) as u32
                };
                Ok(rows.iter().map(stored).collect())
            }
            Selection::Ids(ids) => {
                let live = Live {
                    ids: &self.columns[Attribute::Id as usize],
                    stored: self.stored,
                    removed: &self.removed,
                };
                self.work += self.ids.expect(ids.len(), &live);
                let row = |(at, &id): (usize, &u32)| match self.ids.find(id, &live) {
                    Found::At(row) => Ok(row),
                    Found::Nowhere => Err(Error::unknown("select.ids", "row", id).at_row(at)),
                    Found::Several => {
                        let rule = format!("id {id} is on more than one row");
                        Err(Error::new(ErrorCode::Conflict, "select.ids", rule).at_row(at))
                    }
                };
                ids.iter().enumerate().map(row).collect()
            }
        }
    }
}

impl Rows {
    pub fn get(&self, attribute: Attribute) -> Option<&Column> {
        self.columns.iter().find(|(given, _)| *given == attribute).map(|(_, column)| column)
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.get(attribute).is_some()
    }
}
