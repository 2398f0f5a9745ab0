//! Rows whose order has stopped changing. They are sorted once and copied in that order, so that frames in which
//! only the camera or their looks change sort nothing. Rows that keep moving are left to the sort in each bin,
//! which sees only what is in view. The pixels are the same either way.

use std::ops::Range;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use glam::DVec2;
use multiplane_proto::columns::Attribute;

use super::{Batch, Column, Ground, LIST, Links, Scene};

/// A batch with no more rows than this is sorted as soon as it is drawn, in the hope that it will stay so.
const FEW_ROWS: usize = 16_384;
/// An order that lasts for fewer frames than this was not worth keeping, and the next must prove itself for longer.
const WORTHWHILE: u32 = 16;

/// What a batch has on one layer, in order.
#[derive(Clone, Default)]
pub(crate) struct Settled {
    pub columns: Vec<Column>,
    /// What each hangs from, if the batch has links.
    pub nodes: Vec<u32>,
    /// For each section, its first place in the batch and here.
    sections: Vec<(usize, usize)>,
}

/// All that decides an order, but for the rows and links.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Rule {
    /// Which of the ways of sorting it is.
    pub order: u8,
    pub ground: Ground,
    pub anchor: DVec2,
    pub origin: DVec2,
    /// That of the nodes' transforms, if any row hangs from one.
    pub generation: u64,
}

#[derive(Default)]
pub(super) struct Orders(HashMap<(u32, i32), Kept>);

#[derive(Default)]
struct Kept {
    /// The last time that it was asked for, and by what rule for how many rows.
    frame: u64,
    rule: Option<(Rule, usize, bool)>,
    links: Weak<Links>,
    keys: Vec<Column>,
    /// Frames for which the order has held, and for how many it must before it is kept.
    age: u32,
    patience: u32,
    /// The row at each place, and the columns that those were copied from.
    rows: Vec<u32>,
    copied: Vec<Column>,
    settled: Option<Arc<Settled>>,
}

/// Each section's places in its batch, and all of those places in order.
pub(crate) type Sorted = (Vec<Range<usize>>, Vec<u32>);

impl Settled {
    /// Where some places of a section are here.
    pub fn places(&self, places: Range<usize>) -> Range<usize> {
        let (first, here) =
            self.sections[self.sections.partition_point(|&(first, _)| first <= places.start) - 1];
        places.start - first + here..places.end - first + here
    }
}

impl Scene {
    /// What a batch has on a layer, if that is kept in order by this rule. `frame` differs with each that is drawn.
    pub fn settled(
        &self,
        (id, layer): (u32, i32),
        rule: Rule,
        frame: u64,
        sort: impl FnOnce() -> Sorted,
    ) -> Option<Arc<Settled>> {
        let (batch, links) = (self.batches.get(id)?, self.links.get(id));
        let mut orders = self.orders.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (kept, rule) =
            (orders.0.entry((id, layer)).or_default(), Some((rule, batch.rows(), batch.all_worlds)));
        if std::mem::replace(&mut kept.frame, frame) == frame {
            return kept.settled.clone().filter(|_| kept.rule == rule);
        }
        let links_now = links.map_or(Weak::new(), Arc::downgrade);
        let changed = batch
            .differs_from(&mut kept.keys, &[Attribute::Xy, Attribute::Z, Attribute::Key, Attribute::World])
            | (std::mem::replace(&mut kept.rule, rule) != rule)
            | !std::mem::replace(&mut kept.links, links_now).ptr_eq(&kept.links);
        kept.age = kept.age.saturating_add(1);
        if changed {
            if kept.settled.take().is_some() {
                kept.patience =
                    if kept.age < WORTHWHILE { kept.patience.saturating_mul(4).max(4) } else { 0 };
            }
            (kept.age, kept.rows, kept.copied) = (0, Vec::new(), Vec::new());
        }
        if kept.settled.is_none() && kept.age >= kept.patience.max((batch.rows() > FEW_ROWS).into()) {
            kept.settle(batch, self.order_of(id, batch), links.map(|links| &**links), sort());
        }
        kept.copy(batch)
    }

    /// The row at each of a batch's places, or nothing if each is at its own.
    pub fn order_of<'a>(&'a self, id: u32, batch: &'a Batch) -> &'a [u32] {
        let by_world = batch.by_world().filter(|_| !batch.all_worlds).map(|by_world| &by_world.rows);
        self.links.get(id).map(|links| &links.rows).or(by_world).map_or(&[], |rows| rows)
    }

    /// Forgets what was kept for batches that have gone, and for layers that they have left.
    pub(super) fn tidy_orders(&mut self) {
        let layer = |batch: Option<&Batch>| batch.map(|batch| batch.place.layer);
        if self.links.changes().next().is_some()
            || self.batches.changes().any(|(_, was, is)| layer(was) != layer(is))
        {
            let orders = self.orders.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
            orders.0.retain(|&(id, number), _| match self.links.get(id) {
                Some(links) => links.sections.iter().any(|(section, _)| section.layer == number),
                None => layer(self.batches.get(id)) == Some(number),
            });
        }
    }
}

impl Kept {
    fn settle(&mut self, batch: &Batch, order: &[u32], links: Option<&Links>, (sections, places): Sorted) {
        let mut end = 0;
        let section = |places: Range<usize>| {
            end += places.len();
            (places.start, end - places.len())
        };
        self.settled = Some(Arc::new(Settled {
            sections: sections.into_iter().map(section).collect(),
            nodes: links.map_or(Vec::new(), |links| {
                places.iter().map(|&place| links.nodes[place as usize]).collect()
            }),
            columns: batch.columns[..=LIST].iter().map(|_| Column::uniform([0; 2])).collect(),
        }));
        self.copied = vec![Column::uniform([0; 2]); LIST + 1];
        self.rows =
            places.into_iter().map(|place| order.get(place as usize).copied().unwrap_or(place)).collect();
    }

    /// Brings the copy up to date.
    fn copy(&mut self, batch: &Batch) -> Option<Arc<Settled>> {
        let settled = self.settled.as_mut()?;
        for (at, (copied, column)) in self.copied.iter_mut().zip(&batch.columns).enumerate() {
            if copied.catch_up(column) {
                Arc::make_mut(settled).columns[at] = column.gathered(&self.rows);
            }
        }
        Some(Arc::clone(settled))
    }
}
