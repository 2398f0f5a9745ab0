//! The daemon's memory over a long run, and how its cost grows with a scene's sprites and a map's cells.

use std::process::Command;

use multiplane_client::{Backend, Camera, Launch, Server, SheetOptions, TilemapOptions, Tiles};
use multiplane_workloads::{Picture, VIEW, worlds};
use serde_json::Value;

use crate::turns::take_turns;

mod turns;

const BINARY: &str = env!("CARGO_BIN_EXE_multiplane");

fn main() {
    // Cargo passes `--bench`. Any other word picks one part.
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (name, part) in [("maps", maps as fn()), ("sprites", sprites)] {
        if chosen.as_ref().is_none_or(|chosen| chosen == name) {
            part();
        }
    }
}

fn launch() -> Server {
    let launch = Launch { backend: Some(Backend::Cpu), program: Some(BINARY.into()), ..Launch::default() };
    Server::launch(launch).wait().unwrap()
}

fn resident_bytes(server: &Server) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.daemon_id().unwrap())).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0
}

/// A large map against a small one. Each has a daemon of its own, so what the large one's holds more of
/// is the cells, and whatever their upload left behind.
fn maps() {
    const SIDES: [u32; 2] = [256, 4096];
    let servers = SIDES.map(|_| launch());
    let [mut small, mut large] = [0, 1].map(|at| scroll(&servers[at], SIDES[at]));
    let [small, large] = take_turns(50, [&mut small, &mut large]).map(|seconds| seconds * 1e3);
    let more_bytes = resident_bytes(&servers[1]) - resident_bytes(&servers[0]);
    println!(
        "a 256x256 map {small:.2} ms; a 4096x4096 map {large:.2} ms: {:.2} times, and {:.2} bytes a cell",
        large / small,
        more_bytes / f64::from(SIDES[1].pow(2) - SIDES[0].pow(2))
    );
}

/// Draws the middle of a square map of random tiles, which fills the view, through a moving camera.
fn scroll(server: &Server, side: u32) -> impl FnMut() {
    let picture = worlds::tile_sheet();
    let (frames, Picture { size, cell, rgba }) = (picture.frames(), picture);
    let sheet = server.sheet(SheetOptions::rgba(size[0], size[1], rgba).cell(cell[0], cell[1]));
    let (sheet, scene) = (sheet.wait().unwrap(), server.scene().wait().unwrap());
    let view = scene.view((VIEW[0], VIEW[1])).wait().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let tiles: Vec<_> = (0..side * side).map(|_| rng.i32(0..frames as i32)).collect();
    let map = scene.tilemap(&sheet, TilemapOptions::new()).wait().unwrap();
    map.set([0, 0], [side; 2], Tiles::new().tile(&tiles));
    let (middle, mut shift) = (f64::from(side * cell[0] / 2), 0.0);
    move || {
        shift = (shift + 1.0) % 64.0;
        view.camera(Camera::new().center(middle + shift, middle - shift));
        view.render().wait().unwrap();
    }
}

fn sprites() {
    let server = launch();
    let load = |options: &str| {
        let mut command = Command::new(BINARY);
        command.args(["load", "--json", "--connect", &server.address().to_string()]).args(options.split(' '));
        serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()
    };

    let mut samples = Vec::new();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| load("--scene flat --frames 10000"));
        while !run.is_finished() {
            samples.push(resident_bytes(&server) / 1e6);
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    });
    let peaks = samples.chunks(samples.len().div_ceil(5)).map(|part| part.iter().fold(0.0, |a, &b| b.max(a)));
    println!("most resident MB in each fifth of 10,000 frames of flat: {:.1?}", peaks.collect::<Vec<_>>());

    for scene in ["flat", "spin", "haze"] {
        let [few, many] = [50_000, 500_000].map(|sprites| {
            load(&format!("--scene {scene} --sprites {sprites} --frames 40"))["round_trip_ms"]["p50"]
                .as_f64()
                .unwrap()
        });
        println!("{scene}: {few} ms for 50,000 sprites, {many} ms for 500,000: {:.1} times", many / few);
    }
}
