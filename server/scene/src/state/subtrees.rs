//! Removing all that hangs from nodes that have gone.

use foldhash::HashSet;
use multiplane_proto::columns::Attribute;
use multiplane_proto::{BatchKind, Error};

use super::{Batch, Name, Scene};

/// Generations that are each found by a scan. The rest of a deeper subtree is found through an index.
const SCANNED: usize = 6;
/// With no more ids than this, a vectorised scan for each beats a look-up for every row.
const FEW: usize = 8;

impl Scene {
    /// Returns whether that removed any nodes.
    pub(super) fn remove_doomed(&mut self) -> Result<bool, Error> {
        if self.doomed.is_empty() {
            return Ok(false);
        }
        let hangs = |batch: &Batch| batch.column(Attribute::Parent).only_value() != Some([0; 2]);
        let hanging = self.batches.iter().filter(|(_, batch)| hangs(batch));
        let (tables, others): (Vec<_>, Vec<_>) =
            hanging.map(|(id, batch)| (id, batch.kind)).partition(|&(_, kind)| kind == BatchKind::Nodes);
        self.charge(self.batches.len())?;

        let mut generation: HashSet<Name> = self.doomed.drain(..).collect();
        let (mut gone, mut any_nodes) = (generation.clone(), false);
        for depth in 0.. {
            if generation.is_empty() {
                break;
            } else if depth == SCANNED {
                self.add_descendants(tables.iter().map(|&(id, _)| id), &mut generation)?;
                gone.extend(&generation);
            }
            for &(id, _) in &tables {
                self.remove_children(id, &generation)?;
            }
            any_nodes |= !self.doomed.is_empty();
            generation = self.doomed.drain(..).filter(|&name| gone.insert(name)).collect();
        }
        others.into_iter().try_for_each(|(id, _)| self.remove_children(id, &gone))?;
        Ok(any_nodes)
    }

    /// Notes the names of rows that have been removed, if they are nodes.
    pub(super) fn doom(&mut self, id: u32, rows: &[u32]) {
        let Some(batch) = self.batches.get(id).filter(|batch| batch.kind == BatchKind::Nodes) else { return };
        let names: Vec<_> =
            rows.iter().map(|&row| self.name_in(batch, Attribute::Id, row as usize)).collect();
        self.doomed.extend(names.into_iter().filter(|name| name.id != 0));
    }

    fn remove_children(&mut self, id: u32, parents: &HashSet<Name>) -> Result<(), Error> {
        let Some(batch) = self.batches.get(id) else { return Ok(()) };
        let is_child = |row: &u32| {
            let name = self.name_in(batch, Attribute::Parent, *row as usize);
            (parents.contains(&name) || parents.contains(&name.shared())) && batch.is_live(*row)
        };
        let (stored, column) = (batch.stored(), batch.column(Attribute::Parent));
        let (mut rows, work): (Vec<u32>, _) = if parents.len() <= FEW {
            let candidates = parents.iter().flat_map(|parent| column.rows_with(stored, parent.id));
            (candidates.filter(is_child).collect(), parents.len() * stored / 64)
        } else {
            ((0..stored as u32).filter(is_child).collect(), stored / 2)
        };
        rows.sort_unstable();
        rows.dedup();
        if !rows.is_empty() {
            self.doom(id, &rows);
            self.batch_mut("", id)?.forget(&rows);
            self.settings.rows -= rows.len();
        }
        self.charge(work + 1)
    }

    fn add_descendants(
        &mut self,
        tables: impl Iterator<Item = u32>,
        names: &mut HashSet<Name>,
    ) -> Result<(), Error> {
        let mut pairs = Vec::new();
        for batch in tables.filter_map(|id| self.batches.get(id)) {
            let pair =
                |row: u32| [Attribute::Parent, Attribute::Id].map(|it| self.name_in(batch, it, row as usize));
            pairs.extend((0..batch.stored() as u32).filter(|&row| batch.is_live(row)).map(pair));
        }
        pairs.sort_unstable();
        let mut waiting: Vec<Name> = names.iter().copied().collect();
        while let Some(name) = waiting.pop() {
            let is_shared = name == name.shared();
            let first = Name { world: if is_shared { 0 } else { name.world }, ..name };
            let from = &pairs[pairs.partition_point(|[parent, _]| *parent < first)..];
            let children = from.iter().take_while(|[parent, _]| *parent <= name);
            waiting.extend(
                children.map(|&[_, child]| child).filter(|&child| child.id != 0 && names.insert(child)),
            );
        }
        self.charge(pairs.len())
    }
}
