//! Building a tree from the top down.
//!
//! Boxes are cut at medians, so the time and the depth are the same however they lie. Those that are large beside their
//! neighbours get a branch of their own, where they stretch no leaf of small ones.

use glam::Vec3;

use super::super::Object;
use super::super::boxes::{Boxes, list_groups};
use super::Tree;
use super::arena::Arena;
use super::node::{Item, Seat, WIDTH};
use crate::space::Bounds;

/// A node is built with this many entries. The spare lane is for the large boxes, or for one that is put in later.
const FILL: usize = WIDTH - 1;

impl Tree {
    pub fn build(batches: &[Boxes], homes: usize) -> Tree {
        let mut tree = Tree { roots: vec![None; homes], ..Tree::default() };
        tree.seats.extend(batches.iter().map(|boxes| (boxes.id, vec![Seat::NONE; boxes.rows])));
        let (mut groups, mut items) = (Vec::new(), Vec::new());
        list_groups(batches.iter().enumerate(), &mut groups);
        // Twice the room that it needs, which takes no memory until it is used. Growing would copy all nodes in one frame.
        let rows: usize = batches.iter().map(|boxes| boxes.rows).sum();
        tree.nodes = Arena::with_room(2 * rows / (FILL - 2) + groups.len().min(homes));
        for groups in groups.chunk_by(|a, b| a.home == b.home) {
            items.clear();
            items.reserve_exact(groups.iter().map(|group| group.places.len()).sum());
            for group in groups {
                let boxes = &batches[group.batch as usize];
                let rows = group
                    .places
                    .clone()
                    .map(|place| boxes.order().get(place as usize).copied().unwrap_or(place));
                let all =
                    rows.map(|row| Item { bounds: boxes.get(row), entry: Object { batch: boxes.id, row } });
                items.extend(all.filter(|item| !item.bounds.is_empty()));
            }
            if !items.is_empty() {
                tree.count += items.len();
                tree.grow(&mut items, Seat::root_of(groups[0].home));
            }
        }
        tree
    }

    /// Makes a node of some items, and returns it as an entry for another.
    fn grow(&mut self, items: &mut [Item], above: Seat) -> Item {
        let node = self.make(items.len() <= WIDTH, above);
        if items.len() <= WIDTH {
            return self.fill(node, items);
        }
        let (mut children, mut count) = ([items[0]; WIDTH], 0);
        let mut adopt = |items: &mut [Item]| {
            children[count] = self.grow(items, Seat::NONE);
            count += 1;
        };
        let (small, large) = set_large_apart(items);
        let mut each = FILL;
        while each * FILL < small.len() {
            each *= FILL;
        }
        divide(small, each, &mut adopt);
        if !large.is_empty() {
            adopt(large);
        }
        self.fill(node, &children[..count])
    }
}

/// Cuts items into parts of at most `each`.
fn divide(items: &mut [Item], each: usize, take: &mut impl FnMut(&mut [Item])) {
    if items.len() <= each {
        return take(items);
    }
    let (first, second) = cut(items, items.len().div_ceil(each) / 2 * each);
    divide(first, each, take);
    divide(second, each, take);
}

/// The first `count` along the axis on which they are most spread out, and the others.
pub(super) fn cut(items: &mut [Item], count: usize) -> (&mut [Item], &mut [Item]) {
    let axis = spread(items).max_position();
    let key = |Item { bounds, .. }: &Item| bounds.least.as_ref()[axis] + bounds.most.as_ref()[axis];
    items.select_nth_unstable_by(count, |a, b| key(a).total_cmp(&key(b)));
    items.split_at_mut(count)
}

/// The small and the large. None counts as large if many would.
fn set_large_apart(items: &mut [Item]) -> (&mut [Item], &mut [Item]) {
    let (largest, mut small) = (spread(items).max_element() / 4.0, items.len());
    for at in (0..items.len()).rev() {
        if (items[at].bounds.most - items[at].bounds.least).max_element() > largest {
            small -= 1;
            items.swap(at, small);
        }
    }
    items.split_at_mut(if 4 * small < 3 * items.len() { items.len() } else { small })
}

/// How far apart their middles are. Only a few are looked at, which is quick, and seldom takes in one that is far away.
fn spread(items: &[Item]) -> Vec3 {
    // Multiples of the golden ratio are evenly spread, and fall in with no pattern in the rows.
    let place = |at: u32| (u64::from(at.wrapping_mul(0x9e37_79b9)) * items.len() as u64) >> 32;
    let few = (0..16).map(|at| items[place(at) as usize].bounds);
    let middles = Bounds::of(few.map(|bounds| (bounds.least + bounds.most) / 2.0));
    middles.most - middles.least
}
