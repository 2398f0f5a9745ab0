//! What a row remembers: when its clip began, and where it was. Both go with its id.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute::{
    self, Direction, Orientation, Position, Rotation, Scale, To, Xy, Z,
};

use super::{Batch, Column, Moment, Rows};

/// The attributes whose values can have more than two elements. The rest of each is in a column after all attributes.
pub(crate) const WIDE: [Attribute; 4] = [Scale, Position, Orientation, Direction];
/// The columns that are interpolated. An orientation is the last two.
pub(crate) const GLIDING: [usize; 12] = [
    Xy as usize,
    Z as usize,
    Rotation as usize,
    To as usize,
    Scale as usize,
    rest_of(Scale),
    Position as usize,
    rest_of(Position),
    Direction as usize,
    rest_of(Direction),
    Orientation as usize,
    rest_of(Orientation),
];
/// The column after those: each row's place among its lists.
pub(crate) const LIST: usize = Attribute::ALL.len() + WIDE.len();
/// After that, a batch has this many columns for each slot of its [`Past`](super::Past): one for each
/// of `GLIDING` as it was, and a last one that is 1 in rows that do not glide.
pub(crate) const MEMORY: usize = GLIDING.len() + 1;
pub(crate) const COLUMNS: usize = remembered(2).start;

/// The column that has the third and fourth elements of one of [`WIDE`].
#[inline(always)]
pub(crate) const fn rest_of(attribute: Attribute) -> usize {
    let mut at = 0;
    while WIDE[at] as usize != attribute as usize {
        at += 1;
    }
    Attribute::ALL.len() + at
}

/// The columns of a slot.
pub(crate) const fn remembered(slot: usize) -> Range<usize> {
    let first = LIST + 1 + slot * MEMORY;
    first..first + MEMORY
}

fn fresh(slot: usize) -> usize {
    remembered(slot).end - 1
}

impl Batch {
    /// Comes before any change. The first of a tick puts the last tick behind it.
    pub fn touch(&mut self, now: Moment) {
        let (origin, nothing) = (self.place.origin, || Column::uniform([0; 2]));
        if let Some(slot) = self.place.was_at.keep(now, || origin) {
            for (at, column) in remembered(slot).zip(GLIDING) {
                self.columns[at] = self.columns[column].clone();
            }
            self.origins_3d[slot] = self.place.origin_3d;
            (self.columns[fresh(slot)], self.columns[Attribute::Teleport as usize]) = (nothing(), nothing());
            for slot in (0..2).filter(|&slot| self.place.was_at.slots().all(|held| held != slot)) {
                self.columns[remembered(slot)].fill_with(nothing);
            }
        }
        self.changed = now.tick;
    }

    /// Whether its rows change with the ticks since their starts.
    pub fn has_clips(&self) -> bool {
        self.kind == BatchKind::Emitters || self.column(Attribute::Clip).only_value() != Some([u32::MAX; 2])
    }

    fn now(&self) -> [u32; 2] {
        bytemuck::cast(self.changed)
    }

    pub(super) fn start_clip(&mut self, row: usize) {
        let now = self.now();
        self.columns[Attribute::Start as usize].set(row, now);
    }

    /// Keeps a row from gliding.
    pub(super) fn make_fresh(&mut self, row: usize) {
        self.place.was_at.slots().for_each(|slot| self.columns[fresh(slot)].set(row, [1; 2]));
    }

    pub(super) fn note_teleports(&mut self) {
        if self.place.was_at.slots().next().is_some() {
            let rows: Vec<_> = self.column(Attribute::Teleport).rows_with(self.rows(), 1).collect();
            rows.into_iter().for_each(|row| self.make_fresh(row as usize));
        }
    }

    /// A row that moves to another parent does not glide, since its last place was in other units.
    pub(super) fn note_new_parents(&mut self, parents: &Column, rows: &Rows) {
        let old = self.column(Attribute::Parent).clone();
        // With new ids, `carry_over` has seen to it.
        let same_ids = rows.get(Attribute::Id).is_none_or(|ids| ids.is_like(self.column(Attribute::Id)));
        if same_ids && self.place.was_at.slots().next().is_some() && !parents.is_like(&old) {
            (0..rows.count)
                .filter(|&row| parents.get(row) != old.get(row))
                .for_each(|row| self.make_fresh(row));
            self.work += rows.count;
        }
    }

    pub(super) fn start_changed_clips(&mut self, clips: &Column, count: usize) {
        let (old, starts, now) = (self.column(Attribute::Clip), self.column(Attribute::Start), self.now());
        if !clips.is_like(old) {
            let start = |row| if clips.get(row) == old.get(row) { starts.get(row) } else { now };
            self.columns[Attribute::Start as usize] = Column::uniform(now).with_values((0..count).map(start));
            self.work += count;
        }
    }

    /// Moves what goes with a row's id to the row that `rows` gives that id.
    pub(super) fn carry_over(&mut self, rows: &Rows) {
        let old = Names {
            worlds: self.column(Attribute::World),
            ids: self.column(Attribute::Id),
            rows: self.rows(),
        };
        let worlds = rows.get(Attribute::World).unwrap_or(old.worlds);
        let new = Names { worlds, ids: rows.get(Attribute::Id).unwrap_or(old.ids), rows: rows.count };
        // Rows that get their first ids are the rows that they were.
        let first_ids = old.ids.only_value() == Some([0; 2]) && old.rows > 1;
        let same_ids = !rows.has(Attribute::Id) || new.ids.is_like(old.ids) || first_ids;
        let same_worlds = !rows.has(Attribute::World) || worlds.is_like(old.worlds);
        let (slots, has_clips) = (self.place.was_at.slots(), self.has_clips());
        if !has_clips && slots.clone().next().is_none() || same_ids && same_worlds && old.rows == new.rows {
            return;
        }
        let mut origins = trace(old, new);
        if let Some(parents) = rows.get(Attribute::Parent) {
            for (row, Origin { row: was, unsure }) in origins.iter_mut().enumerate() {
                *unsure |= was
                    .is_some_and(|was| self.column(Attribute::Parent).get(was as usize) != parents.get(row));
            }
        }
        self.work += old.rows + new.rows;
        let [clip, start, teleport] =
            [Attribute::Clip, Attribute::Start, Attribute::Teleport].map(|it| it as usize);
        for at in
            [clip, teleport].into_iter().chain(has_clips.then_some(start)).chain(slots.flat_map(remembered))
        {
            let (column, is_fresh) = (&self.columns[at], at == fresh(0) || at == fresh(1));
            let unmatched = if is_fresh {
                [1; 2]
            } else if at == start {
                self.now()
            } else {
                column.get(usize::MAX)
            };
            let value = |origin: &Origin| {
                origin
                    .row
                    .filter(|_| !(is_fresh && origin.unsure))
                    .map_or(unmatched, |row| column.get(row as usize))
            };
            if column.only_value() != Some(unmatched) {
                self.columns[at] = column.with_values(origins.iter().map(value));
            }
        }
    }
}

const NONE: u32 = u32::MAX;

/// The worlds and ids of some rows.
#[derive(Clone, Copy)]
struct Names<'a> {
    worlds: &'a Column,
    ids: &'a Column,
    rows: usize,
}

/// What a row was before.
#[derive(Clone, Copy)]
struct Origin {
    row: Option<u32>,
    /// Several rows have its name, and their number has changed, so `row` is a guess. Or it has another parent.
    unsure: bool,
}

/// Matches new rows to old ones by name. Rows that share a name are matched in order.
fn trace(old: Names, new: Names) -> Vec<Origin> {
    let name = |of: Names, row: usize| u64::from(of.worlds.get(row)[0]) << 32 | u64::from(of.ids.get(row)[0]);
    // For each name: its first old row that is not yet matched, and how many more old rows it has than new.
    let mut groups: Vec<(u32, i32)> = vec![(NONE, 0)];
    let mut by_name = HashMap::with_capacity_and_hasher(old.rows, Default::default());
    let mut next = vec![NONE; old.rows];
    for row in (0..old.rows).rev() {
        let group = match by_name.entry(name(old, row)) {
            Entry::Occupied(found) => *found.get(),
            Entry::Vacant(place) => {
                groups.push((NONE, 0));
                *place.insert(groups.len() - 1)
            }
        };
        next[row] = groups[group].0;
        groups[group] = (row as u32, groups[group].1 + 1);
    }
    let matched = (0..new.rows).map(|row| {
        let group = by_name.get(&name(new, row)).copied().unwrap_or(0);
        let (row, spare) = groups[group];
        groups[group] = (next.get(row as usize).copied().unwrap_or(NONE), spare - 1);
        (row, group)
    });
    let matched: Vec<_> = matched.collect();
    let origin = |&(row, group): &(u32, usize)| Origin {
        row: (row != NONE).then_some(row),
        unsure: groups[group].1 != 0,
    };
    matched.iter().map(origin).collect()
}
