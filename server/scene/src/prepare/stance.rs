//! Where some rows of a batch stand, in the world and in the order.

use glam::DVec2;
use multiplane_proto::columns::Attribute::{self, *};

use super::keys::{Keys, Order, Sorting, Standing};
use super::place::Places;
use super::plan::Context;
use super::upright::BLOCK;
use super::walls::Lookout;
use crate::state::pages::Pages;
use crate::state::{Batch, Ground, Transform, Transforms, Tree};

pub(super) struct Stance<'a> {
    pub pages: &'a Pages<'a>,
    pub ground: Ground,
    pub sorting: Sorting,
    /// What positions are measured from, from the point that the layer's depths count from.
    pub anchor: DVec2,
    pub hanging: Option<Hanging<'a>>,
}

/// For rows that may have parents. Their positions are measured from the plane's origin.
#[derive(Clone, Copy)]
pub(super) struct Hanging<'a> {
    /// Each row's parent.
    pub slots: &'a [u32],
    pub tree: &'a Tree,
    pub transforms: &'a Transforms,
    /// The batch's, within the parents.
    pub origin: DVec2,
    pub serial: u64,
    /// They are sorted by their parents' leaders.
    pub led: bool,
}

impl<'a> Context<'a> {
    pub fn hanging(self, batch: &Batch, slots: &'a [u32], world: u32, led: bool) -> Hanging<'a> {
        let (Context { scene, transforms, .. }, place) = (self, &batch.place);
        let origin = scene.glided(&place.was_at, place.origin, world);
        Hanging { slots, tree: &scene.tree, transforms, origin, serial: place.serial, led }
    }
}

impl Hanging<'_> {
    #[inline(always)]
    pub fn parent(&self, row: usize) -> &Transform {
        self.transforms.of(self.slots[row])
    }
}

impl Stance<'_> {
    /// The ground under a row, and how far above that it is.
    #[inline(always)]
    pub fn place(&self, row: usize) -> (DVec2, f64) {
        let xy = DVec2::from(self.pages[Xy as usize].pair(row).map(f64::from));
        let lift = f64::from(self.float(Z, row)) * self.ground.lift;
        let Some(hanging) = &self.hanging else { return (self.ground.plane(xy), lift) };
        let parent = hanging.parent(row);
        (
            parent.foot + parent.turn.of(self.ground.plane(hanging.origin + xy)),
            parent.lift + parent.rise * lift,
        )
    }

    /// What it is in an id image.
    #[inline(always)]
    pub fn id(&self, row: usize) -> u32 {
        match (self.pages[Id as usize].word(row), &self.hanging) {
            (0, Some(hanging)) => hanging.tree.node(hanging.slots[row]).name.id,
            (id, _) => id,
        }
    }

    /// For some rows of the block that starts at `first`. Those that hang from nothing still need
    /// [`Keys::pad_ranks`].
    #[inline(always)]
    pub fn push_keys(&self, first: usize, kept: Places, lookout: Option<&mut Lookout>, keys: &mut Keys) {
        let (order, xy) = (self.sorting.order, self.pages[Xy as usize]);
        match self.hanging {
            None if order == Order::Y => {
                kept.for_each(|at| keys.push(xy.pair(first + at)[1] * self.ground.unit.y as f32))
            }
            Some(Hanging { slots, tree, transforms, led: true, .. }) => {
                let leader = |at: usize| transforms.of(tree.node(slots[first + at]).leader);
                keys.push_each(order, kept, lookout, |at| Standing::of(leader(at), self.anchor));
            }
            _ => keys.push_each(
                order,
                kept,
                lookout,
                #[inline(always)]
                |at| {
                    let (foot, lift) = self.place(first + at);
                    Standing { foot: self.anchor + foot, lift, key: self.float(Key, first + at) }
                },
            ),
        }
        if let Some(hanging @ Hanging { slots, tree, transforms, serial, .. }) = &self.hanging {
            if let Some(ranks) = keys.ranks_for(self.sorting) {
                ranks.extend(kept.map(|at| tree.rank(slots[first + at], *serial)));
            }
            if !transforms.crops.is_empty() {
                keys.crops.extend(kept.map(|at| hanging.parent(first + at).crop));
            }
        }
    }

    /// Leaves `keys` with one for each row.
    pub fn keys_of_all(&self, count: usize, mut lookout: Option<&mut Lookout>, keys: &mut Keys) {
        keys.clear(self.sorting, count);
        for first in (0..count).step_by(BLOCK) {
            self.push_keys(first, Places::first(count - first), lookout.as_deref_mut(), keys);
        }
    }

    #[inline(always)]
    fn float(&self, attribute: Attribute, row: usize) -> f32 {
        self.pages[attribute as usize].float(row)
    }
}
