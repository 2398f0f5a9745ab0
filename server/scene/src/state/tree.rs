//! The nodes of a scene in depth-first order, with what each inherits. It is built again only by a transaction
//! that changes its shape, and never by recursion, since a chain may be as deep as there are rows.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use multiplane_proto::columns::{Attribute, NO_LAYER};
use multiplane_proto::{BatchKind, Error, ErrorCode, limits};

use super::effect::Owner;
use super::{Batch, Scene};

/// No node. As a world, all of them.
pub(crate) const NONE: u32 = u32::MAX;

/// Other nodes are named by their *slots*, which are their places in the tree's order.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub name: Name,
    pub parent: u32,
    /// The layer that it or its nearest ancestor names, and which of them that is.
    pub layer: i32,
    pub leader: u32,
    /// The nearest that has an effect, of itself and its ancestors.
    pub scope: u32,
    pub effect: u32,
    /// A place among the tree's tables, and a row of that.
    pub table: u32,
    pub row: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    pub id: u32,
    pub world: u32,
}

/// A batch of nodes.
pub(crate) struct NodeTable {
    pub batch: u32,
    serial: u64,
    /// Its rows, among the tree's `slots`.
    pub rows: Range<usize>,
    /// The slots taken by the subtrees of the tables before it.
    before: u32,
    /// The other tables that its nodes have parents in.
    pub parents: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// In the order in which they were made.
    pub tables: Vec<NodeTable>,
    /// Of each table's rows in turn.
    pub slots: Vec<u32>,
    /// Whether any node has a parent.
    pub has_children: bool,
    /// Places in `slots`.
    by_name: HashMap<Name, u32>,
}

impl Name {
    /// The same id, in all worlds.
    pub fn shared(self) -> Name {
        Name { world: NONE, ..self }
    }
}

impl Node {
    /// What hangs from no node inherits from this.
    const ROOT: Node = Node {
        name: Name { id: 0, world: NONE },
        parent: NONE,
        layer: 0,
        leader: NONE,
        scope: NONE,
        effect: 0,
        table: NONE,
        row: 0,
    };
}

impl Tree {
    #[inline(always)]
    pub fn node(&self, slot: u32) -> &Node {
        self.nodes.get(slot as usize).unwrap_or(&Node::ROOT)
    }

    pub fn find(&self, name: Name) -> Option<u32> {
        self.place_of(name).map(|place| self.slots[place as usize])
    }

    /// Where something that hangs from a slot comes in the tree's order. What hangs from none comes by `serial`.
    #[inline(always)]
    pub fn rank(&self, slot: u32, serial: u64) -> u32 {
        if slot != NONE {
            return 2 * slot + 1;
        }
        let next = self.tables.get(self.tables.partition_point(|table| table.serial < serial));
        2 * next.map_or(self.nodes.len() as u32, |table| table.before)
    }

    fn place_of(&self, name: Name) -> Option<u32> {
        self.by_name.get(&name).or_else(|| self.by_name.get(&name.shared())).copied()
    }

    /// Names the scene's nodes. [`Tree::join`] does the rest.
    pub(super) fn named(scene: &Scene) -> Result<Tree, Error> {
        let mut batches: Vec<_> =
            scene.batches.iter().filter(|(_, batch)| batch.kind == BatchKind::Nodes).collect();
        batches.sort_unstable_by_key(|(_, batch)| batch.place.serial);
        let mut tree = Tree::default();
        tree.by_name.reserve(batches.iter().map(|(_, batch)| batch.rows()).sum());
        for (id, batch) in batches {
            let first = tree.nodes.len();
            for row in 0..batch.rows() {
                let name = scene.name_in(batch, Attribute::Id, row);
                if name.id == 0 {
                    return Err(fault(
                        ErrorCode::Missing,
                        id,
                        row,
                        "a node needs an `id` other than 0".into(),
                    ));
                } else if tree.by_name.insert(name, tree.nodes.len() as u32).is_some() {
                    return Err(twice(id, row, name));
                }
                tree.nodes.push(Node {
                    name,
                    table: tree.tables.len() as u32,
                    row: row as u32,
                    ..Node::ROOT
                });
            }
            let (serial, rows) = (batch.place.serial, first..tree.nodes.len());
            tree.tables.push(NodeTable { batch: id, serial, rows, before: 0, parents: Vec::new() });
        }
        let any_shared = tree.nodes.iter().any(|node| node.name.world == NONE);
        let clashes =
            |node: &&Node| node.name.world != NONE && tree.by_name.contains_key(&node.name.shared());
        match tree.nodes.iter().take_while(|_| any_shared).find(clashes) {
            Some(node) => Err(twice(tree.tables[node.table as usize].batch, node.row as usize, node.name)),
            None => Ok(tree),
        }
    }

    /// The nodes of an earlier tree that this one lacks.
    pub(super) fn lost_from(&self, earlier: &Tree) -> Vec<Name> {
        let any_shared = earlier.nodes.iter().any(|node| node.name.world == NONE);
        let ids: HashSet<u32> =
            self.nodes.iter().take_while(|_| any_shared).map(|node| node.name.id).collect();
        // One that was in all worlds may now be in each.
        let is_lost =
            |name: &Name| self.place_of(*name).is_none() && !(name.world == NONE && ids.contains(&name.id));
        earlier.nodes.iter().map(|node| node.name).filter(is_lost).collect()
    }

    /// Finds each node's parent, and puts them in order.
    pub(super) fn join(mut self, scene: &Scene) -> Result<Tree, Error> {
        let mut listed = std::mem::take(&mut self.nodes);
        // The first child and the next sibling of each.
        let mut family = vec![[NONE; 2]; listed.len()];
        for at in (0..self.tables.len()).rev() {
            let (id, rows, mut parents) = (self.tables[at].batch, self.tables[at].rows.clone(), Vec::new());
            let Some(batch) = scene.batches.get(id) else { continue };
            for (row, place) in rows.enumerate().rev() {
                let name = scene.name_in(batch, Attribute::Parent, row);
                if name.id != 0 {
                    let parent = self.place_of(name).ok_or_else(|| orphan(id, row, name))?;
                    family[place][1] = std::mem::replace(&mut family[parent as usize][0], place as u32);
                    (listed[place].parent, self.has_children) = (parent, true);
                    let table = listed[parent as usize].table;
                    parents.extend((table != at as u32 && parents.last() != Some(&table)).then_some(table));
                }
                let effect = batch.column(Attribute::Effect).get(row)[0];
                if effect != 0 && scene.effects.get(Owner::Id(effect)).is_none() {
                    return Err(fault(ErrorCode::UnknownId, id, row, format!("there is no effect {effect}")));
                }
                (listed[place].effect, listed[place].layer) = (effect, scene.named_layer(id, batch, row)?);
            }
            parents.sort_unstable();
            parents.dedup();
            self.tables[at].parents = parents;
        }

        self.slots = vec![NONE; listed.len()];
        self.nodes.reserve_exact(listed.len());
        for at in 0..self.tables.len() {
            self.tables[at].before = self.nodes.len() as u32;
            for root in self.tables[at].rows.clone().filter(|&place| listed[place].parent == NONE) {
                let mut place = root;
                loop {
                    self.add(place, listed[place])?;
                    let mut next = family[place][0];
                    while next == NONE && place != root {
                        (next, place) = (family[place][1], listed[place].parent as usize);
                    }
                    if next == NONE {
                        break;
                    }
                    place = next as usize;
                }
            }
        }
        let Some(unreached) = self.slots.iter().position(|&slot| slot == NONE) else { return Ok(self) };
        // As many steps as there are nodes lead into the cycle from anywhere under it.
        let node = listed[listed.iter().fold(unreached, |place, _| listed[place].parent as usize)];
        Err(self.fault_at(&node, ErrorCode::Conflict, format!("node {} is its own ancestor", node.name.id)))
    }

    /// Its parent has been added.
    fn add(&mut self, place: usize, node: Node) -> Result<(), Error> {
        let (slot, parent) =
            (self.nodes.len() as u32, self.slots.get(node.parent as usize).copied().unwrap_or(NONE));
        let above = *self.node(parent);
        let (layer, leader) =
            if node.layer == NO_LAYER { (above.layer, above.leader) } else { (node.layer, slot) };
        self.slots[place] = slot;
        self.nodes.push(Node {
            parent,
            layer,
            leader,
            scope: if node.effect == 0 { above.scope } else { slot },
            ..node
        });
        if node.effect == 0 {
            return Ok(());
        }
        Error::check_limit(
            "commands",
            "nested effects of nodes",
            self.scopes(slot).count() as u64,
            limits::NESTING,
        )
    }

    /// The nodes with effects that a slot is in, from the innermost.
    pub fn scopes(&self, slot: u32) -> impl Iterator<Item = u32> {
        let scope = |slot| Some(self.node(slot).scope).filter(|&scope| scope != NONE);
        std::iter::successors(scope(slot), move |&inner| scope(self.node(inner).parent))
    }

    fn fault_at(&self, node: &Node, code: ErrorCode, rule: String) -> Error {
        fault(code, self.tables[node.table as usize].batch, node.row as usize, rule)
    }
}

impl Scene {
    /// The node that a row's id or parent stands for.
    #[inline(always)]
    pub(super) fn name_in(&self, batch: &Batch, attribute: Attribute, row: usize) -> Name {
        let world = match self.settings.worlds {
            1 => 0,
            _ if batch.all_worlds => NONE,
            _ => batch.column(Attribute::World).get(row)[0],
        };
        Name { id: batch.column(attribute).get(row)[0], world }
    }
}

/// In a row as it is when the transaction ends.
pub(super) fn fault(code: ErrorCode, batch: u32, row: usize, rule: String) -> Error {
    Error::new(code, "commands", format!("in batch {batch}, {rule}")).at_row(row)
}

pub(super) fn orphan(batch: u32, row: usize, Name { id, world }: Name) -> Error {
    let place = if world == NONE { "all worlds".into() } else { format!("world {world}") };
    fault(ErrorCode::UnknownId, batch, row, format!("the parent is {id}, and no node in {place} has that id"))
}

fn twice(batch: u32, row: usize, name: Name) -> Error {
    fault(ErrorCode::Conflict, batch, row, format!("two nodes in one world have id {}", name.id))
}
