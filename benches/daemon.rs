//! The daemon's memory over a long run, and how a frame's cost grows with its sprites.

use std::process::Command;

use multiplane_client::{Backend, Launch, Server};
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_multiplane");

fn main() {
    let launch = Launch { backend: Some(Backend::Cpu), program: Some(BINARY.into()), ..Launch::default() };
    let server = Server::launch(launch).wait().unwrap();
    let load = |options: &str| {
        let mut command = Command::new(BINARY);
        command.args(["load", "--json", "--connect", &server.address().to_string()]).args(options.split(' '));
        serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()
    };

    let resident = || {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.daemon_id().unwrap())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    };
    let mut samples = Vec::new();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| load("--scene flat --frames 10000"));
        while !run.is_finished() {
            samples.push(resident());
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
