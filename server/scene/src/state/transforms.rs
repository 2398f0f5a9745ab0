//! Where all nodes are. The answer is kept, and worked out again only for the batches of nodes that have changed
//! and those below them.

use std::sync::{Arc, MutexGuard, Weak};

use glam::{DVec2, Vec4};
use multiplane_proto::columns::Attribute::{self, *};

use super::pages::read;
use super::transform::{Crop, Transform};
use super::{Batch, Column, Ground, NONE, Scene, Tree, Turn};

#[derive(Default)]
pub(crate) struct Transforms {
    /// By slot.
    all: Vec<Transform>,
    /// By slot, if any node has a crop.
    pub crops: Vec<Crop>,
    /// No node is turned, scaled, tinted or hidden.
    pub plain: bool,
    /// How many updates have changed any.
    generation: u64,
    /// How many the last update worked out.
    pub worked_out: usize,
    tree: Weak<Tree>,
    /// For each of the tree's tables.
    seen: Vec<Seen>,
    buffers: [Vec<u32>; 2],
}

/// What a table's transforms were made from.
#[derive(Default)]
struct Seen {
    geometry: Vec<Column>,
    looks: Vec<Column>,
    /// `None` if they cannot be used again.
    settings: Option<(DVec2, DVec2, bool, bool, Ground, u64)>,
    change: Change,
    /// The generation in which they last moved.
    moved: u64,
    plain: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    #[default]
    None,
    Looks,
    Geometry,
}

impl Transforms {
    #[inline(always)]
    pub fn of(&self, slot: u32) -> &Transform {
        self.all.get(slot as usize).unwrap_or(&Transform::NONE)
    }

    /// It grows whenever a node of some tables moves or gets another key.
    pub fn generation_of(&self, tables: &[u32]) -> u64 {
        tables.iter().map(|&table| self.seen[table as usize].moved).max().unwrap_or(0)
    }

    /// Notes which tables must be worked out again, and returns whether any must.
    fn compare(&mut self, scene: &Scene) -> bool {
        let tree = &scene.tree;
        if self.tree.as_ptr() != Arc::as_ptr(tree) {
            self.tree = Arc::downgrade(tree);
            self.seen.resize_with(tree.tables.len(), Seen::default);
            self.seen.iter_mut().for_each(|seen| seen.settings = None);
            self.all.resize(tree.nodes.len(), Transform::NONE);
            self.all.shrink_to(2 * tree.nodes.len());
            (self.crops, self.plain) = (Vec::new(), true);
        }
        for (seen, batch) in
            self.seen.iter_mut().zip(tree.tables.iter().filter_map(|table| scene.batches.get(table.batch)))
        {
            let (place, settings) = (&batch.place, &scene.settings);
            let is_still = !scene.is_gliding(batch);
            let now =
                (place.origin, place.shift, place.plane, place.visible, settings.ground, settings.screens);
            let moved = (std::mem::replace(&mut seen.settings, is_still.then_some(now)) != Some(now)
                || !is_still)
                | batch.differs_from(&mut seen.geometry, &[Xy, Z, Rotation, Scale, Key]);
            let restyled =
                batch.differs_from(&mut seen.looks, &[Tint, Visible, Opacity, Attribute::Crop, CropAt]);
            seen.change = if moved {
                Change::Geometry
            } else if restyled {
                Change::Looks
            } else {
                Change::None
            };
        }
        // Parents are nearly always in earlier tables. A tangle is not worth unpicking.
        for round in 0.. {
            let mut spread = false;
            for (at, table) in tree.tables.iter().enumerate() {
                let above =
                    table.parents.iter().map(|&it| self.seen[it as usize].change).max().unwrap_or_default();
                let change = self.seen[at].change.max(if round == 3 { Change::Geometry } else { above });
                spread |= std::mem::replace(&mut self.seen[at].change, change) != change;
            }
            if !spread {
                break;
            }
        }
        self.seen.iter().any(|seen| seen.change != Change::None)
    }

    fn update(&mut self, scene: &Scene) {
        self.worked_out = 0;
        if !self.compare(scene) {
            return;
        }
        let tree = &*scene.tree;
        self.generation += 1;
        for (at, table) in tree.tables.iter().enumerate() {
            if let Some(batch) =
                scene.batches.get(table.batch).filter(|_| self.seen[at].change != Change::None)
            {
                self.seen[at].plain = self.read_table(scene, batch, &tree.slots[table.rows.clone()]);
                self.worked_out += table.rows.len();
                if self.seen[at].change == Change::Geometry {
                    self.seen[at].moved = self.generation;
                }
            }
        }
        self.plain = self.seen.iter().all(|seen| seen.plain);
        if !tree.has_children && self.crops.is_empty() {
            return;
        }
        for (slot, node) in tree
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| self.seen[node.table as usize].change != Change::None)
        {
            let own = self.all[slot];
            if node.parent != NONE {
                self.all[slot] = self.all[node.parent as usize].then(&own);
            }
            if own.crop != NONE {
                let outer = self.of(node.parent).crop;
                let scope = if node.effect == 0 { node.scope } else { tree.node(node.parent).scope };
                let (Crop { corner, sides, .. }, world) = (self.crops[slot], &mut self.all[slot]);
                let crop = Crop {
                    corner: world.at() + world.turn.of(corner),
                    sides: world.turn.after(sides),
                    outer,
                    scope,
                };
                world.crop = slot as u32;
                self.crops[slot] =
                    self.crops.get(outer as usize).and_then(|outer| crop.within(outer)).unwrap_or(crop);
            }
        }
    }

    /// Gives a table's slots their transforms and crops within their parents. Returns whether all are plain.
    fn read_table(&mut self, scene: &Scene, batch: &Batch, slots: &[u32]) -> bool {
        let (place, tree, mut plain) = (&batch.place, &*scene.tree, true);
        let ground = scene.settings.ground.unless(place.plane);
        let has_screens = ground != Ground::FLAT && scene.layers.iter().any(|(_, layer)| layer.screen);
        for (rows, world) in scene.stretches(batch, 0..slots.len()) {
            let origin = scene.glided(&place.was_at, place.origin, world);
            let pages = read(
                batch.kind,
                &batch.columns,
                &[],
                rows.clone(),
                scene.gliding(batch, world),
                &mut self.buffers,
            );
            let slots = &slots[rows];
            let alike = [Rotation, Scale, Tint, Visible, Opacity, Attribute::Crop, CropAt]
                .iter()
                .all(|&it| pages[it as usize].is_uniform());
            let (mut own, mut crop) = (Transform::NONE, None);
            for (row, &slot) in slots.iter().enumerate() {
                if row == 0 || !alike {
                    own = Transform::of_row(&pages, row, origin, ground);
                    own.tint.w *= if place.visible { pages[Opacity as usize].float(row) } else { 0.0 };
                    plain &= own.turn == Turn::NONE && own.tint == Vec4::ONE;
                    let [size, corner] = [Attribute::Crop, CropAt]
                        .map(|it| DVec2::from(pages[it as usize].pair(row).map(f64::from)));
                    crop = size.cmpge(DVec2::ZERO).all().then(|| Crop {
                        corner,
                        sides: Turn::NONE.scaled(size),
                        outer: NONE,
                        scope: NONE,
                    });
                }
                let ground = if has_screens { scene.ground_of(place, tree.node(slot).layer) } else { ground };
                let mut own = own.placed(&pages, row, origin, ground);
                own.foot += place.shift;
                if let Some(crop) = crop {
                    self.crops.resize(self.all.len(), crop);
                    (self.crops[slot as usize], own.crop) = (crop, slot);
                }
                self.all[slot as usize] = own;
            }
        }
        plain
    }
}

impl Scene {
    /// At the time that is drawn.
    pub fn transforms(&self) -> MutexGuard<'_, Transforms> {
        let mut transforms = self.transforms.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        transforms.update(self);
        transforms
    }
}
