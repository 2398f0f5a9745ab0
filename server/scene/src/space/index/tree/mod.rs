//! The bounding volume hierarchy, and changing it a box at a time.
//!
//! It has a root for each home. Every node has up to fifteen boxes, which are tested together. A box that moves a little is
//! changed where it is, and the nodes above are refitted. One that would stretch a node too far is put in again from the root,
//! and nodes that overflow are split.

mod arena;
mod backlog;
mod build;
mod builder;
mod node;
mod walk;

use foldhash::HashMap;

use self::arena::Arena;
pub(super) use self::backlog::Backlog;
pub(super) use self::builder::Building;
use self::node::{Item, Node, Seat, WIDTH, girth};
use super::Object;
use super::block::ones;
use crate::space::Bounds;

/// How many times its first girth a node may grow to. With more, searches test more boxes. With less, more are put in again.
const STRETCH: f32 = 1.4;

#[derive(Default)]
pub(super) struct Tree {
    nodes: Arena,
    /// For each node, the girth past which it is overgrown.
    limits: Vec<f32>,
    unused: Vec<usize>,
    /// By home.
    roots: Vec<Option<u32>>,
    /// For each batch, where each of its rows is. A hidden row is not in the tree.
    seats: HashMap<u32, Vec<Seat>>,
    /// How many objects it holds.
    count: usize,
    /// How many have been put in or taken out since it was built, or are under overgrown nodes.
    wear: usize,
}

impl Tree {
    pub fn has_decayed(&self) -> bool {
        self.wear > self.count / 2 + WIDTH
    }

    /// Gives an object another box, or none. Returns whether it had to leave its leaf.
    #[inline]
    fn place(&mut self, object: Object, seat: Seat, bounds: Bounds, home: u32) -> bool {
        if let Some((leaf, lane)) = seat.place() {
            if may_stay(&self.nodes, self.roots.len(), leaf, bounds, home) && self.shift(leaf, lane, bounds) {
                return false;
            }
            self.remove(seat);
            self.seat(object, Seat::NONE);
        }
        if !bounds.is_empty() {
            self.insert(Item { bounds, entry: object }, home);
        }
        seat != Seat::NONE
    }

    /// Changes a box where it is, and returns whether that was near enough. If not, it must be removed.
    #[inline]
    fn shift(&mut self, leaf: usize, lane: usize, bounds: Bounds) -> bool {
        self.nodes[leaf].set(lane, bounds);
        let Some((parent, lane)) = self.nodes[leaf].contents.above.place() else { return true };
        let outer = self.nodes[parent].get(lane);
        let grown = outer.joined(bounds);
        grown == outer || girth(grown) <= 2.0 * self.limits[leaf] && self.refit(leaf, false)
    }

    /// Fits the boxes above a node to it. Returns whether none has outgrown its limit, which `makes_room` raises if need be.
    fn refit(&mut self, mut node: usize, makes_room: bool) -> bool {
        let mut fits = true;
        while let Some((parent, lane)) = self.nodes[node].contents.above.place() {
            let (bounds, limit) = (self.nodes[node].bounds(), &mut self.limits[node]);
            if bounds == self.nodes[parent].get(lane) {
                break;
            } else if girth(bounds) > *limit {
                fits = false;
                *limit = if makes_room { girth(bounds) * (1.0 + STRETCH) / 2.0 } else { *limit };
            }
            self.nodes[parent].set(lane, bounds);
            node = parent;
        }
        fits
    }

    fn insert(&mut self, item: Item, home: u32) {
        let root = self.roots[home as usize];
        let mut node = root.map_or_else(|| self.make(true, Seat::root_of(home)), |root| root as usize);
        while !self.nodes[node].contents.is_leaf() {
            node = self.nodes[node].child(self.nodes[node].best_lane(item.bounds));
        }
        self.add(node, item);
        (self.count, self.wear) = (self.count + 1, self.wear + 1);
    }

    fn add(&mut self, node: usize, item: Item) {
        if let Some(lane) = self.nodes[node].free_lane() {
            self.put(node, lane, item);
            self.refit(node, true);
            return;
        }
        let (old, mut items) = (self.nodes[node], [item; WIDTH + 1]);
        for (lane, item) in items[..WIDTH].iter_mut().enumerate() {
            *item = Item { bounds: old.get(lane), entry: old.contents.entries[lane] };
        }
        let (first, second) = build::cut(&mut items, WIDTH.div_ceil(2));
        let (parent, lane) =
            old.contents.above.place().unwrap_or_else(|| (self.make(false, old.contents.above), 0));
        self.nodes[node] = Node::new(old.contents.is_leaf(), Seat::NONE);
        let sibling = self.make(old.contents.is_leaf(), Seat::NONE);
        let (first, second) = (self.fill(node, first), self.fill(sibling, second));
        self.put(parent, lane, first);
        self.add(parent, second);
    }

    /// Takes an object out. Its entry in `seats` is left as it is.
    fn remove(&mut self, mut seat: Seat) {
        if seat == Seat::NONE {
            return;
        }
        (self.count, self.wear) = (self.count - 1, self.wear + 1);
        while let Some((node, lane)) = seat.place() {
            self.nodes[node].vacate(lane);
            if self.nodes[node].contents.used != 0 {
                self.refit(node, false);
                return;
            }
            self.unused.push(node);
            seat = self.nodes[node].contents.above;
        }
        self.roots[seat.home() as usize] = None;
    }

    /// Fits every box to what is under it, after many leaves have been written to.
    fn refit_all(&mut self) {
        let roots = std::mem::take(&mut self.roots);
        let overgrown: usize = roots.iter().flatten().map(|&root| self.refit_below(root as usize)[1]).sum();
        (self.roots, self.wear) = (roots, self.wear.max(2 * overgrown));
    }

    /// Returns how many objects are under a node, and how many of those are under overgrown ones.
    fn refit_below(&mut self, node: usize) -> [usize; 2] {
        let contents = &self.nodes[node].contents;
        if contents.is_leaf() {
            return [contents.used.count_ones() as usize, 0];
        }
        ones(contents.used).fold([0; 2], |[all, overgrown], lane| {
            let child = self.nodes[node].child(lane);
            let ([count, worn], bounds) = (self.refit_below(child), self.nodes[child].bounds());
            self.nodes[node].set(lane, bounds);
            [all + count, overgrown + if girth(bounds) > self.limits[child] { count } else { worn }]
        })
    }

    /// An empty node, which is a root or has no seat yet.
    fn make(&mut self, is_leaf: bool, above: Seat) -> usize {
        let node = self.unused.pop().unwrap_or(self.nodes.len());
        if node == self.nodes.len() {
            self.nodes.push(Node::new(is_leaf, above));
            self.limits.push(0.0);
        } else {
            self.nodes[node] = Node::new(is_leaf, above);
        }
        if above != Seat::NONE {
            self.roots[above.home() as usize] = Some(node as u32);
        }
        node
    }

    /// Gives an empty node its entries, and returns it as an entry for another.
    fn fill(&mut self, node: usize, items: &[Item]) -> Item {
        items.iter().enumerate().for_each(|(lane, &item)| self.put(node, lane, item));
        let bounds = self.nodes[node].bounds();
        self.limits[node] = girth(bounds) * STRETCH;
        Item::of_node(node, bounds)
    }

    #[inline]
    fn put(&mut self, node: usize, lane: usize, Item { bounds, entry }: Item) {
        self.nodes[node].set(lane, bounds);
        let contents = &mut self.nodes[node].contents;
        (contents.entries[lane], contents.used) = (entry, contents.used | 1 << lane);
        if contents.is_leaf() {
            self.seat(entry, Seat::new(node, lane));
        } else {
            self.nodes[entry.row as usize].contents.above = Seat::new(node, lane);
        }
    }

    #[inline]
    fn seat(&mut self, object: Object, seat: Seat) {
        if let Some(seats) = self.seats.get_mut(&object.batch) {
            seats[object.row as usize] = seat;
        }
    }
}

/// Whether an object with a box and a home belongs under the root that a node is under.
#[inline(always)]
fn may_stay(nodes: &[Node], homes: usize, mut node: usize, bounds: Bounds, home: u32) -> bool {
    if homes == 1 || bounds.is_empty() {
        return !bounds.is_empty();
    }
    while let Some((parent, _)) = nodes[node].contents.above.place() {
        node = parent;
    }
    nodes[node].contents.above.home() == home
}
