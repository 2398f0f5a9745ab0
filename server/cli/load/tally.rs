//! What a load test has measured.

use std::time::Duration;

use hdrhistogram::Histogram;
use multiplane_client::{Backend, Error, Image, Rendered};

/// The first is timed by the client, and the others by the daemon.
pub const STAGES: [&str; 5] = ["round_trip_ms", "apply_ms", "prepare_ms", "cull_ms", "composite_ms"];

pub struct Tally {
    /// In nanoseconds.
    pub stages: [Histogram<u64>; STAGES.len()],
    pub seconds: f64,
    pub sent: u64,
    /// Frames that were due at a fixed rate, but that the time ran out for.
    pub unsent: u64,
    pub drawn: u64,
    pub drawn_on_cpu: u64,
    /// The most of each that one frame took.
    pub dispatches: u64,
    pub transformed: u64,
    pub sorted: u64,
    pub skipped: u64,
    pub errors: u64,
    pub first_error: Option<Error>,
    /// The session is over.
    pub ended: bool,
    pub last_image: Option<Image>,
}

impl Tally {
    pub fn new() -> Tally {
        Tally {
            stages: STAGES.map(|_| Histogram::new(3).expect("three digits is a valid precision")),
            seconds: 0.0,
            sent: 0,
            unsent: 0,
            drawn: 0,
            drawn_on_cpu: 0,
            dispatches: 0,
            transformed: 0,
            sorted: 0,
            skipped: 0,
            errors: 0,
            first_error: None,
            ended: false,
            last_image: None,
        }
    }

    pub fn record(&mut self, mut rendered: Rendered, round_trip: Duration) {
        let stats = rendered.stats;
        let times = [
            round_trip.as_nanos() as u64,
            stats.apply_ns,
            stats.prepare_ns,
            stats.cull_ns,
            stats.composite_ns,
        ];
        for (stage, time) in self.stages.iter_mut().zip(times) {
            *stage += time;
        }
        self.drawn += 1;
        self.drawn_on_cpu += u64::from(stats.backend() == Backend::Cpu);
        self.dispatches = self.dispatches.max(stats.dispatches);
        self.transformed = self.transformed.max(stats.transformed);
        self.sorted = self.sorted.max(stats.sorted);
        self.skipped += rendered.skipped;
        self.last_image = rendered.images.pop();
    }

    pub fn fail(&mut self, error: Error) {
        self.errors += 1;
        self.ended |= matches!(error, Error::Ended(_));
        self.first_error.get_or_insert(error);
    }

    /// Adds a client that ran at the same time.
    pub fn merge(mut self, other: Tally) -> Tally {
        self.stages.iter_mut().zip(&other.stages).for_each(|(ours, theirs)| *ours += theirs);
        Tally {
            stages: self.stages,
            seconds: self.seconds.max(other.seconds),
            sent: self.sent + other.sent,
            unsent: self.unsent + other.unsent,
            drawn: self.drawn + other.drawn,
            drawn_on_cpu: self.drawn_on_cpu + other.drawn_on_cpu,
            dispatches: self.dispatches.max(other.dispatches),
            transformed: self.transformed.max(other.transformed),
            sorted: self.sorted.max(other.sorted),
            skipped: self.skipped + other.skipped,
            errors: self.errors + other.errors,
            first_error: self.first_error.or(other.first_error),
            ended: self.ended || other.ended,
            last_image: self.last_image.or(other.last_image),
        }
    }
}
