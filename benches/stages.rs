//! Applying, preparing and compositing by themselves, with no daemon and no transport. `sort_unstable` is the
//! yardstick for preparing. In `crowd-still`, ticks pass and nothing changes.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BatchSize, Criterion};
use multiplane_cpu::{Compositor, SimdLevel};
use multiplane_scene::{DrawList, Preparer};
use multiplane_workloads::{SPRITES, Scene};

use crate::staged::Staged;

#[allow(dead_code, reason = "the tests use the rest of it")]
#[path = "../tests/support/staged.rs"]
mod staged;

fn main() {
    // As in the daemon, the thread that asks is one of the pool.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().unwrap();
    let second = Duration::from_secs(1);
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(second / 4)
        .measurement_time(second)
        .configure_from_args();

    let mut rng = fastrand::Rng::with_seed(1);
    criterion.bench_function("sort_unstable", |bench| {
        let numbers = || (0..SPRITES).map(|_| rng.u64(..)).collect::<Vec<_>>();
        bench.iter_batched_ref(numbers, |numbers| numbers.sort_unstable(), BatchSize::PerIteration);
    });
    for scene in Scene::ALL_2D {
        stages(&mut criterion, scene.name(), Staged::new(scene), Staged::advance);
    }
    let many = Staged::with_sprites(Scene::Crowd, 10 * Scene::Crowd.sprites());
    stages(&mut criterion, "crowd-100000", many, Staged::advance);
    stages(&mut criterion, "crowd-still", Staged::new(Scene::Crowd), Staged::rest);
    criterion.final_summary();
}

fn stages(criterion: &mut Criterion, name: &str, mut staged: Staged, tick: fn(&mut Staged) -> Duration) {
    let (mut preparer, mut list) = (Preparer::default(), DrawList::default());
    // Every frame is a new one, so that the branch predictor cannot learn it.
    let mut frames = |count: u64, time: &mut dyn FnMut([Duration; 2], &DrawList) -> Duration| {
        let frame = |_| {
            let (applying, started) = (tick(&mut staged), Instant::now());
            preparer.prepare(&staged.stage, 0, &[0], &mut list).unwrap();
            time([applying, started.elapsed()], &list)
        };
        (0..count).map(frame).sum()
    };
    for (at, stage) in ["apply", "prepare"].into_iter().enumerate() {
        criterion.bench_function(&format!("{stage}/{name}"), |bench| {
            bench.iter_custom(|count| frames(count, &mut |times, _| times[at]));
        });
    }
    for level in SimdLevel::available() {
        let (mut compositor, mut out) = (Compositor::new(level), Vec::new());
        let mut composite = |_, list: &DrawList| {
            out.resize(list.bytes(), 0);
            let started = Instant::now();
            compositor.draw(list, black_box(&mut out));
            started.elapsed()
        };
        criterion.bench_function(&format!("composite/{name}/{}", level.name()), |bench| {
            bench.iter_custom(|count| frames(count, &mut composite));
        });
    }
}
