//! A scene's changes that wait for its next frame. A change that overwrites the last one to the same
//! view or batch replaces it, so a sim that draws only now and then does not pile them up.

use std::collections::HashMap;

use multiplane_proto::column::Values;
use multiplane_proto::columns::Attribute;
use multiplane_proto::command::Kind;
use multiplane_proto::{Column, Command, SetRows};

#[derive(Clone, Default)]
pub(crate) struct Unsent {
    /// Each with the id of the view, batch or scene that it changes.
    changes: Vec<(u32, Kind)>,
    /// Where each one's last change is.
    last: HashMap<u32, usize>,
}

impl Unsent {
    pub fn push(&mut self, object: u32, mut change: Kind) {
        if let Kind::ResetWorlds(_) = change {
            // It can remove rows from any batch.
            self.last.clear();
        }
        if !self.last.get(&object).is_some_and(|&at| absorb(&mut self.changes[at].1, &mut change)) {
            self.last.insert(object, self.changes.len());
            self.changes.push((object, change));
        }
    }

    /// Puts changes back ahead of those that were queued since.
    pub fn restore(&mut self, earlier: Unsent) {
        self.changes.splice(..0, earlier.changes);
        self.last.clear();
    }

    pub fn discard(&mut self, object: u32) {
        self.changes.retain(|(changed, _)| *changed != object);
        self.last.clear();
    }

    pub fn into_commands(self) -> Vec<Command> {
        self.changes.into_iter().map(|(_, change)| change.into()).collect()
    }
}

/// Returns whether `earlier` now does the work of both.
fn absorb(earlier: &mut Kind, later: &mut Kind) -> bool {
    match (earlier, later) {
        (Kind::SetRows(earlier), Kind::SetRows(later)) => return absorb_rows(earlier, later),
        (Kind::SetCamera(earlier), Kind::SetCamera(later)) => {
            let (earlier, later) = (earlier.camera.get_or_insert_default(), later.camera.unwrap_or_default());
            earlier.center = later.center.or(earlier.center);
            earlier.zoom = later.zoom.or(earlier.zoom);
            earlier.rotation = later.rotation.or(earlier.rotation);
            earlier.snap = later.snap.or(earlier.snap);
        }
        (Kind::SetCameras(earlier), Kind::SetCameras(later)) => {
            overwrite(&mut earlier.center, &mut later.center);
            overwrite(&mut earlier.zoom, &mut later.zoom);
            overwrite(&mut earlier.rotation, &mut later.rotation);
        }
        _ => return false,
    }
    true
}

fn absorb_rows(earlier: &mut SetRows, later: &mut SetRows) -> bool {
    let (Some(old), Some(new)) = (&mut earlier.columns, &mut later.columns) else { return false };
    let is_all = |column: &Column| matches!(column.values, Some(Values::All(_)));
    // A change of count drops rows, and a value for all rows is also what new rows start with. Both
    // outlast the later change. So do the worlds of the rows that the earlier one adds.
    let mut whole = later.count.is_none() || later.count == earlier.count;
    for attribute in Attribute::ALL {
        if let (Some(was), Some(is)) = (old.column_mut(attribute).as_ref(), new.column_mut(attribute)) {
            if is_all(was) && !is_all(is) {
                whole = false;
            } else if attribute != Attribute::World {
                *old.column_mut(attribute) = None;
            }
        }
    }
    if whole {
        Attribute::ALL
            .into_iter()
            .for_each(|attribute| overwrite(old.column_mut(attribute), new.column_mut(attribute)));
    }
    whole
}

fn overwrite(earlier: &mut Option<Column>, later: &mut Option<Column>) {
    *earlier = later.take().or(earlier.take());
}
