//! Cull, bin and sort: from a scene to a [`DrawList`].
//!
//! The rows and cells that each view shows are cut into runs, in declaration order. Each run is placed and
//! binned by itself, and then each bin gathers its quads from the runs and sorts them, a layer at a
//! time. Sorting bin by bin keeps the sort in the first-level cache and lets every step use all
//! threads. The result does not depend on how many there are.
//!
//! What is drawn as one image is a *surface*. The innermost are placed first, since each becomes quads of the next.

mod backdrop;
mod bins;
mod budget;
mod camera;
mod cutter;
mod depth;
mod effects;
mod figures;
mod huge;
mod hung;
mod images;
mod keys;
mod layers;
mod members;
mod nest;
mod order;
mod pane;
mod passes;
mod picks;
mod pieces;
mod pinned;
mod place;
mod plan;
mod run;
mod settle;
mod shape;
mod shots;
mod sink;
mod sort;
mod spans;
mod sprites;
mod stance;
mod stencil;
mod surfaces;
mod target;
mod textures;
mod tiles;
mod turned;
mod upright;
mod walls;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use multiplane_proto::{Error, Pick, Stats, limits};
use rayon::prelude::*;

use self::bins::Bins;
use self::budget::Budget;
use self::keys::Order;
use self::order::Sorter;
use self::pane::Pane;
use self::plan::{Context, Plan};
use self::run::{Buffers, Filler};
use self::sink::{Filled, Keyed};
use self::surfaces::Surfaces;
use self::textures::Textures;
use self::upright::Axis;
use crate::draw::{DrawList, RUN};
use crate::space::{Cast, Places};
use crate::state::{Scene, Stage};

/// What a run costs before its first row, in rows.
const RUN_COST: usize = 32;
/// Room for this many quads is kept, whatever frames need.
const SPARE_QUADS: u64 = 1 << 17;

/// Makes DrawLists on the current rayon pool. It keeps its buffers, so once they have grown to the
/// size of the scene it allocates nothing.
pub struct Preparer {
    /// Turning these off changes no pixel. Tests check that.
    pub shortcuts: bool,
    plan: Plan,
    /// For each planned run.
    filled: Vec<Filled>,
    buffers: Vec<Buffers>,
    surfaces: Surfaces,
    sorter: Sorter,
    textures: Textures,
    cast: Cast,
    /// What the last list was made from, if it can be drawn again, its views, and what it holds.
    last: (Option<Sources>, Vec<u32>, Stats),
}

/// All that a list depends on, but for its views and their cameras.
#[derive(Clone, Copy, PartialEq)]
struct Sources {
    list: u64,
    versions: [u64; 2],
    shortcuts: bool,
    /// The tick's span and the fraction, unless nothing changes with them.
    time: Option<(Option<u64>, f64)>,
}

impl Default for Preparer {
    fn default() -> Preparer {
        let (plan, filled, buffers, surfaces, sorter, textures, cast, last) = Default::default();
        Preparer { shortcuts: true, plan, filled, buffers, surfaces, sorter, textures, cast, last }
    }
}

impl Preparer {
    /// Fills `list` with one pass for each camera of `views`. If it is the last list that this filled, and nothing
    /// has changed, it is left as it is.
    pub fn prepare(
        &mut self,
        stage: &Stage,
        scene: u32,
        views: &[u32],
        list: &mut DrawList,
    ) -> Result<Stats, Error> {
        self.prepare_with(stage, scene, views, &[], list)
    }

    /// As `prepare`, with passes for some picks too.
    pub fn prepare_with(
        &mut self,
        stage: &Stage,
        scene: u32,
        views: &[u32],
        picks: &[Pick],
        list: &mut DrawList,
    ) -> Result<Stats, Error> {
        static LISTS: AtomicU64 = AtomicU64::new(1);
        let (started, scene, frame) = (Instant::now(), stage.scene(scene)?, LISTS.fetch_add(1, Relaxed));
        list.release();
        let stats = if picks.is_empty() && self.is_current(stage, scene, views, list) {
            Stats { cull_ns: 0, transformed: 0, sorted: 0, ..self.last.2 }
        } else {
            list.release();
            let (textures, mut cast) = (std::mem::take(&mut self.textures), std::mem::take(&mut self.cast));
            cast.find(stage, scene);
            let (transforms, shortcuts, placing) = (&*scene.transforms(), self.shortcuts, Instant::now());
            let (places, nowhere) = ((scene.settings.spatial > 0).then(|| scene.places()), Places::default());
            let (places, placing) = (places.as_deref().unwrap_or(&nowhere), placing.elapsed());
            let context = Context {
                stage,
                scene,
                transforms,
                places,
                cast: &cast,
                textures: &textures,
                frame,
                shortcuts,
            };
            let stats = self.fill(context, views, picks, list).map(|stats| self.with_space(stats, placing));
            (self.textures, self.cast) = (textures, cast);
            self.plan.release();
            self.last.0 = None;
            self.textures.finish(list).and(stats)?
        };
        list.serial = frame;
        // Drawing 3D takes far longer than preparing it, so such a list is not kept.
        let is_flat = scene.settings.spatial == 0 && list.shots.all.is_empty();
        (self.last.0, self.last.2) =
            ((picks.is_empty() && is_flat).then(|| self.sources(stage, scene, list)), stats);
        views.clone_into(&mut self.last.1);
        Ok(Stats { prepare_ns: started.elapsed().as_nanos() as u64, ..stats })
    }

    /// Adds what 3D cost. `placing` is the time that its nodes took.
    fn with_space(&self, stats: Stats, placing: Duration) -> Stats {
        let mut space = self.plan.shooter.stats();
        if space.culling == 0 {
            return stats;
        }
        space.update_ns += placing.as_nanos() as u64;
        let flat = if self.plan.members.is_empty() { 0 } else { stats.cull_ns };
        Stats { cull_ns: flat + space.update_ns + space.search_ns, space: Some(space), ..stats }
    }

    fn sources(&self, stage: &Stage, scene: &Scene, list: &DrawList) -> Sources {
        let clock = &scene.settings.clock;
        let time =
            (self.plan.members.timed || clock.fraction < 1.0).then(|| (clock.present_span(), clock.fraction));
        Sources {
            list: list.serial,
            versions: [stage.version, scene.settings.version],
            shortcuts: self.shortcuts,
            time,
        }
    }

    fn is_current(&self, stage: &Stage, scene: &Scene, views: &[u32], list: &mut DrawList) -> bool {
        let shown = views.iter().filter_map(|&id| scene.views.get(id));
        let poses = shown.flat_map(|view| (0..view.cameras.len()).map(move |at| scene.lens(view, at).0));
        self.last.0 == Some(self.sources(stage, scene, list))
            && self.last.1 == views
            && poses.eq(self.plan.poses.iter().copied())
            && self.textures.restore(list)
    }

    fn fill(
        &mut self,
        context: Context,
        views: &[u32],
        picks: &[Pick],
        list: &mut DrawList,
    ) -> Result<Stats, Error> {
        let started = Instant::now();
        self.sorter.trade(&mut self.filled, list);
        self.sorter.forget();
        self.trim();
        list.jobs.clear();
        self.plan.make(context, views, picks, list)?;
        self.filled.resize_with(self.filled.len().max(self.plan.runs.len()), Default::default);
        self.buffers.resize_with(self.filled.len(), Default::default);
        self.surfaces.reset(&self.plan);
        let budget = Budget::default();
        budget.rows.store(self.plan.charged as u64, Relaxed);
        let check_scratch = |list: &DrawList| {
            Error::check_limit(
                "render",
                "pixels in a frame's surfaces",
                list.jobs.used,
                limits::FRAME_SURFACE_PIXELS,
            )
        };
        let mut end = self.plan.targets.len();
        while let Some(last) = self.plan.targets[..end].last() {
            let start = self.plan.targets.partition_point(|target| target.level < last.level);
            self.fill_level(context, start..end, &budget, list)?;
            check_scratch(list)?;
            end = start;
        }
        let cull_ns = (started.elapsed() - self.plan.shooting).as_nanos() as u64;

        let (plan, filled) = (&self.plan, &mut self.filled[..]);
        let runs = filled[..plan.runs.len()].iter().map(|filled| filled.runs().len() as u64).sum();
        Error::check_limit("render", "runs of quads in a frame", runs, (1 << 32) / RUN as u64)?;
        let is_sorted = |planned: &plan::PlannedRun| {
            planned.sorting.order != Order::Declared && !planned.sorting.merged && !planned.lone
        };
        let sorted = plan.runs.iter().zip(&*filled).filter(|(planned, _)| is_sorted(planned));
        let sorted = sorted
            .flat_map(|(_, filled)| filled.runs())
            .fold(plan.sorted, |sum, keyed| sum + keyed.run.quads.len() as u64);
        self.sorter.gather(plan, &self.surfaces.grids, filled, list);
        picks::number(plan, &self.sorter, filled, list);
        let surface_pixels = self.surfaces.schedule(plan, &self.sorter, list);
        check_scratch(list)?;
        list.jobs.has_ids =
            list.jobs.all.iter().any(|job| job.ids) || list.shots.all.iter().any(|shot| shot.ids);
        if list.jobs.has_ids {
            list.jobs.no_id = surfaces::unused_id(list);
        }
        Ok(Stats {
            cull_ns,
            tested: plan.rows as u64,
            visible: list.runs().iter().map(|run| run.quads.len() as u64).sum(),
            transformed: context.transforms.worked_out.max(context.places.worked_out) as u64,
            sorted,
            surfaces: (plan.targets.len() - list.passes.len()) as u64,
            surface_pixels,
            ..Stats::default()
        })
    }

    /// Each planned run keeps the room of the largest that it has been. If large ones move about among many
    /// small ones, that adds up, and is given back.
    fn trim(&mut self) {
        let (used, Stats { tested, visible, .. }) =
            (self.plan.runs.len().min(self.filled.len()), self.last.2);
        if self.filled[..used].iter().map(Filled::capacity).sum::<usize>() as u64
            > 4 * (tested + visible) + SPARE_QUADS
        {
            self.filled[..used].fill_with(Filled::default);
            self.buffers[..used].fill_with(Buffers::default);
        }
    }

    /// Fills and bins the runs of some targets.
    fn fill_level(
        &mut self,
        context: Context,
        targets: Range<usize>,
        budget: &Budget,
        list: &mut DrawList,
    ) -> Result<(), Error> {
        let Preparer { plan, filled, buffers, surfaces, .. } = self;
        let (runs, are_passes) = (
            plan.targets[targets.start].runs.start..plan.targets[targets.end - 1].runs.end,
            targets.start == 0,
        );
        let planned = &plan.runs[runs.clone()];
        // A task for another thread should be worth waking it for.
        let work: usize = planned.iter().map(|run| run.work + RUN_COST).sum();
        let runs_to_a_task = (RUN * runs.len()).div_ceil(work.max(1)).max(1);
        let bin = |filled: &mut Filled, grid: Pane| {
            for Keyed { run, keys, bins } in filled.runs_mut() {
                let count = Bins::count(&run.quads, grid);
                if budget.take_overlaps(count as u64) {
                    bins.fill(&run.quads, keys, grid, count);
                }
            }
        };
        let filler = Filler { context, plan, surfaces, budget };
        let each = filled[runs.clone()].par_iter_mut().zip(&mut buffers[runs.clone()]).zip(planned);
        each.with_min_len(runs_to_a_task).for_each_init(
            || [Axis::ZERO; 2],
            |axes, ((filled, buffers), planned)| {
                filler.fill(planned, axes, filled, buffers);
                if are_passes {
                    bin(filled, filler.surfaces.grids[planned.target]);
                }
            },
        );
        budget.check()?;
        if !are_passes {
            surfaces.survey(plan, targets, filled, budget, &mut list.jobs);
            budget.check()?;
            let each = filled[runs].par_iter_mut().zip(planned).with_min_len(runs_to_a_task);
            each.for_each(|(filled, planned)| bin(filled, surfaces.grids[planned.target]));
        }
        budget.check()
    }
}

/// Makes room for `length` items, and for a little more when it must grow: a length that wavers
/// from frame to frame then soon stops causing allocations.
fn grow<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
    if buffer.capacity() < length.max(1) {
        buffer.clear();
        buffer.reserve_exact(length + length / 2 + 64);
    }
    buffer.resize(length, T::default());
}
