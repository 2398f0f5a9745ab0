//! What a load test has measured.

use std::time::Duration;

use hdrhistogram::Histogram;
use multiplane_client::{Adapter, Backend, Error, Image, Rendered};
use multiplane_proto::Culling;

/// The first is timed by the client, and the others by the daemon.
pub const STAGES: [&str; 8] = [
    "round_trip_ms",
    "apply_ms",
    "prepare_ms",
    "cull_ms",
    "update_ms",
    "search_ms",
    "composite_ms",
    "raster_ms",
];
/// Those of `Stats`, and then those of `SpaceStats`.
pub const COUNTS: [&str; 12] = [
    "dispatches",
    "transformed",
    "sorted",
    "objects",
    "moved",
    "tested",
    "visible",
    "lights",
    "drawn",
    "casters",
    "draws",
    "triangles",
];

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
    pub counts: [u64; COUNTS.len()],
    /// Frames whose meshes were found with the tree.
    pub walked: u64,
    /// What drew meshes.
    pub rasteriser: Option<Adapter>,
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
            counts: [0; COUNTS.len()],
            walked: 0,
            rasteriser: None,
            skipped: 0,
            errors: 0,
            first_error: None,
            ended: false,
            last_image: None,
        }
    }

    pub fn record(&mut self, mut rendered: Rendered, round_trip: Duration) {
        let (stats, space) = (rendered.stats, rendered.stats.space.unwrap_or_default());
        let times = [
            round_trip.as_nanos() as u64,
            stats.apply_ns,
            stats.prepare_ns,
            stats.cull_ns,
            space.update_ns,
            space.search_ns,
            stats.composite_ns,
            space.raster_ns,
        ];
        for (stage, time) in self.stages.iter_mut().zip(times) {
            *stage += time;
        }
        self.drawn += 1;
        self.drawn_on_cpu += u64::from(stats.backend() == Backend::Cpu);
        let counts = [
            stats.dispatches,
            stats.transformed,
            stats.sorted,
            space.objects,
            space.moved,
            space.tested,
            space.visible,
            space.lights,
            space.drawn,
            space.casters,
            space.draws,
            space.triangles,
        ];
        self.counts = most(self.counts, counts);
        self.walked += u64::from(space.culling() == Culling::Bvh);
        self.rasteriser = rendered.adapter.or(self.rasteriser.take());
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
            counts: most(self.counts, other.counts),
            walked: self.walked + other.walked,
            rasteriser: self.rasteriser.or(other.rasteriser),
            skipped: self.skipped + other.skipped,
            errors: self.errors + other.errors,
            first_error: self.first_error.or(other.first_error),
            ended: self.ended || other.ended,
            last_image: self.last_image.or(other.last_image),
        }
    }
}

fn most<const N: usize>(a: [u64; N], b: [u64; N]) -> [u64; N] {
    std::array::from_fn(|at| a[at].max(b[at]))
}
