//! Keeping a batch's boxes up to date, by comparing it with what they were made from.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute::*;
use rayon::prelude::*;

use super::anchor::Anchor;
use super::block::{Block, LANES};
use super::boxes::{Boxes, Homes};
use super::gauge::{Gauge, Shape};
use super::marks::{self, Marks};
use super::pace::Pace;
use crate::draw::RUN;
use crate::space::{Places, Rows};
use crate::state::pages::read;
use crate::state::{Batch, Column, GLIDING, NONE, Scene, Stage, remembered, rest_of};

/// Fewer rows than this are not worth waking another thread for.
pub(super) const SHARED_ROWS: usize = 8 * RUN;

/// The columns that decide a row's box and its home.
const OF_ALL: [usize; 5] =
    [Position as usize, rest_of(Position), Visible as usize, Parent as usize, World as usize];
const OF_MESHES: [usize; 4] = [Orientation as usize, rest_of(Orientation), Scale as usize, rest_of(Scale)];
const OF_LAMPS: [usize; 4] = [Direction as usize, rest_of(Direction), Radius as usize, Cone as usize];

#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub stage: &'a Stage,
    pub scene: &'a Scene,
    pub places: &'a Places,
    pub anchor: Anchor,
}

/// What all of a batch's boxes depend on.
#[derive(Clone, Copy, PartialEq)]
struct Setting {
    shape: Shape,
    origin: DVec3,
    anchor: Anchor,
    all_worlds: bool,
}

#[derive(Default)]
pub(super) struct Mirror {
    pub boxes: Boxes,
    pub pace: Pace,
    /// Whether the tree is to hold its rows. If not, they are scanned.
    pub in_tree: bool,
    /// Whether this update has to refresh it, and what that found.
    pub is_stale: bool,
    pub change: Change,
    /// Those of the batch and the stage, and the anchor, unless it was gliding.
    versions: Option<([u64; 2], Anchor)>,
    /// That of the places.
    generation: u64,
    /// How many removals the batch had had.
    removals: u64,
    /// `None` if its origin was gliding.
    setting: Option<Setting>,
    /// What some of its columns were, each with its place. One that was gliding is here as it was at both ticks.
    columns: Vec<(usize, Column)>,
}

#[derive(Default)]
pub(super) struct Change {
    /// How many rows there were, and those that have gone from among them, in order.
    pub rows_before: usize,
    pub gone: Vec<u32>,
    /// The rows that are new or may have other boxes or homes, and how many they are.
    pub marks: Vec<u8>,
    pub moved: usize,
    /// Whether the batch has other groups.
    pub regrouped: bool,
}

/// One refresh of a batch.
struct Pass<'a> {
    sources: Sources<'a>,
    batch: &'a Batch,
    shape: Shape,
    seen: &'a [(usize, Column)],
    /// How many of the first rows were there before, and may be as they were.
    kept: usize,
    cuts: &'a [u32],
    parents: &'a [u32],
    /// The generation since which some of those may have moved.
    moved_since: Option<u64>,
}

impl Mirror {
    pub fn new(id: u32) -> Mirror {
        Mirror { boxes: Boxes { id, ..Boxes::default() }, ..Mirror::default() }
    }

    pub fn differs_from(&self, batch: &Batch, sources: Sources) -> bool {
        self.versions.is_none()
            || self.versions != versions(batch, sources)
            || self.parents_may_have_moved(sources)
    }

    /// Returns how many boxes it worked out.
    pub fn refresh(
        &mut self,
        batch: &Batch,
        sources @ Sources { stage, scene, places, anchor }: Sources,
    ) -> usize {
        let shape = match batch.mesh.and_then(|mesh| stage.meshes.get(mesh)) {
            Some(mesh) => Shape::of(mesh),
            None if batch.kind == BatchKind::Lamps => Shape::Lamp,
            None => Shape::Mesh([None; 2]),
        };
        let (origin, rows, rows_before) = (batch.place.origin_3d, batch.rows(), self.boxes.rows);
        let setting = Some(Setting { shape, origin, anchor, all_worlds: batch.all_worlds })
            .filter(|_| scene.origin_3d(batch, NONE) == origin);
        let moved_since = self.parents_may_have_moved(sources).then_some(self.generation);

        let Change { gone, marks, .. } = &mut self.change;
        batch.removals.since(self.removals, gone);
        gone.retain(|&row| (row as usize) < rows_before);
        let cuts: Vec<u32> = gone.iter().zip(0..).map(|(row, before)| row - before).collect();
        let kept =
            if setting.is_some() && setting == self.setting { rows.min(rows_before - gone.len()) } else { 0 };
        marks.clear();
        marks.resize(rows.div_ceil(64) * 8, 0);
        self.boxes.resize(rows);

        let parents = scene.links.get(self.boxes.id).map_or(&[][..], |links| &links.nodes);
        let pass =
            Pass { sources, batch, shape, seen: &self.columns, kept, cuts: &cuts, parents, moved_since };
        let (pages, page) =
            (&mut self.boxes.pages, |(at, (page, marks))| pass.refresh(at * RUN, page, marks));
        self.change.moved = if rows > SHARED_ROWS {
            pages
                .par_iter_mut()
                .zip(marks.par_chunks_mut(RUN / LANES))
                .enumerate()
                .with_min_len(2)
                .map(page)
                .sum()
        } else {
            pages.iter_mut().zip(marks.chunks_mut(RUN / LANES)).enumerate().map(page).sum()
        };
        self.change.regrouped = self.rehome(batch, scene.settings.worlds) || rows != rows_before;
        self.change.rows_before = rows_before;

        let now = watched(batch).map(|at| (at, at)).chain(remembered_in(batch, scene));
        self.columns.resize(now.clone().count(), (0, Column::uniform([0; 2])));
        for (seen, (at, from)) in self.columns.iter_mut().zip(now) {
            seen.0 = at;
            seen.1.share(&batch.columns[from]);
        }
        (self.versions, self.generation) = (versions(batch, sources), places.generation());
        (self.removals, self.setting) = (batch.removals.count(), setting);
        self.change.moved
    }

    /// Where a row is in the world, roughly.
    pub fn position(&self, batch: &Batch, row: usize, Sources { scene, places, .. }: Sources) -> DVec3 {
        let [[x, y], [z, _]] = [Position as usize, rest_of(Position)].map(|at| batch.columns[at].get(row));
        let own = batch.place.origin_3d + DVec3::from_array([x, y, z].map(|it| f32::from_bits(it).into()));
        places.of(scene.links.get(self.boxes.id).map_or(NONE, |links| links.nodes[row])).transform_point3(own)
    }

    fn parents_may_have_moved(&self, Sources { scene, places, .. }: Sources) -> bool {
        let links = || scene.links.get(self.boxes.id);
        places.generation() != self.generation
            && links().is_some_and(|links| places.has_any_moved_since(&links.tables, self.generation))
    }

    /// Returns whether the homes are others.
    fn rehome(&mut self, batch: &Batch, worlds: u32) -> bool {
        let (column, by_world) = (batch.column(World), batch.shared_by_world());
        let home = match by_world.map(|by_world| (by_world, &by_world.groups[..])) {
            _ if worlds > 1 && batch.all_worlds => worlds,
            None | Some((_, [])) => 0,
            Some((_, [(world, _)])) => *world,
            Some((by_world, _)) => {
                if matches!(&self.boxes.homes, Homes::Many(_, old) if Arc::ptr_eq(old, by_world)) {
                    return false;
                }
                self.boxes.homes = Homes::Many(column.clone(), Arc::clone(by_world));
                return true;
            }
        };
        !matches!(std::mem::replace(&mut self.boxes.homes, Homes::One(home)), Homes::One(old) if old == home)
    }
}

impl Change {
    /// Of a batch that has this many rows, and had them before.
    pub fn clear(&mut self, rows: usize) {
        self.gone.clear();
        self.marks.clear();
        (self.rows_before, self.moved, self.regrouped) = (rows, 0, false);
    }
}

impl Pass<'_> {
    /// Returns how many of a page's rows it marked.
    fn refresh(&self, first: usize, page: &mut Arc<Vec<Block>>, bytes: &mut [u8]) -> usize {
        let (batch, end) = (self.batch, self.batch.rows().min(first + RUN));
        let (mut marks, kept) = (Marks { bytes, first }, first..self.kept.clamp(first, end));
        marks.mark_all(kept.end..end);
        for (at, was) in self.seen {
            marks.mark_changes(kept.clone(), &batch.columns[*at], was, self.cuts);
        }
        for (at, was) in remembered_in(batch, self.sources.scene) {
            marks.mark_changes(kept.clone(), &batch.columns[at], &batch.columns[was], &[]);
        }
        if let Some(generation) = self.moved_since {
            marks.mark_where(kept, |row| self.sources.places.has_moved_since(self.parents[row], generation));
        }
        let moved = marks::count(bytes);
        let first_shifted = self.cuts.first().map_or(end, |&cut| (cut as usize).clamp(first, end));
        if moved > 0 || first_shifted < end {
            // The rows after one that has gone have the boxes that they had, but working them out is as quick as moving them.
            let mut wanted = [0; RUN / LANES];
            wanted[..bytes.len()].copy_from_slice(bytes);
            Marks { bytes: &mut wanted, first }.mark_all(first_shifted..end);
            self.measure(first..end, &wanted, Arc::make_mut(page).as_mut_slice());
        }
        moved
    }

    fn measure(&self, page: Range<usize>, marks: &[u8], blocks: &mut [Block]) {
        let (Sources { scene, places, anchor, .. }, batch) = (self.sources, self.batch);
        let (mut buffers, mut end, glides) = (Default::default(), page.start, scene.is_gliding(batch));
        // Reading rows between ticks is slow, so then only the blocks that have marks are read.
        for run in marks.chunk_by(|&a, &b| !glides || (a == 0) == (b == 0)) {
            let start = end;
            end = page.end.min(start + run.len() * LANES);
            for (rows, world) in scene.stretches(batch, start..end).take_while(|_| !glides || run[0] != 0) {
                let pages = read(
                    batch.kind,
                    &batch.columns,
                    &[],
                    rows.clone(),
                    scene.gliding(batch, world),
                    &mut buffers,
                );
                let gauge = Gauge {
                    shape: self.shape,
                    anchor,
                    places,
                    rows: Rows { pages: &pages, origin: scene.origin_3d(batch, world) },
                    parents: self.parents.get(rows.clone()).unwrap_or_default(),
                    within: rows.start - page.start..rows.end - page.start,
                };
                gauge.measure(marks, blocks);
            }
        }
    }
}

fn versions(batch: &Batch, sources: Sources) -> Option<([u64; 2], Anchor)> {
    (!sources.scene.is_gliding(batch)).then_some(([batch.version, sources.stage.version], sources.anchor))
}

fn watched(batch: &Batch) -> impl Iterator<Item = usize> + Clone + use<> {
    OF_ALL.into_iter().chain(if batch.kind == BatchKind::Lamps { OF_LAMPS } else { OF_MESHES })
}

/// Those of them that are gliding, each with the column that has what it is gliding from.
fn remembered_in(batch: &Batch, scene: &Scene) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
    let (memory, watched) =
        (scene.gliding(batch, NONE).map_or(0..0, |(slot, _)| remembered(slot)), watched(batch));
    GLIDING.into_iter().zip(memory).filter(move |(at, _)| watched.clone().any(|it| it == *at))
}
