pub mod art;
pub mod coverage;
pub mod daemon;
pub mod painter;
pub mod random;
pub mod random_figures;
pub mod random_space;
pub mod random_tree;
pub mod random_world;
pub mod raw;
pub mod staged;
pub mod studio;
pub mod victim;

use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_multiplane");

/// Waits for something that must happen. The limit is only there so that a failure ends.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
