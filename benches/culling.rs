//! Keeping boxes up to date and searching them, with no daemon and no drawing. The times are those that a frame reports as
//! `update_ns` and `search_ns`, together.
//!
//! | Scene | Each frame |
//! |---|---|
//! | `city-N` | N% of 200,000 meshes and 2,000 lamps move |
//! | `churn` | The still city loses and gains four rows in each batch of meshes |
//! | `leaps` | 1% of its meshes jump to anywhere |
//! | `swarm` | 10,000 more meshes, in a batch of their own, all move |
//! | `batches` | One row moves, in one of 4,000 more batches |
//! | `worlds` | 1% of the rows of 4,096 worlds move. Each has 48, in no order, and a camera |

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use fastrand::Rng;
use multiplane_client::{Rows, Select};
use multiplane_proto::command::Kind as Command;
use multiplane_proto::*;
use multiplane_scene::{DrawList, Preparer, Stage};
use multiplane_workloads::Script;
use multiplane_workloads::city::{City, INSTANCES};

use crate::staged::{apply, set_rows};

#[allow(dead_code, reason = "the tests use the rest of it")]
#[path = "../tests/support/staged.rs"]
mod staged;

/// Writing this much between frames empties the caches, as drawing does.
const DRAWN_BYTES: usize = 64 << 20;
/// `auto` makes up its mind in fewer than this.
const WARM_FRAMES: usize = 40;
/// No batch of the city has this id, or a later one.
const SPARE: u32 = 100;

/// Gives the commands of each frame. The first sets the scene up.
type Frames = Box<dyn FnMut() -> Vec<Command>>;

fn main() {
    // As in the daemon, the thread that asks is one of the pool.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let scenes: [(_, fn() -> _); 9] = [
        ("city-0", || city(0.0, |_| Vec::new())),
        ("city-1", || city(1.0, |_| Vec::new())),
        ("city-5", || city(5.0, |_| Vec::new())),
        ("city-100", || city(100.0, |_| Vec::new())),
        ("churn", churn),
        ("leaps", leaps),
        ("swarm", swarm),
        ("batches", batches),
        ("worlds", worlds),
    ];
    for (name, frames) in scenes {
        for (mode, culling) in [("bvh", Culling::Bvh), ("scan", Culling::Scan), ("auto", Culling::Auto)] {
            let mut timed = std::cell::LazyCell::new(|| timer(frames(), culling));
            let mut group = criterion.benchmark_group(name);
            group.warm_up_time(Duration::from_nanos(1)).measurement_time(Duration::from_millis(400));
            group.sampling_mode(criterion::SamplingMode::Flat).bench_function(mode, |bench| {
                let frame = std::cell::LazyCell::force_mut(&mut timed);
                bench.iter_custom(|count| (0..count).map(|_| frame()).sum());
            });
        }
    }
    criterion.final_summary();
}

/// Returns a function that prepares the next frame, and says what culling it took.
fn timer(mut frames: Frames, culling: Culling) -> impl FnMut() -> Duration {
    let (mut stage, mut preparer, mut list) = (Stage::default(), Preparer::default(), DrawList::default());
    let mut drawn = vec![0_u8; DRAWN_BYTES];
    apply(&mut stage, vec![Command::SetScene(SetScene { culling: culling.into(), ..SetScene::default() })]);
    let mut frame = move || {
        black_box(&mut drawn).iter_mut().step_by(64).for_each(|byte| *byte ^= 1);
        apply(&mut stage, frames());
        let space = preparer.prepare(&stage, 0, &[0], &mut list).unwrap().space.unwrap();
        Duration::from_nanos(space.update_ns + space.search_ns)
    };
    (0..WARM_FRAMES).for_each(|_| _ = frame());
    frame
}

/// `more` has the commands to add at each tick.
fn city(moving: f64, mut more: impl FnMut(u64) -> Vec<Command> + 'static) -> Frames {
    let (mut script, mut ticks) = (Script::city(INSTANCES, moving), 0..);
    Box::new(move || {
        let tick = ticks.next().unwrap();
        script.seek(tick);
        [if tick == 0 { script.set_up(0) } else { Vec::new() }, script.moves(0), more(tick)].concat()
    })
}

/// The still city, with commands for each batch of meshes. `edit` is given that batch's first positions.
fn edited(mut edit: impl FnMut(u32, &[[f32; 3]]) -> Vec<Command> + 'static) -> Frames {
    let batches = City::new(INSTANCES, 0.0).batches;
    city(0.0, move |_| (0..).zip(&batches).flat_map(|(id, batch)| edit(id, &batch.places.position)).collect())
}

fn churn() -> Frames {
    let mut rng = Rng::with_seed(1);
    edited(move |batch, positions| {
        let (rows, position) =
            (rng.choose_multiple(0..positions.len() as u32, 4), sample(&mut rng, positions, 4));
        let columns = SetRows::from(Rows::new().position(&position)).columns;
        vec![
            Command::RemoveRows(RemoveRows { batch, select: Some(Select::Rows(&rows).into()) }),
            Command::AppendRows(AppendRows { batch, count: 4, columns }),
        ]
    })
}

fn leaps() -> Frames {
    let mut rng = Rng::with_seed(2);
    edited(move |batch, positions| {
        let rows = rng.choose_multiple(0..positions.len() as u32, positions.len() / 100);
        vec![patch(batch, &rows, &sample(&mut rng, positions, rows.len()))]
    })
}

fn swarm() -> Frames {
    let mut position = scatter(&mut Rng::with_seed(3), 10_000, 900.0);
    city(0.0, move |tick| {
        position.iter_mut().for_each(|[x, ..]| *x += if tick % 200 < 100 { 0.5 } else { -0.5 });
        vec![meshes(SPARE), set_rows(SPARE, Rows::new().position(&position))]
    })
}

fn batches() -> Frames {
    let mut rng = Rng::with_seed(4);
    city(0.0, move |tick| {
        let mut make = |id| [meshes(id), set_rows(id, Rows::new().position(&scatter(&mut rng, 3, 900.0)))];
        let made: Vec<_> = (SPARE..SPARE + 4000).filter(|_| tick == 0).flat_map(&mut make).collect();
        [made, vec![patch(SPARE, &[0], &[[tick as f32 / 100.0, 0.0, 0.0]])]].concat()
    })
}

fn worlds() -> Frames {
    const WORLDS: u32 = 4096;
    let (mut rng, mut is_first) = (Rng::with_seed(5), true);
    let mut position = scatter(&mut rng, 48 * WORLDS as usize, 20.0);
    Box::new(move || {
        if !std::mem::take(&mut is_first) {
            let rows = rng.choose_multiple(0..position.len() as u32, position.len() / 100);
            rows.iter().for_each(|&row| position[row as usize][0] += rng.f32() - 0.5);
            return vec![patch(
                0,
                &rows,
                &rows.iter().map(|&row| position[row as usize]).collect::<Vec<_>>(),
            )];
        }
        let mut world: Vec<u32> = (0..position.len() as u32).map(|row| row % WORLDS).collect();
        rng.shuffle(&mut world);
        let source = Some(set_mesh::Source::Solid(Solid { kind: SolidKind::Box.into(), ..Solid::default() }));
        vec![
            Command::SetScene(SetScene { worlds: Some(WORLDS), ..SetScene::default() }),
            Command::SetMesh(SetMesh { id: 0, source, ..Default::default() }.into()),
            Command::SetView(SetView { width: Some(16), height: Some(16), ..SetView::default() }),
            meshes(0),
            set_rows(0, Rows::new().position(&position).world(&world)),
        ]
    })
}

fn meshes(id: u32) -> Command {
    Command::SetBatch(SetBatch { id, kind: BatchKind::Meshes.into(), mesh: Some(0), ..SetBatch::default() })
}

fn patch(batch: u32, rows: &[u32], position: &[[f32; 3]]) -> Command {
    let columns = SetRows::from(Rows::new().position(position)).columns;
    Command::PatchRows(PatchRows { batch, select: Some(Select::Rows(rows).into()), columns })
}

/// Points on the ground.
fn scatter(rng: &mut Rng, count: usize, reach: f32) -> Vec<[f32; 3]> {
    (0..count).map(|_| [reach, 0.0, reach].map(|reach| (rng.f32() * 2.0 - 1.0) * reach)).collect()
}

fn sample(rng: &mut Rng, positions: &[[f32; 3]], count: usize) -> Vec<[f32; 3]> {
    (0..count).map(|_| positions[rng.usize(..positions.len())]).collect()
}
