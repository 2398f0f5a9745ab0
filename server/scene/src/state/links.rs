//! Where the rows of a batch are in the tree and among the layers, if they are not all in one place. This is
//! worked out when something that decides it changes, and never reorders the rows themselves.

use std::ops::Range;
use std::sync::Arc;

use multiplane_proto::columns::Attribute::{self, *};
use multiplane_proto::columns::NO_LAYER;
use multiplane_proto::{BatchKind, Error};

use super::placement::Named;
use super::tree::{fault, orphan};
use super::{Batch, NONE, Scene, Tree};

/// A batch's rows by section, and in each in the tree's order. Those of a 3D kind have no order and no sections.
pub(crate) struct Links {
    /// The row at each place. It is empty if the rows are in that order already.
    pub rows: Vec<u32>,
    /// The slot that the row at each place hangs from.
    pub nodes: Vec<u32>,
    pub sections: Vec<(Section, Range<usize>)>,
    /// The tree's tables that those slots are in.
    pub tables: Vec<u32>,
}

/// What rows that are drawn together have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Section {
    pub world: u32,
    pub layer: i32,
    pub scope: u32,
    /// They have their layer from an ancestor, and are sorted by that.
    pub led: bool,
}

impl Batch {
    fn needs_links(&self) -> bool {
        let is_set = |it: Attribute| self.column(it).only_value() != Some([it.layout().default; 2]);
        self.kind != BatchKind::Nodes && [Parent, Layer, Group].into_iter().any(is_set)
    }

    /// Whether each row has the same place in the tree and among the layers in both.
    fn is_shaped_like(&self, other: &Batch) -> bool {
        let shape = |batch: &Batch| {
            (batch.place.serial, batch.rows(), batch.all_worlds, batch.place.layer, batch.place.named)
        };
        let names: &[Attribute] = if self.kind == BatchKind::Nodes { &[Id, Effect] } else { &[] };
        shape(self) == shape(other)
            && [Parent, Layer, Group, World]
                .iter()
                .chain(names)
                .all(|&it| self.column(it).is_the_same(other.column(it)))
    }
}

impl Scene {
    /// Brings the tree and the links up to date with a transaction's changes. The batches are settled.
    pub(super) fn link(&mut self) -> Result<(), Error> {
        let is_nodes = |batch: Option<&Batch>| batch.is_some_and(|batch| batch.kind == BatchKind::Nodes);
        let regrouped = self.groups.changes().any(|(_, before, after)| before.is_some() && before != after);
        let rebuild = regrouped
            || self.effects.changes().any(|(.., after)| after.is_none())
            || self
                .batches
                .changes()
                .any(|(_, before, after)| (is_nodes(before) || is_nodes(after)) && differ(before, after));
        if rebuild {
            let mut tree = Tree::named(self)?;
            self.doomed = tree.lost_from(&self.tree);
            if self.remove_doomed()? {
                self.settle_batches();
                tree = Tree::named(self)?;
            }
            let tree = Arc::new(tree.join(self)?);
            self.tree_before.get_or_insert(std::mem::replace(&mut self.tree, tree));
        }

        let reshaped = self.batches.changes().filter(|&(_, before, after)| differ(before, after));
        let mut stale: Vec<u32> = reshaped.map(|(id, ..)| id).collect();
        stale.extend(self.links.iter().take_while(|_| rebuild).map(|(id, _)| id));
        stale.sort_unstable();
        stale.dedup();
        for id in stale {
            match self.batches.get(id).filter(|batch| batch.needs_links()) {
                Some(batch) => self.links.insert(id, Arc::new(self.links_of(id, batch)?), "batches")?,
                None => _ = self.links.remove(id),
            }
        }
        Ok(())
    }

    fn links_of(&self, id: u32, batch: &Batch) -> Result<Links, Error> {
        let (tree, mut last) = (&*self.tree, NONE);
        let mut placed = Vec::with_capacity(batch.rows());
        for row in 0..batch.rows() {
            let name = self.name_in(batch, Parent, row);
            let slot = match name.id {
                0 => NONE,
                // Rows tend to come in the order of their nodes.
                _ if tree.node(last.wrapping_add(1)).name == name => last.wrapping_add(1),
                _ => tree.find(name).ok_or_else(|| orphan(id, row, name))?,
            };
            let (node, named) = (tree.node(slot), self.named_layer(id, batch, row)?);
            let (layer, led) =
                if named == NO_LAYER { (node.layer, node.leader != NONE) } else { (named, false) };
            // In an image of its own, a light would cover other lights, and meet no normals.
            let scope = if batch.kind == BatchKind::Lights { NONE } else { node.scope };
            let section = Section { world: name.world, layer, scope, led };
            placed.push((section, tree.rank(slot, batch.place.serial), row as u32, slot));
            last = slot;
        }
        let mut rows = Vec::new();
        if !batch.kind.is_3d() && !placed.is_sorted() {
            placed.sort_unstable();
            rows.extend(placed.iter().map(|&(_, _, row, _)| row));
        }
        let mut end = 0;
        let sections =
            placed.chunk_by(|a, b| a.0 == b.0).take_while(|_| !batch.kind.is_3d()).map(|section| {
                end += section.len();
                (section[0].0, end - section.len()..end)
            });
        let nodes: Vec<u32> = placed.iter().map(|&(.., slot)| slot).collect();
        let mut tables: Vec<u32> =
            nodes.iter().filter(|&&slot| slot != NONE).map(|&slot| tree.node(slot).table).collect();
        tables.dedup();
        tables.sort_unstable();
        tables.dedup();
        Ok(Links { rows, sections: sections.collect(), nodes, tables })
    }

    /// The layer that a row or its batch names, or [`NO_LAYER`].
    #[inline(always)]
    pub(super) fn named_layer(&self, id: u32, batch: &Batch, row: usize) -> Result<i32, Error> {
        let grouped = match batch.column(Group).get(row)[0] {
            0 if batch.place.named == Named::Nothing => NO_LAYER,
            0 => batch.place.layer,
            group => {
                self.layer_of_group("", group).map_err(|error| fault(error.code(), id, row, error.rule))?
            }
        };
        Ok(Some(batch.column(Layer).get(row)[0] as i32).filter(|&layer| layer != NO_LAYER).unwrap_or(grouped))
    }
}

fn differ(before: Option<&Batch>, after: Option<&Batch>) -> bool {
    before.zip(after).is_none_or(|(before, after)| !before.is_shaped_like(after))
}
