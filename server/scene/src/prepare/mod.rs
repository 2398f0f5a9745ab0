//! Cull, bin and sort: from a scene to a [`DrawList`].
//!
//! The rows that each view shows are cut into runs, in declaration order. Each run is placed and
//! binned by itself, and then each bin gathers its quads from the runs and sorts them, a layer at a
//! time. Sorting bin by bin keeps the sort in the first-level cache and lets every step use all
//! threads. The result does not depend on how many there are.

mod bins;
mod camera;
mod huge;
mod order;
mod place;
mod plan;
mod shape;
mod turned;
mod upright;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use multiplane_proto::columns::DrawnCamera;
use multiplane_proto::{Error, ErrorCode, Image, Stats, limits};
use rayon::prelude::*;

use self::bins::Bins;
use self::order::Sorter;
use self::plan::Plan;
use crate::draw::{BIN, DrawList, RUN};
use crate::state::Stage;

/// What a run costs before its first row, in rows.
const RUN_COST: usize = 32;

/// Makes DrawLists on the current rayon pool. It keeps its buffers, so once they have grown to the
/// size of the scene it allocates nothing.
pub struct Preparer {
    /// Turning these off changes no pixel. Tests check that.
    pub shortcuts: bool,
    plan: Plan,
    bins: Vec<Bins>,
    sorter: Sorter,
}

impl Default for Preparer {
    fn default() -> Preparer {
        Preparer { shortcuts: true, plan: Plan::default(), bins: Vec::new(), sorter: Sorter::default() }
    }
}

impl Preparer {
    /// Fills `list` with one pass for each of `views`.
    pub fn prepare(
        &mut self,
        stage: &Stage,
        scene: u32,
        views: &[u32],
        list: &mut DrawList,
    ) -> Result<Stats, Error> {
        let started = Instant::now();
        let scene = stage.scene(scene)?;
        self.plan.make(stage, scene, views, list)?;
        let plan = &self.plan;

        static LISTS: AtomicU64 = AtomicU64::new(1);
        (list.serial, list.run_count) = (LISTS.fetch_add(1, Relaxed), plan.runs.len());
        list.runs.resize_with(list.runs.len().max(list.run_count), Default::default);
        self.bins.resize_with(self.bins.len().max(list.run_count), Default::default);
        // A task for another thread should be worth waking it for.
        let work = plan.rows + RUN_COST * plan.runs.len();
        let runs_to_a_task = (RUN * plan.runs.len()).div_ceil(work.max(1)).max(1);
        let (overlaps, shortcuts) = (AtomicU64::new(0), self.shortcuts);
        let work = list.runs.par_iter_mut().zip(&mut self.bins).zip(&plan.runs).enumerate();
        work.with_min_len(runs_to_a_task).for_each(|(at, ((run, bins), planned))| {
            if overlaps.load(Relaxed) <= limits::FRAME_OVERLAPS {
                place::place_run(stage, scene, plan, planned, shortcuts, run, bins);
                let count = Bins::count(&run.quads) as u64;
                if overlaps.fetch_add(count, Relaxed) + count <= limits::FRAME_OVERLAPS {
                    bins.fill(at, &run.quads, &list.passes[planned.pass], count as usize);
                }
            }
        });
        if overlaps.into_inner() > limits::FRAME_OVERLAPS {
            let rule = format!(
                "the sprites touch more than {} squares of {BIN}x{BIN} pixels in all",
                limits::FRAME_OVERLAPS
            );
            return Err(Error::new(ErrorCode::Limit, "render", rule));
        }
        let cull_ns = started.elapsed().as_nanos() as u64;

        self.sorter.gather(plan, &self.bins, list);
        Ok(Stats {
            prepare_ns: started.elapsed().as_nanos() as u64,
            cull_ns,
            tested: plan.rows as u64,
            visible: list.runs().iter().map(|run| run.quads.len() as u64).sum(),
            ..Stats::default()
        })
    }

    /// Describes the output of the list that was last prepared, for the same scene and views.
    pub fn images(
        &self,
        stage: &Stage,
        scene: u32,
        views: &[u32],
        list: &DrawList,
    ) -> Result<Vec<Image>, Error> {
        let scene = stage.scene(scene)?;
        let mut first = 0;
        let images = views.iter().filter_map(|&id| Some((id, scene.views.get(id)?))).map(|(id, view)| {
            let (pass, planned) = (&list.passes[first], &self.plan.passes[first..]);
            first += view.cameras.len();
            let drawn = view.cameras.iter().zip(planned).map(|(camera, planned)| DrawnCamera {
                center: planned.projection.center().into(),
                zoom: camera.zoom,
                rotation: camera.rotation,
                tick: scene.world_tick(camera.world),
            });
            Image {
                view: id,
                width: view.size[0],
                height: view.size[1],
                format: view.format.into(),
                encoding: view.encoding.into(),
                offset: pass.offset as u64,
                length: (pass.bytes() * view.cameras.len()) as u64,
                camera: Some(view.cameras[0].message(planned[0].projection.center())),
                count: view.cameras.len() as u32,
                channels_first: view.channels_first,
                ids_offset: pass.ids.map(|offset| offset as u64),
                cameras: bytemuck::cast_slice(&drawn.collect::<Vec<_>>()).to_vec().into(),
            }
        });
        Ok(images.collect())
    }
}

/// Makes room for `length` items, and for a little more when it must grow: a length that wavers
/// from frame to frame then soon stops causing allocations.
fn grow<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
    if buffer.capacity() < length {
        buffer.clear();
        buffer.reserve_exact(length + length / 4 + 64);
    }
    buffer.resize(length, T::default());
}
