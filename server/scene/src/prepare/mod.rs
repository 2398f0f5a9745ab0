//! Cull, bin and sort: from a scene to a [`DrawList`].
//!
//! The rows and cells that each view shows are cut into runs, in declaration order. Each run is placed and
//! binned by itself, and then each bin gathers its quads from the runs and sorts them, a layer at a
//! time. Sorting bin by bin keeps the sort in the first-level cache and lets every step use all
//! threads. The result does not depend on how many there are.

mod backdrop;
mod bins;
mod camera;
mod depth;
mod huge;
mod keys;
mod members;
mod order;
mod passes;
mod place;
mod plan;
mod rows;
mod run;
mod shape;
mod spans;
mod sprites;
mod tiles;
mod turned;
mod upright;
mod walls;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use multiplane_proto::columns::DrawnCamera;
use multiplane_proto::{Error, ErrorCode, Image, Stats, limits};
use rayon::prelude::*;

use self::bins::Bins;
use self::camera::Projection;
use self::order::Sorter;
use self::plan::{Context, Plan};
use self::upright::Axis;
use crate::draw::{BIN, DrawList, RUN};
use crate::state::{Pose, Scene, Stage, View};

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
        let context = Context { stage, scene: stage.scene(scene)?, shortcuts: self.shortcuts };
        self.plan.make(context, views, list)?;
        let plan = &self.plan;

        static LISTS: AtomicU64 = AtomicU64::new(1);
        (list.serial, list.run_count) = (LISTS.fetch_add(1, Relaxed), plan.runs.len());
        list.runs.resize_with(list.runs.len().max(list.run_count), Default::default);
        self.bins.resize_with(self.bins.len().max(list.run_count), Default::default);
        // A task for another thread should be worth waking it for.
        let work = plan.rows + RUN_COST * plan.runs.len();
        let runs_to_a_task = (RUN * plan.runs.len()).div_ceil(work.max(1)).max(1);
        let overlaps = AtomicU64::new(0);
        let work = list.runs.par_iter_mut().zip(&mut self.bins).zip(&plan.runs).enumerate();
        work.with_min_len(runs_to_a_task).for_each_init(
            || [Axis::ZERO; 2],
            |axes, (at, ((run, bins), planned))| {
                if overlaps.load(Relaxed) <= limits::FRAME_OVERLAPS {
                    run::fill(context, plan, planned, axes, run, bins);
                    let pass = &list.passes[planned.pass];
                    let count = Bins::count(&run.quads, pass) as u64;
                    if overlaps.fetch_add(count, Relaxed) + count <= limits::FRAME_OVERLAPS {
                        bins.fill(at, &run.quads, pass, count as usize);
                    }
                }
            },
        );
        if overlaps.into_inner() > limits::FRAME_OVERLAPS {
            let rule = format!(
                "the sprites touch more than {} squares of {BIN}x{BIN} pixels in all",
                limits::FRAME_OVERLAPS
            );
            return Err(Error::new(ErrorCode::Limit, "render", rule));
        }
        let cull_ns = started.elapsed().as_nanos() as u64;

        self.sorter.gather(plan, &self.bins, list);
        let tested = plan.rows as u64;
        self.plan.spans.clear();
        Ok(Stats {
            prepare_ns: started.elapsed().as_nanos() as u64,
            cull_ns,
            tested,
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
            let (picture, planned) = (&list.pictures[first], &self.plan.passes[first..]);
            first += view.cameras.len();
            Image {
                offset: picture.offset as u64,
                length: (picture.bytes() * view.cameras.len()) as u64,
                ids_offset: picture.ids.map(|offset| offset as u64),
                ..describe(scene, id, view, |at| planned[at].pose)
            }
        });
        Ok(images.collect())
    }
}

impl Stage {
    /// Describes the images that some views would give, with no place in any payload.
    pub fn locate(&self, scene: u32, views: &[u32]) -> Result<Vec<Image>, Error> {
        let (scene, mut cameras) = (self.scene(scene)?, 0);
        let locate = |(at, &id): (usize, &u32)| {
            let view = scene.views.get(id).ok_or_else(|| Error::unknown("locate", "view", id).at_row(at))?;
            cameras += view.cameras.len() as u64;
            Error::check_limit("locate", "cameras in a frame", cameras, limits::OBJECTS)?;
            Ok(describe(scene, id, view, |at| {
                let mut pose = scene.pose(view, at);
                Projection::new(view, &mut pose, &scene.settings.ground);
                pose
            }))
        };
        views.iter().enumerate().map(locate).collect()
    }
}

fn describe(scene: &Scene, id: u32, view: &View, pose: impl Fn(usize) -> Pose) -> Image {
    let drawn = view.cameras.iter().enumerate().map(|(at, camera)| {
        let Pose { center, zoom, rotation, .. } = pose(at);
        DrawnCamera {
            center: center.into(),
            zoom: zoom.into(),
            rotation,
            tick: scene.world_tick(camera.world),
        }
    });
    Image {
        view: id,
        width: view.size[0],
        height: view.size[1],
        format: view.format.into(),
        encoding: view.encoding.into(),
        camera: Some(pose(0).message()),
        count: view.cameras.len() as u32,
        channels_first: view.channels_first,
        cameras: bytemuck::cast_slice(&drawn.collect::<Vec<_>>()).to_vec().into(),
        axes: Some(scene.settings.ground.axes()),
        ..Image::default()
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
