//! A scene's changes that wait for its next frame. A change that overwrites the last one to the same
//! object replaces it, so a sim that draws only now and then does not pile them up.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use multiplane_proto::column::Values;
use multiplane_proto::columns::{Attribute, ListAttribute, TileAttribute};
use multiplane_proto::command::Kind;
use multiplane_proto::steer::Following;
use multiplane_proto::{Column, Columns, Command, SetEye, SetLighting, SetRows, SetTiles};

use crate::tentative::Fate;

#[derive(Clone, Default)]
pub(crate) struct Unsent {
    pub fate: Fate,
    /// Each with the id of the object or scene that it changes.
    changes: Vec<(u32, Kind)>,
    /// Where each one's last change is.
    last: HashMap<u32, usize>,
}

/// A change that was taken out, with its place and its object.
pub(crate) struct Withdrawn(usize, u32, Kind);

impl Unsent {
    pub fn push(&mut self, object: u32, mut change: Kind) {
        if let Kind::ResetWorlds(_) = change {
            // It can remove rows from any batch.
            return self.push_unmerged(object, change);
        }
        if !self.last.get(&object).is_some_and(|&at| absorb(&mut self.changes[at].1, &mut change)) {
            self.last.insert(object, self.changes.len());
            self.changes.push((object, change));
        }
    }

    /// No later change is merged into this one, or into any before it.
    pub fn push_unmerged(&mut self, object: u32, change: Kind) {
        self.changes.push((object, change));
        self.last.clear();
    }

    /// Puts changes back ahead of those that were queued since.
    pub fn restore(&mut self, earlier: Unsent) {
        self.changes.splice(..0, earlier.changes);
        self.last.clear();
    }

    /// Takes out the changes to `objects`, and those that make a camera follow one of them.
    pub fn withdraw(&mut self, objects: RangeInclusive<u32>) -> Vec<Withdrawn> {
        let mut withdrawn = Vec::new();
        for (at, (object, change)) in std::mem::take(&mut self.changes).into_iter().enumerate() {
            if objects.contains(&object) || followed(&change).is_some_and(|batch| objects.contains(&batch)) {
                withdrawn.push(Withdrawn(at, object, change));
            } else {
                self.changes.push((object, change));
            }
        }
        self.last.clear();
        withdrawn
    }

    /// Puts changes back where they were, but ahead of any to the same objects that were queued since.
    pub fn reinstate(&mut self, withdrawn: Vec<Withdrawn>) {
        let is_newer = |(changed, _): &(u32, Kind)| withdrawn.iter().any(|old| old.1 == *changed);
        let end = self.changes.iter().position(is_newer).unwrap_or(self.changes.len());
        for (Withdrawn(at, object, change), end) in withdrawn.into_iter().zip(end..) {
            self.changes.insert(at.min(end), (object, change));
        }
        self.last.clear();
    }

    pub fn into_commands(self) -> Vec<Command> {
        self.changes.into_iter().map(|(_, change)| change.into()).collect()
    }
}

fn followed(change: &Kind) -> Option<u32> {
    let Kind::Steer(steer) = change else { return None };
    if let Some(Following::Follow(follow)) = steer.following { follow.batch } else { None }
}

/// Returns whether `earlier` now does the work of both.
fn absorb(earlier: &mut Kind, later: &mut Kind) -> bool {
    match (earlier, later) {
        (Kind::SetRows(earlier), Kind::SetRows(later)) => return absorb_rows(earlier, later),
        (Kind::SetCamera(earlier), Kind::SetCamera(later)) => {
            let (earlier, later) = (earlier.camera.get_or_insert_default(), later.camera.unwrap_or_default());
            earlier.center = later.center.or(earlier.center);
            if later.zoom.is_some() {
                (earlier.zoom, earlier.zoom_y) = (later.zoom, later.zoom_y);
            }
            earlier.rotation = later.rotation.or(earlier.rotation);
            earlier.snap = later.snap.or(earlier.snap);
        }
        (Kind::SetCameras(earlier), Kind::SetCameras(later)) => {
            overwrite(&mut earlier.center, &mut later.center);
            overwrite(&mut earlier.zoom, &mut later.zoom);
            overwrite(&mut earlier.rotation, &mut later.rotation);
        }
        (Kind::SetEye(earlier), Kind::SetEye(later)) if earlier.cameras == later.cameras => {
            absorb_eye(earlier, later);
        }
        (Kind::SetLighting(earlier), Kind::SetLighting(later)) => absorb_lighting(earlier, later),
        (Kind::SetTiles(earlier), Kind::SetTiles(later)) => return absorb_tiles(earlier, later),
        (Kind::ChangeParallax(earlier), Kind::ChangeParallax(later)) => {
            earlier.uv = later.uv.or(earlier.uv);
            earlier.enabled = later.enabled.or(earlier.enabled);
            earlier.tint = later.tint.or(earlier.tint);
            earlier.offset = later.offset.or(earlier.offset);
        }
        _ => return false,
    }
    true
}

/// Columns are applied last, so those that the later change overrules must go.
fn absorb_eye(earlier: &mut SetEye, later: &mut SetEye) {
    let (old, new) = (earlier.eye.get_or_insert_default(), later.eye.unwrap_or_default());
    if new.position.is_some() || later.position.is_some() {
        (old.position, earlier.position) = (new.position, later.position.take());
    }
    if new.aim.is_some() || later.target.is_some() || later.orientation.is_some() {
        (old.aim, earlier.target, earlier.orientation) =
            (new.aim, later.target.take(), later.orientation.take());
    }
    if new.lens.is_some() || later.fov.is_some() {
        (old.lens, earlier.fov) = (new.lens, later.fov.take());
    }
    old.up = new.up.or(old.up);
    old.near = new.near.or(old.near);
    old.far = new.far.or(old.far);
    old.parent = new.parent.or(old.parent);
    earlier.teleport |= later.teleport;
}

fn absorb_lighting(earlier: &mut SetLighting, later: &mut SetLighting) {
    fn overwrite_list<T>(earlier: &mut Vec<T>, later: &mut Vec<T>) {
        if !later.is_empty() {
            *earlier = std::mem::take(later);
        }
    }
    overwrite_list(&mut earlier.sky, &mut later.sky);
    overwrite_list(&mut earlier.ground, &mut later.ground);
    overwrite_list(&mut earlier.ambient, &mut later.ambient);
    overwrite_list(&mut earlier.exposure, &mut later.exposure);
    overwrite(&mut earlier.shadow_size, &mut later.shadow_size);
    overwrite(&mut earlier.cascades, &mut later.cascades);
    overwrite(&mut earlier.shadow_distance, &mut later.shadow_distance);
}

fn absorb_tiles(earlier: &mut SetTiles, later: &mut SetTiles) -> bool {
    let place = |set: &SetTiles| (set.x, set.y, set.width, set.height);
    let same = !later.clear && place(earlier) == place(later) && earlier.worlds == later.worlds;
    let (Some(old), Some(new), true) = (&mut earlier.columns, &mut later.columns, same) else { return false };
    for attribute in TileAttribute::ALL {
        overwrite(old.column_mut(attribute), new.column_mut(attribute));
    }
    true
}

/// Setting one of these does more than store its values: a clip that changes starts again, and clips and
/// earlier places go with a row's id and world.
const LASTING: [Attribute; 5] =
    [Attribute::Id, Attribute::World, Attribute::Clip, Attribute::Start, Attribute::Teleport];

/// Whether `new` would act on what the lasting columns of `old` leave behind.
fn builds_on(old: &mut Columns, new: &mut Columns) -> bool {
    let (mut earlier, mut changed, mut more_than_worlds) = (false, false, false);
    for attribute in LASTING {
        let (was, is) = (old.column_mut(attribute), new.column_mut(attribute));
        earlier |= was.is_some();
        changed |= is.is_some() && is != was;
        more_than_worlds |= attribute != Attribute::World && (was.is_some() || is.is_some());
    }
    earlier && changed && more_than_worlds
}

fn absorb_rows(earlier: &mut SetRows, later: &mut SetRows) -> bool {
    let (Some(old), Some(new)) = (&mut earlier.columns, &mut later.columns) else { return false };
    let is_all = |column: &Column| matches!(column.values, Some(Values::All(_)));
    // A change of count drops rows, and a value for all rows is also what new rows start with. Both
    // outlast the later change. So do the worlds of the rows that the earlier one adds.
    let mut whole = (later.count.is_none() || later.count == earlier.count) && !builds_on(old, new);
    for attribute in Attribute::ALL {
        if let (Some(was), Some(is)) = (old.column_mut(attribute).as_ref(), new.column_mut(attribute)) {
            if is_all(was) && !is_all(is) {
                whole = false;
            } else if !LASTING.contains(&attribute) {
                *old.column_mut(attribute) = None;
            }
        }
    }
    for list in ListAttribute::ALL {
        match (old.lists_mut(list).as_ref(), new.lists_mut(list)) {
            (Some(was), Some(is)) if was.ends.is_none() && is.ends.is_some() => whole = false,
            (_, Some(_)) => *old.lists_mut(list) = None,
            _ => {}
        }
    }
    if whole {
        ListAttribute::ALL.into_iter().for_each(|list| overwrite(old.lists_mut(list), new.lists_mut(list)));
        Attribute::ALL
            .into_iter()
            .for_each(|attribute| overwrite(old.column_mut(attribute), new.column_mut(attribute)));
    }
    whole
}

fn overwrite<T>(earlier: &mut Option<T>, later: &mut Option<T>) {
    *earlier = later.take().or(earlier.take());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rows;

    fn queued(changes: impl IntoIterator<Item = Rows>) -> Vec<Command> {
        let mut unsent = Unsent::default();
        changes.into_iter().for_each(|rows| unsent.push(1, Kind::SetRows(rows.into())));
        unsent.into_commands()
    }

    #[test]
    fn rows_merge_while_their_ids_and_clips_stay_the_same() {
        let step = |x: u8| Rows::new().xy(&[[x.into(), 0.0]; 2]).id(&[1, 2]).clip(&[0, 1]);
        assert_eq!(queued((0..9).map(step)), queued([step(8)]));
    }

    #[test]
    fn what_outlasts_a_later_change_is_kept_and_nothing_else() {
        let lasting: [fn(u32) -> Rows; 3] = [
            |step| Rows::new().clip(&[step as i32]),
            |step| Rows::new().id(&[step]),
            |step| Rows::new().teleport(&[step == 0]),
        ];
        for rows in lasting {
            let expected = [queued([rows(0)]), queued([rows(1).z(&[2.0])])].concat();
            assert_eq!(queued([rows(0).z(&[1.0]), rows(1).z(&[2.0])]), expected);
        }
        assert_eq!(queued([Rows::new().clip(&[0, 1]), Rows::new().id(&[2, 1])]).len(), 2);
    }

    #[test]
    fn withdrawn_changes_go_back_to_their_places() {
        let mut unsent = Unsent::default();
        for (object, count) in [(1, 0), (2, 1), (3, 2), (2, 3), (1, 4)] {
            unsent.push(object, Kind::SetRows(Rows::new().count(count).into()));
        }
        let before = unsent.clone().into_commands();
        let withdrawn = unsent.withdraw(2..=2);
        assert_eq!(unsent.changes.len(), 3);
        unsent.reinstate(withdrawn);
        assert_eq!(unsent.into_commands(), before);
    }
}
