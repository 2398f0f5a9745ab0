//! What a row takes with it when a batch is given new ids: its clip, and where it was.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use multiplane_proto::columns::Attribute;

use super::Column;

/// The attributes that are interpolated.
pub(crate) const GLIDING: [Attribute; 4] =
    [Attribute::Xy, Attribute::Z, Attribute::Rotation, Attribute::Scale];
/// After the attributes, a batch has a column for each of `GLIDING` as it was at the previous tick.
pub(crate) const WAS: usize = Attribute::ALL.len();
/// The column that is 1 in rows that were not there at the previous tick.
pub(crate) const FRESH: usize = WAS + GLIDING.len();
pub(crate) const COLUMNS: usize = FRESH + 1;

const NONE: u32 = u32::MAX;

/// The worlds and ids of some rows.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub worlds: &'a Column,
    pub ids: &'a Column,
    pub rows: usize,
}

/// What a row was before.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub row: Option<u32>,
    /// Several rows have its name, and their number has changed, so `row` is a guess.
    pub unsure: bool,
}

/// Matches new rows to old ones by name. Rows that share a name are matched in order.
pub(super) fn trace(old: Names, new: Names) -> Vec<Origin> {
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
