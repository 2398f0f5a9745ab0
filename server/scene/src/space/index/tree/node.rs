//! A node of the tree: up to fifteen boxes, and what is in each.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::super::Object;
use super::super::block::{Block, LANES, NOWHERE, ones};
use crate::space::Bounds;

/// The room of a sixteenth entry goes to the rest of the node.
pub(super) const WIDTH: usize = 2 * LANES - 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// Lanes that are not in use are nowhere.
    pub blocks: [Block; 2],
    pub contents: Contents,
}

/// All that is read of a node which is wholly inside of a volume.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Contents {
    /// Unless it is a leaf, each `row` is the number of a node.
    pub entries: [Object; WIDTH],
    pub above: Seat,
    /// A bit for each lane that is in use.
    pub used: u16,
    /// 1 or 0.
    leaf: u16,
}

const _: () = assert!(size_of::<Node>() == 512);

/// A lane of a node, or for a root its home.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Seat(u32);

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub bounds: Bounds,
    pub entry: Object,
}

impl Seat {
    const ROOT: u32 = 1 << 31;
    pub const NONE: Seat = Seat(u32::MAX);

    pub fn new(node: usize, lane: usize) -> Seat {
        Seat((node * 2 * LANES + lane) as u32)
    }

    pub fn root_of(home: u32) -> Seat {
        Seat(Seat::ROOT | home)
    }

    /// Its node and its lane, if it has any.
    #[inline(always)]
    pub fn place(self) -> Option<(usize, usize)> {
        (self.0 < Seat::ROOT).then_some((self.0 as usize / (2 * LANES), self.0 as usize % (2 * LANES)))
    }

    /// Of a root's.
    pub fn home(self) -> u32 {
        self.0 & !Seat::ROOT
    }
}

impl Contents {
    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.leaf != 0
    }
}

impl Item {
    pub fn of_node(node: usize, bounds: Bounds) -> Item {
        Item { bounds, entry: Object { batch: 0, row: node as u32 } }
    }
}

impl Node {
    pub fn new(is_leaf: bool, above: Seat) -> Node {
        let entries = [Object { batch: 0, row: 0 }; WIDTH];
        Node {
            blocks: [Block::EMPTY; 2],
            contents: Contents { entries, above, used: 0, leaf: is_leaf.into() },
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Bounds {
        self.blocks[lane / LANES].get(lane % LANES)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Bounds) {
        self.blocks[lane / LANES].set(lane % LANES, bounds);
    }

    pub fn vacate(&mut self, lane: usize) {
        self.set(lane, NOWHERE);
        self.contents.used &= !(1 << lane);
    }

    pub fn free_lane(&self) -> Option<usize> {
        Some(self.contents.used.trailing_ones() as usize).filter(|&lane| lane < WIDTH)
    }

    #[inline(always)]
    pub fn child(&self, lane: usize) -> usize {
        self.contents.entries[lane].row as usize
    }

    /// The box round all of its own.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let least = |axis: usize| {
            let [a, b, c, d] = self.side(axis);
            a.min(b).min(c.min(d)).min_element()
        };
        let most = |axis: usize| {
            let [a, b, c, d] = self.side(3 + axis);
            a.max(b).max(c.max(d)).max_element()
        };
        Bounds { least: Vec3::new(least(0), least(1), least(2)), most: Vec3::new(most(0), most(1), most(2)) }
    }

    /// The lane in which a box would do least harm: it would be tested whenever that is in view, and if that must grow, so
    /// would all else in it.
    pub fn best_lane(&self, bounds: Bounds) -> usize {
        let mut harm = [Vec4::ZERO; 4];
        for axis in 0..3 {
            let (from, to) = (Vec4::splat(bounds.least[axis]), Vec4::splat(bounds.most[axis]));
            for ((harm, least), most) in harm.iter_mut().zip(self.side(axis)).zip(self.side(3 + axis)) {
                *harm += most - least + ((least - from).max(Vec4::ZERO) + (to - most).max(Vec4::ZERO)) * 8.0;
            }
        }
        let harm: [f32; 2 * LANES] = bytemuck::cast(harm);
        ones(self.contents.used)
            .reduce(|best, lane| if harm[lane] < harm[best] { lane } else { best })
            .unwrap_or(0)
    }

    #[inline(always)]
    fn side(&self, side: usize) -> [Vec4; 4] {
        bytemuck::cast([self.blocks[0].0[side], self.blocks[1].0[side]])
    }
}

/// The measure of a box's size. Unlike its area or its volume it cannot overflow, and is not 0 for things in a line.
#[inline(always)]
pub(super) fn girth(bounds: Bounds) -> f32 {
    (bounds.most - bounds.least).element_sum()
}
