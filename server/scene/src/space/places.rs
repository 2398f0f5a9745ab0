//! Where all nodes are in 3D. The answer is kept, and worked out again only for the batches of nodes that have changed
//! and the nodes below those that have moved.

use std::sync::{Arc, Weak};

use glam::{DAffine3, DVec3};
use multiplane_proto::columns::Attribute::{Orientation, Position, Scale};

use super::Rows;
use crate::state::pages::read;
use crate::state::{Column, NONE, Scene, Tree, rest_of};

#[derive(Default)]
pub(crate) struct Places {
    /// By slot: its transform within its parent and in the world, and the generation in which that last changed.
    own: Vec<DAffine3>,
    all: Vec<DAffine3>,
    moved: Vec<u64>,
    /// For each of the tree's tables, the latest of those.
    tables_moved: Vec<u64>,
    generation: u64,
    /// How many the last update worked out.
    pub worked_out: usize,
    tree: Weak<Tree>,
    /// For each of the tree's tables, what its transforms were made from, and its origin unless it was gliding.
    seen: Vec<(Vec<Column>, Option<DVec3>)>,
    buffers: [Vec<u32>; 2],
}

impl Places {
    /// No slot gives the identity.
    #[inline(always)]
    pub fn of(&self, slot: u32) -> &DAffine3 {
        self.all.get(slot as usize).unwrap_or(&DAffine3::IDENTITY)
    }

    /// It grows whenever a node moves, and when the tree is built again, which gives nodes other slots.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    #[inline(always)]
    pub fn has_moved_since(&self, slot: u32, generation: u64) -> bool {
        self.moved.get(slot as usize).is_some_and(|&moved| moved > generation)
    }

    pub fn has_any_moved_since(&self, tables: &[u32], generation: u64) -> bool {
        tables.iter().any(|&table| self.tables_moved[table as usize] > generation)
    }

    /// To the time that is drawn.
    pub fn update(&mut self, scene: &Scene) {
        let (tree, next) = (&*scene.tree, self.generation + 1);
        self.worked_out = 0;
        if self.tree.as_ptr() != Arc::as_ptr(&scene.tree) {
            let count = tree.nodes.len();
            (self.own, self.all) = (vec![DAffine3::IDENTITY; count], vec![DAffine3::IDENTITY; count]);
            (self.moved, self.seen) = (vec![next; count], vec![Default::default(); tree.tables.len()]);
            self.tables_moved = vec![next; tree.tables.len()];
            (self.tree, self.generation) = (Arc::downgrade(&scene.tree), next);
        }
        for (table, (columns, origin)) in tree.tables.iter().zip(&mut self.seen) {
            let Some(batch) = scene.batches.get(table.batch) else { continue };
            let watched =
                [Position, Orientation, Scale].into_iter().flat_map(|it| [it as usize, rest_of(it)]);
            let now = Some(batch.place.origin_3d).filter(|_| !scene.is_gliding(batch));
            if batch.columns_differ_from(columns, watched) | (std::mem::replace(origin, now) != now)
                || now.is_none()
            {
                let slots = &tree.slots[table.rows.clone()];
                for (rows, world) in scene.stretches(batch, 0..slots.len()) {
                    let pages = read(
                        batch.kind,
                        &batch.columns,
                        &[],
                        rows.clone(),
                        scene.gliding(batch, world),
                        &mut self.buffers,
                    );
                    let read = Rows { pages: &pages, origin: scene.origin_3d(batch, world) };
                    for (row, &slot) in slots[rows].iter().enumerate() {
                        let own = read.transform(row);
                        if std::mem::replace(&mut self.own[slot as usize], own) != own {
                            (self.moved[slot as usize], self.generation) = (next, next);
                        }
                    }
                }
            }
        }
        for (slot, node) in tree.nodes.iter().enumerate().take_while(|_| self.generation == next) {
            if self.moved[slot] == next || node.parent != NONE && self.moved[node.parent as usize] == next {
                let above = self.all.get(node.parent as usize);
                self.all[slot] = above.map_or(self.own[slot], |above| *above * self.own[slot]);
                (self.moved[slot], self.tables_moved[node.table as usize]) = (next, next);
                self.worked_out += 1;
            }
        }
    }
}
