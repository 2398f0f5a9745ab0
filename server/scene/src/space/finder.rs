//! Finding the rows that touch a volume, and reading where they stand.

use std::sync::MutexGuard;
use std::time::Instant;

use glam::DAffine3;
use multiplane_proto::columns::Attribute::{Clip, Id, Start, Tint, Visible};
use multiplane_proto::{Error, SpaceStats, limits};

use super::index::Object;
use super::{Cast, Index, Places, Rows, Volume};
use crate::draw::RUN;
use crate::state::pages::read;
use crate::state::{Batch, NONE, Scene, Stage, Transforms};

/// How many boxes are tested in the time that a row takes.
const BOXES_TO_A_ROW: u64 = 16;

/// A scene at the time that is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    pub stage: &'a Stage,
    pub scene: &'a Scene,
    pub cast: &'a Cast,
    pub places: &'a Places,
    pub transforms: &'a Transforms,
}

/// It serves one frame.
#[derive(Default)]
pub(super) struct Finder {
    /// By batch and row.
    found: Vec<Object>,
    reader: Reader,
    pub stats: SpaceStats,
    /// What counts against the limit on rows so far.
    work: u64,
}

#[derive(Default)]
pub(super) struct Reader {
    rows: Vec<u32>,
    buffers: [Vec<u32>; 2],
}

/// A row that is not hidden.
pub(super) struct Standing<'a> {
    pub batch: (u32, &'a Batch),
    pub row: u32,
    /// What it is in an id image, and its tint with its parent's.
    pub id: u32,
    pub tint: u32,
    pub parent: &'a DAffine3,
    /// Where it can be read.
    pub rows: Rows<'a>,
    pub at: usize,
}

impl Scene {
    /// At the time that is drawn.
    pub fn places(&self) -> MutexGuard<'_, Places> {
        let mut places = self.places.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        places.update(self);
        places
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Finder {
    pub fn reset(&mut self) {
        (self.stats, self.work) = (SpaceStats::default(), 0);
    }

    /// The frame's first search brings the index up to date, for about `searches` in all.
    pub fn search(
        &mut self,
        space: Space,
        world: u32,
        volume: &Volume,
        searches: usize,
    ) -> Result<(), Error> {
        let (Space { stage, scene, places, .. }, mut started) = (space, Instant::now());
        let mut index = scene.index();
        if self.stats.culling == 0 {
            let update = index.update(stage, scene, places, searches);
            (self.stats.objects, self.stats.moved) = (update.objects, update.moved);
            self.stats.set_culling(update.culling);
            let now = Instant::now();
            self.stats.update_ns += (now - std::mem::replace(&mut started, now)).as_nanos() as u64;
        }
        self.found.clear();
        let tested = index.search(world, volume, &mut self.found);
        self.stats.search_ns += started.elapsed().as_nanos() as u64;
        self.stats.tested += tested;
        self.charge(tested / BOXES_TO_A_ROW + self.found.len() as u64)?;
        self.found.sort_unstable_by_key(|object| u64::from(object.batch) << 32 | u64::from(object.row));
        Ok(())
    }

    pub fn charge(&mut self, rows: u64) -> Result<(), Error> {
        self.work += rows;
        Error::check_limit("render", "rows in a frame", self.work, limits::FRAME_ROWS)
    }

    /// Visits what the last search found in the batches that are wanted, by batch and row.
    pub fn visit(
        &mut self,
        space: Space,
        world: u32,
        wanted: impl Fn(&Batch) -> bool,
        mut visit: impl FnMut(&Standing) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.found.chunk_by(|a, b| a.batch == b.batch).try_for_each(|objects| {
            let id = objects[0].batch;
            match space.scene.batches.get(id).filter(|batch| wanted(batch)) {
                Some(batch) => {
                    self.reader.visit(space, world, (id, batch), objects.iter().map(|it| it.row), &mut visit)
                }
                None => Ok(()),
            }
        })
    }

    pub fn reader(&mut self) -> &mut Reader {
        &mut self.reader
    }
}

impl Reader {
    pub fn visit(
        &mut self,
        Space { scene, places, transforms, .. }: Space,
        world: u32,
        (id, batch): (u32, &Batch),
        rows: impl Iterator<Item = u32>,
        visit: &mut impl FnMut(&Standing) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Shared rows have one box, so they glide whichever world looks at them.
        let (world, links) = (if batch.all_worlds { NONE } else { world }, scene.links.get(id));
        self.rows.clear();
        self.rows.extend(rows);
        for chunk in self.rows.chunks(RUN / 8) {
            let pages = read(
                batch.kind,
                &batch.columns,
                chunk,
                0..chunk.len(),
                scene.gliding(batch, world),
                &mut self.buffers,
            );
            let rows = Rows { pages: &pages, origin: scene.origin_3d(batch, world) };
            for (at, &row) in chunk.iter().enumerate() {
                let slot = links.map_or(NONE, |links| links.nodes[row as usize]);
                let own = pages[Tint as usize].word(at) * pages[Visible as usize].word(at);
                let tint = if slot == NONE { own } else { transforms.of(slot).tinted(own) };
                let own = pages[Id as usize].word(at);
                let name = if own == 0 { scene.tree.node(slot).name.id } else { own };
                if tint >> 24 != 0 {
                    visit(&Standing {
                        batch: (id, batch),
                        row,
                        id: name,
                        tint,
                        parent: places.of(slot),
                        rows,
                        at,
                    })?;
                }
            }
        }
        Ok(())
    }
}

impl Standing<'_> {
    /// From a mesh's own space to the world.
    #[inline]
    pub fn transform(&self) -> DAffine3 {
        *self.parent * self.rows.transform(self.at)
    }

    /// The clip that a mesh plays in a world, and the seconds since that began.
    #[inline]
    pub fn clip(&self, scene: &Scene, world: u32) -> Option<(usize, f64)> {
        let clip = usize::try_from(self.rows.pages[Clip as usize].word(self.at) as i32).ok()?;
        let (clock, start) = (&scene.settings.clock, self.rows.pages[Start as usize].wide(self.at));
        let since_reset = scene.was_reset(world).then(|| clock.since(scene.world_start(world)));
        Some((clip, clock.since(start).min(since_reset.unwrap_or(f64::MAX)).max(0.0) / clock.rate))
    }
}
