//! On seeded random scenes, nothing but the scene decides the bytes.

use std::time::Instant;

use multiplane_client::Backend;
use multiplane_cpu::{Compositor, Scratch, SimdLevel};
use multiplane_proto::Frame;
use multiplane_proto::command::Kind;
use multiplane_scene::{DrawList, Preparer, Stage};

use crate::support::daemon::Daemon;
use crate::support::random::{VIEWS, scene, with_ids};
use crate::support::random_tree::with_tree;
use crate::support::random_world::with_world;
use crate::support::raw::{Stream, frame};
use crate::support::staged::apply;
use crate::support::studio::assert_same_bytes;

pub fn commands(seed: u64, most_rows: usize) -> Vec<Kind> {
    let sprites = if seed < 20 { scene(seed, most_rows) } else { with_ids(seed, scene(seed, most_rows)) };
    let scene = if seed.is_multiple_of(2) { sprites } else { with_world(seed, sprites) };
    if seed < 20 || seed % 4 < 2 { scene } else { with_tree(seed, scene) }
}

pub fn prepare(seed: u64, most_rows: usize, shortcuts: bool) -> DrawList {
    let (mut stage, mut list, mut preparer) = (Stage::default(), DrawList::default(), Preparer::default());
    apply(&mut stage, commands(seed, most_rows));
    preparer.shortcuts = shortcuts;
    preparer.prepare(&stage, 0, &VIEWS, &mut list).unwrap();
    list
}

pub fn composite(list: &DrawList, level: SimdLevel, shortcuts: bool) -> Vec<u8> {
    let (mut compositor, mut out) = (Compositor::new(level), vec![0xcd; list.bytes()]);
    compositor.shortcuts = shortcuts;
    compositor.draw(list, &mut out);
    finished(list, out)
}

pub fn finished(list: &DrawList, mut out: Vec<u8>) -> Vec<u8> {
    list.finish(&mut out);
    out.truncate(list.payload_bytes());
    out
}

/// Most scenes are sparse, so that every sprite shows. Some are deep, and span several runs.
fn seeds(count: u64) -> impl Iterator<Item = (u64, usize)> {
    (0..count).map(|seed| (seed, if seed % 20 == 19 { 6000 } else { [8, 40, 200][seed as usize % 3] }))
}

#[test]
fn every_simd_level_gives_the_same_bytes() {
    let levels = SimdLevel::available();
    for (seed, rows) in seeds(100) {
        let list = prepare(seed, rows, true);
        let best = composite(&list, levels[0], true);
        for &level in &levels[1..] {
            assert_same_bytes(
                &best,
                &composite(&list, level, true),
                &format!("scene {seed} on {}", level.name()),
            );
        }
    }
}

#[test]
fn fast_paths_and_culling_change_nothing() {
    for (seed, rows) in seeds(400) {
        let [fast, plain] = [true, false]
            .map(|shortcuts| composite(&prepare(seed, rows, shortcuts), SimdLevel::best(), shortcuts));
        assert_same_bytes(&fast, &plain, &format!("scene {seed} with shortcuts and without"));
    }
}

#[test]
fn drawing_in_slices_changes_nothing() {
    for (seed, rows) in seeds(35) {
        let list = prepare(seed, rows, true);
        let (mut compositor, mut out, mut next) =
            (Compositor::new(SimdLevel::best()), vec![0; list.bytes()], 0);
        let mut scratch = Scratch::default();
        while next < list.bin_count() {
            next = compositor.draw_slice(&list, &mut scratch, &mut out, next, Some(Instant::now()));
        }
        assert_same_bytes(
            &finished(&list, out),
            &composite(&list, SimdLevel::best(), true),
            &format!("scene {seed} in slices and whole"),
        );
    }
}

#[tokio::test]
async fn daemons_agree_whatever_their_back_end_threads_and_simd_level() {
    let slowest = format!("--simd={}", SimdLevel::available().pop().unwrap().name());
    let daemons = [
        (Backend::Cpu, Daemon::start(&["--backend=cpu", "--threads=1"])),
        (Backend::Cpu, Daemon::start(&["--backend=cpu", "--threads=7", &slowest])),
        (Backend::Gpu, Daemon::start(&["--backend=gpu"])),
    ];
    for (seed, rows) in seeds(60) {
        let expected = composite(&prepare(seed, rows, true), SimdLevel::best(), true);
        for (backend, daemon) in &daemons {
            let request = Frame { render: VIEWS.into(), ..frame(commands(seed, rows)) };
            let (outcome, payload) = Stream::open(&daemon.address()).await.ask(request).await;
            assert_eq!(outcome.stats.unwrap().backend(), *backend);
            assert_same_bytes(&payload, &expected, &format!("scene {seed} on {backend:?} and in process"));
        }
    }
}

/// Pixels are a contract: a policy trained on them must see the same on any machine and release.
#[test]
fn the_bytes_are_the_same_on_every_machine() {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    seeds(20).for_each(|(seed, rows)| {
        hash.update(&composite(&prepare(seed, rows, true), SimdLevel::best(), true))
    });
    assert_eq!(format!("{:016x}", hash.digest()), "65568ef46cfc6148");
}
