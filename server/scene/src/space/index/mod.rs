//! The cached boxes of a scene's meshes and lamps, and finding those that touch a volume.
//!
//! Each batch has a *mirror*: its boxes in the order of its rows, which is what a scan reads. One tree holds copies of
//! them all. With `auto`, a batch that moves too much leaves the tree and is scanned beside it, and everything is scanned while
//! the tree is being built or is catching up.

mod anchor;
mod block;
mod boxes;
mod gauge;
mod keeper;
mod marks;
mod mirror;
mod pace;
mod placed;
mod planes;
mod scan;
#[cfg(test)]
mod tests;
mod tree;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, dispatch};
use multiplane_proto::{BatchKind, Culling};
use rayon::prelude::*;

use self::anchor::{Anchor, SAMPLES};
use self::boxes::{Group, list_groups};
use self::keeper::Keeper;
use self::mirror::{Mirror, SHARED_ROWS, Sources};
use self::pace::{WALK, scan_cost};
use self::planes::Planes;
use super::{Places, Volume};
use crate::state::{Scene, Stage};

/// With `auto`, a frame may spend twice what scanning would cost on the tree, or this much in the units of [`pace`].
const LEAST_BUDGET: f32 = 1e6;

/// A row of a batch of meshes or lamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Object {
    /// Its id.
    pub batch: u32,
    pub row: u32,
}

/// It is derived from the scene by comparing, so a transaction that is taken back needs nothing of it.
#[derive(Default)]
pub(crate) struct Index {
    /// In the order of their batches' ids.
    mirrors: Vec<Mirror>,
    keeper: Keeper,
    /// What is scanned, by home, and whether that was listed with a tree beside it. `None` if it is out of date.
    scanned: Vec<Group>,
    listed: Option<bool>,
    anchor: Anchor,
    /// The boxes that have been worked out since the anchor was last checked.
    unchecked: usize,
    worlds: u32,
    /// Rows in all, and in the batches that the tree is to hold.
    objects: usize,
    held: usize,
    /// Those of the stage, the scene and the places, unless something may be gliding.
    versions: Option<[u64; 3]>,
    /// The number of searches, if another update with no change would have nothing to do.
    settled: Option<usize>,
}

/// What an update did.
pub(crate) struct Update {
    pub objects: u64,
    pub moved: u64,
    /// The tree or the scan: what searches will use for most objects.
    pub culling: Culling,
}

impl Index {
    /// Brings it up to date with the time that is drawn. About `searches` will follow.
    pub fn update(&mut self, stage: &Stage, scene: &Scene, places: &Places, searches: usize) -> Update {
        let (settings, searches, mut moved) = (&scene.settings, searches.max(1), 0);
        if self.worlds != settings.worlds {
            *self = Index { worlds: settings.worlds, ..Index::default() };
        }
        let versions =
            (settings.clock.fraction >= 1.0).then(|| [stage.version, settings.version, places.generation()]);
        let is_stale = std::mem::replace(&mut self.versions, versions) != versions || versions.is_none();
        if is_stale {
            self.enlist(scene);
            let sources = Sources { stage, scene, places, anchor: self.anchor };
            moved = self.refresh(sources);
            if let Some(anchor) = self.better_anchor(sources, moved) {
                let mirrors = self.mirrors.iter().map(|mirror| Mirror::new(mirror.boxes.id)).collect();
                *self = Index { mirrors, anchor, worlds: self.worlds, versions, ..Index::default() };
                moved = self.refresh(Sources { anchor, ..sources });
            }
        }
        if is_stale || self.settled.is_none_or(|before| searches > 2 * before) {
            self.choose(settings.culling, searches);
        }
        let is_mostly_held = self.keeper.tree().is_some() && 2 * self.held >= self.objects;
        let culling = if is_mostly_held { Culling::Bvh } else { Culling::Scan };
        Update { objects: self.objects as u64, moved: moved as u64, culling }
    }

    /// Adds, in any order, the objects of a world whose boxes touch a volume, and returns how many boxes that tested. Hidden
    /// rows and batches are never found. The tree and the scan find the same.
    pub fn search(&self, world: u32, volume: &Volume, found: &mut Vec<Object>) -> u64 {
        let planes = Planes::new(volume, self.anchor);
        dispatch!(Level::new(), simd => self.search_with(simd, world, &planes, found))
    }

    #[inline(always)]
    fn search_with<S: Simd>(&self, simd: S, world: u32, planes: &Planes, found: &mut Vec<Object>) -> u64 {
        let mut tested = 0;
        for &home in &[world, self.worlds][..self.homes().min(2)] {
            if let Some(tree) = self.keeper.tree() {
                tested += tree.search(simd, planes, home, found);
            }
            let first = self.scanned.partition_point(|group| group.home < home);
            for Group { batch, places, .. } in self.scanned[first..].iter().take_while(|it| it.home == home) {
                let (boxes, places) =
                    (&self.mirrors[*batch as usize].boxes, places.start as usize..places.end as usize);
                tested += places.len() as u64;
                scan::scan(simd, planes, boxes, places, found);
            }
        }
        tested
    }

    fn homes(&self) -> usize {
        self.worlds as usize + usize::from(self.worlds > 1)
    }

    /// Gives each batch of meshes or lamps a mirror, and no other.
    fn enlist(&mut self, scene: &Scene) {
        let ids = || batches(scene).map(|(id, _)| id);
        if ids().eq(self.mirrors.iter().map(|mirror| mirror.boxes.id)) {
            return;
        }
        let mut old = std::mem::take(&mut self.mirrors).into_iter().peekable();
        let mut dismiss = |mirror: Mirror| self.keeper.backlogs().for_each(|it| it.renew(mirror.boxes.id, 0));
        for id in ids() {
            std::iter::from_fn(|| old.next_if(|mirror| mirror.boxes.id < id)).for_each(&mut dismiss);
            self.mirrors.push(old.next_if(|mirror| mirror.boxes.id == id).unwrap_or_else(|| Mirror::new(id)));
        }
        old.for_each(dismiss);
        self.listed = None;
    }

    /// Returns how many boxes it worked out.
    fn refresh(&mut self, sources: Sources) -> usize {
        let (mut stale_rows, mut stale_batches) = (0, 0);
        self.objects = 0;
        for (mirror, (_, batch)) in self.mirrors.iter_mut().zip(batches(sources.scene)) {
            mirror.is_stale = mirror.differs_from(batch, sources);
            self.objects += batch.rows();
            // Starting on a batch takes as long as some hundreds of rows.
            stale_rows += if mirror.is_stale { batch.rows() + 256 } else { 0 };
            stale_batches += usize::from(mirror.is_stale);
        }
        let refresh = |mirror: &mut Mirror| {
            let batch = mirror.is_stale.then(|| sources.scene.batches.get(mirror.boxes.id)).flatten();
            batch.map_or(0, |batch| mirror.refresh(batch, sources))
        };
        if stale_rows > SHARED_ROWS && stale_batches > 1 {
            self.mirrors.par_iter_mut().map(refresh).sum()
        } else {
            self.mirrors.iter_mut().map(refresh).sum()
        }
    }

    /// It is looked for only once so many boxes have been worked out that doing them all again costs little more.
    fn better_anchor(&mut self, sources: Sources, moved: usize) -> Option<Anchor> {
        self.unchecked += moved;
        if self.objects == 0 || self.unchecked <= self.objects / 4 {
            return None;
        }
        self.unchecked = 0;
        let (mut points, mut taken, mut first) = ([glam::DVec3::ZERO; SAMPLES], 0, 0);
        let sample = |at: usize| (2 * at + 1) * self.objects / (2 * SAMPLES);
        for (mirror, (_, batch)) in self.mirrors.iter().zip(batches(sources.scene)) {
            while taken < SAMPLES && sample(taken) < first + batch.rows() {
                points[taken] = mirror.position(batch, sample(taken) - first, sources);
                taken += 1;
            }
            first += batch.rows();
        }
        self.anchor.better_for(points)
    }

    /// Decides what the tree is to hold, passes the changes on to it, and lists what is left to scan.
    fn choose(&mut self, culling: Culling, searches: usize) {
        let (mut saving, mut is_at_rest) = (0.0, true);
        self.held = 0;
        for mirror in &mut self.mirrors {
            let Mirror { boxes, change, pace, .. } = mirror;
            let cost = scan_cost(boxes, self.worlds, searches);
            pace.note(change, boxes.rows, cost);
            let in_tree = culling == Culling::Bvh || culling == Culling::Auto && !pace.is_restless();
            if in_tree != std::mem::replace(&mut mirror.in_tree, in_tree) {
                self.keeper
                    .backlogs()
                    .for_each(|it| it.renew(boxes.id, if in_tree { boxes.rows } else { 0 }));
                self.listed = None;
            } else if in_tree && (change.moved > 0 || change.regrouped || !change.gone.is_empty()) {
                self.keeper.backlogs().for_each(|backlog| backlog.add(boxes.id, change));
            }
            self.listed.take_if(|with_tree| change.regrouped && !(in_tree && *with_tree));
            change.clear(boxes.rows);
            is_at_rest &= pace.is_at_rest();
            if in_tree {
                (saving, self.held) = (saving + cost, self.held + boxes.rows);
            }
        }
        // A tree that is there already is kept a while longer.
        let pays = saving > searches as f32 * if self.keeper.has_any() { WALK / 2.0 } else { WALK };
        if culling == Culling::Bvh || pays {
            let (homes, budget) =
                (self.homes(), (culling == Culling::Auto).then(|| LEAST_BUDGET.max(2.0 * saving)));
            self.keeper.tend(&mut self.mirrors, self.held, homes, budget);
        } else {
            self.keeper = Keeper::default();
        }
        let with_tree = self.keeper.tree().is_some();
        if self.listed.replace(with_tree) != Some(with_tree) {
            let left = self.mirrors.iter().enumerate().filter(|(_, mirror)| !(with_tree && mirror.in_tree));
            list_groups(left.map(|(at, mirror)| (at, &mirror.boxes)), &mut self.scanned);
        }
        self.settled = (is_at_rest && !self.keeper.is_busy()).then_some(searches);
    }
}

fn batches(scene: &Scene) -> impl Iterator<Item = (u32, &crate::state::Batch)> {
    let shown = scene.batches.iter().filter(|(_, batch)| batch.place.visible);
    shown.filter(|(_, batch)| matches!(batch.kind, BatchKind::Meshes | BatchKind::Lamps))
}
