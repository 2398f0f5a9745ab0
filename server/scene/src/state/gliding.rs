//! Drawing a batch's rows on their way from the previous tick.

use std::ops::Range;

use glam::{DQuat, DVec3};
use multiplane_proto::columns::Attribute;

use super::{Batch, NONE, Scene};
use crate::draw::RUN;

impl Scene {
    /// Whether any of a batch's rows may be on their way.
    pub fn is_gliding(&self, batch: &Batch) -> bool {
        batch.place.was_at.gliding_from(&self.settings.clock).is_some()
    }

    /// The slot and the fraction to read a batch's rows in a world with.
    #[inline]
    pub fn gliding(&self, batch: &Batch, world: u32) -> Option<(usize, f64)> {
        self.gliding_from(&batch.place.was_at, world).map(|(_, slot)| (slot, self.settings.clock.fraction))
    }

    /// Cuts some rows into stretches that are within a page and glide alike, each with the world of its first row.
    pub fn stretches(&self, batch: &Batch, rows: Range<usize>) -> impl Iterator<Item = (Range<usize>, u32)> {
        let world = |row| if batch.all_worlds { NONE } else { batch.column(Attribute::World).get(row)[0] };
        // A world that has just been reset does not glide.
        let (may_differ, mut first) = (self.is_gliding(batch) && self.starts.len() > 0, rows.start);
        std::iter::from_fn(move || {
            let (start, end) = (first, rows.end.min((first / RUN + 1) * RUN));
            let differs = |&row: &usize| self.gliding(batch, world(row)) != self.gliding(batch, world(start));
            first = (start..end).take_while(|_| may_differ).find(differs).unwrap_or(end);
            (start < end).then(|| (start..first, world(start)))
        })
    }

    /// A batch's `origin_3d` at the time that is drawn.
    pub fn origin_3d(&self, batch: &Batch, world: u32) -> DVec3 {
        let is = batch.place.origin_3d;
        self.gliding(batch, world)
            .map_or(is, |(slot, fraction)| is + (batch.origins_3d[slot] - is) * (1.0 - fraction))
    }
}

/// Turns evenly, and by the short way, between two quaternions of length 1. glam's own uses the platform's sine.
pub(crate) fn slerp(from: DQuat, to: DQuat, fraction: f64) -> DQuat {
    let to = if from.dot(to) < 0.0 { -to } else { to };
    let angle = libm::acos(from.dot(to).min(1.0));
    let share = |part: f64| if angle < 1e-4 { part } else { libm::sin(part * angle) };
    (from * share(1.0 - fraction) + to * share(fraction)).normalize()
}
