//! The peers draw what the scenes define, and the tolerance lets no wrong picture through.

mod crowd;
mod exact;

use std::process::Command;

use image::RgbaImage;
use multiplane_peers::picture::{self, Difference};
use multiplane_workloads::{Kind, SPRITES, Scene, Workload};

const TICK: u64 = 1;

#[test]
fn flat() {
    check(Kind::Flat);
}

#[test]
fn spin() {
    check(Kind::Spin);
}

#[test]
fn haze() {
    check(Kind::Haze);
}

fn check(scene: Kind) {
    let peers = [env!("CARGO_BIN_EXE_quads-wgpu"), env!("CARGO_BIN_EXE_quads-gl")]
        .map(|peer| run(Command::new(peer), Scene::Scatter(scene)));
    let expect = |tolerable: bool, case: &str, workload: &Workload, rows: &[usize]| {
        let exact = exact::draw(workload, rows);
        for peer in &peers {
            let difference = Difference::between(scene, &exact, peer);
            println!("{}, {case}: {difference}", scene.name());
            assert_eq!(difference.is_tolerable(), tolerable, "{case}");
        }
    };
    let mut workload = Workload::new(scene, SPRITES);
    workload.seek(TICK);
    expect(true, "as defined", &workload, &sorted(&workload, |row, y| (y, row)));
    expect(false, "unsorted", &workload, &sorted(&workload, |row, _| (0.0, row)));
    expect(false, "reversed", &workload, &sorted(&workload, |row, y| (-y, row)));
    if scene == Kind::Flat {
        expect(false, "ties reversed", &workload, &sorted(&workload, |row, y| (y, -row)));
    } else {
        expect(false, "sorted by whole pixels", &workload, &sorted(&workload, |row, y| (y.floor(), row)));
    }
    let mut most = sorted(&workload, |row, y| (y, row));
    most.retain(|row| row % 500 != 0);
    expect(false, "one sprite in 500 missing", &workload, &most);
    workload.seek(TICK + 1);
    expect(false, "a tick late", &workload, &sorted(&workload, |row, y| (y, row)));
}

/// The rows in order of `key(row, y)`.
fn sorted(workload: &Workload, key: impl Fn(f32, f32) -> (f32, f32)) -> Vec<usize> {
    let key = |row: usize| key(row as f32, workload.xy[row][1]);
    let mut rows: Vec<usize> = (0..workload.xy.len()).collect();
    rows.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap());
    rows
}

fn run(mut peer: Command, scene: Scene) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("last.png");
    let output = peer
        .args(["--scene", scene.name(), "--warmup", &TICK.to_string(), "--frames", "1", "--out"])
        .arg(&path)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    picture::open(scene, &path).unwrap()
}
