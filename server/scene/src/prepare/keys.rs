//! What quads are sorted by.

use std::hint::select_unpredictable;

use glam::DVec2;

use super::place::Places;
use super::upright::BLOCK;
use super::walls::{Feet, Lookout};
use crate::ordered::ordered;
use crate::state::Transform;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Declared,
    /// Members take turns in the tree's order, so ranks are the keys.
    Tree,
    Key,
    /// The layer holds only batches, with their origins at one height, so a row's own y is its key.
    Y,
    /// By the ground's y on the plane, which f32 may not hold exactly, and then perhaps by z.
    Depth {
        by_z: bool,
    },
    /// From the point that depths count from.
    Distance,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sorting {
    pub order: Order,
    /// Ties go by rank, since the tree's order is not that of declaration.
    pub ranked: bool,
    /// Each member is in order already, so they need only be merged.
    pub merged: bool,
}

/// What something is sorted by.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// The ground under it, from the point that depths count from.
    pub foot: DVec2,
    pub lift: f64,
    pub key: f32,
}

/// One quad's. They compare as they draw.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    rounded: u32,
    tie: u64,
    rank: u32,
}

/// The keys of each quad of a run, as integers in the order of their floats. A list that is not needed is empty.
#[derive(Default)]
pub(super) struct Keys {
    pub rounded: Vec<u32>,
    /// With `Order::Depth`: what decides between keys that are equal once rounded.
    ties: Vec<u64>,
    ranks: Vec<u32>,
    /// For sprites that are still to be cut.
    pub crops: Vec<u32>,
}

impl Sorting {
    pub const DECLARED: Sorting = Sorting { order: Order::Declared, ranked: false, merged: false };
}

impl Standing {
    /// `anchor` is the plane's origin, from the point that depths count from.
    #[inline(always)]
    pub fn of(node: &Transform, anchor: DVec2) -> Standing {
        Standing { foot: anchor + node.foot, lift: node.lift, key: node.key }
    }
}

impl Keys {
    pub fn clear(&mut self, sorting: Sorting, rows: usize) {
        self.rounded.clear();
        self.ties.clear();
        self.ranks.clear();
        self.crops.clear();
        self.rounded.reserve(rows);
        self.ties.reserve(if matches!(sorting.order, Order::Depth { .. }) { rows } else { 0 });
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Key {
        let word = |words: &[u32]| words.get(at).copied().unwrap_or(0);
        Key {
            rounded: word(&self.rounded),
            tie: self.ties.get(at).copied().unwrap_or(0),
            rank: word(&self.ranks),
        }
    }

    /// What all quads have to decide between equal keys, if that is the same for each.
    pub fn only_tie(&self) -> Option<u64> {
        let first = self.ties.first().copied().unwrap_or(0);
        (self.ranks.is_empty() && self.ties.iter().fold(true, |same, &tie| same & (tie == first)))
            .then_some(first)
    }

    /// Gives a key to all of `count` quads that have none yet.
    #[inline(always)]
    pub fn pad_with(&mut self, key: Key, sorting: Sorting, count: usize) {
        if sorting.order != Order::Declared {
            self.rounded.resize(count, key.rounded);
            self.ties.resize(if matches!(sorting.order, Order::Depth { .. }) { count } else { 0 }, key.tie);
            self.ranks.resize(if sorting.ranked { count } else { 0 }, key.rank);
        }
    }

    /// The list that ranks go in, if they matter.
    #[inline(always)]
    pub fn ranks_for(&mut self, sorting: Sorting) -> Option<&mut Vec<u32>> {
        if sorting.order == Order::Tree {
            Some(&mut self.rounded)
        } else {
            sorting.ranked.then_some(&mut self.ranks)
        }
    }

    /// Gives a rank to all of `count` quads that have none yet.
    pub fn pad_ranks(&mut self, sorting: Sorting, rank: u32, count: usize) {
        self.ranks_for(sorting).into_iter().for_each(|ranks| ranks.resize(count, rank));
    }

    /// For some things of a block.
    #[inline(always)]
    pub fn push_each(
        &mut self,
        order: Order,
        kept: Places,
        lookout: Option<&mut Lookout>,
        standing: impl Fn(usize) -> Standing,
    ) {
        match order {
            Order::Declared | Order::Tree => {}
            Order::Key => kept.for_each(|at| self.push(standing(at).key)),
            Order::Y => kept.for_each(|at| self.push(standing(at).foot.y as f32)),
            Order::Distance => kept.for_each(|at| {
                self.push(-standing(at).foot.map(|side| side * side).element_sum().sqrt() as f32)
            }),
            Order::Depth { .. } if kept.0 == 0 => {}
            Order::Depth { by_z } => {
                let mut feet = Feet {
                    xs: [0.0; BLOCK],
                    ys: [0.0; BLOCK],
                    zs: [0.0; BLOCK],
                    limits: [f64::INFINITY; BLOCK],
                };
                for at in kept {
                    let Standing { foot, lift, .. } = standing(at);
                    (feet.xs[at], feet.ys[at], feet.zs[at]) = (foot.x, foot.y, lift as f32);
                }
                if let Some(lookout) = lookout {
                    lookout.look(&mut feet, kept);
                }
                kept.for_each(|at| {
                    self.push_sprite(feet.ys[at], feet.limits[at], if by_z { feet.zs[at] } else { 0.0 })
                });
            }
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: f32) {
        self.rounded.push(ordered(key));
    }

    /// With a finite `limit`, it goes just under the tiles of that depth, which is less than its own.
    #[inline(always)]
    fn push_sprite(&mut self, depth: f64, limit: f64, z: f32) {
        let held_back = limit < f64::INFINITY;
        let rounded =
            f64::from_bits(select_unpredictable(held_back, limit.to_bits(), depth.to_bits())) as f32;
        self.push_both(
            ordered(rounded) - u32::from(held_back),
            ordered((depth - f64::from(rounded)) as f32),
            z,
        );
    }

    /// Under any sprite of the same depth.
    #[inline(always)]
    pub fn push_tile(&mut self, depth: f64, z: f32) {
        self.push_both(ordered(depth as f32), 0, z);
    }

    /// Under everything else.
    pub fn push_backdrop(&mut self, order: Order) {
        match order {
            Order::Declared | Order::Tree => {}
            Order::Key | Order::Y | Order::Distance => self.push(f32::NEG_INFINITY),
            Order::Depth { .. } => self.push_tile(f64::NEG_INFINITY, 0.0),
        }
    }

    #[inline(always)]
    fn push_both(&mut self, rounded: u32, rest: u32, z: f32) {
        self.rounded.push(rounded);
        self.ties.push(u64::from(rest) << 32 | u64::from(ordered(z)));
    }
}
