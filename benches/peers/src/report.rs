//! The JSON object that `multiplane load --json` and every peer print.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub adapter: String,
    pub fps: f64,
    /// The whole frame, from the moved sprites to readable pixels.
    pub round_trip_ms: Percentiles,
    /// Only Multiplane has these four.
    #[serde(skip_serializing)]
    pub apply_ms: Option<Percentiles>,
    #[serde(skip_serializing)]
    pub cull_ms: Option<Percentiles>,
    #[serde(skip_serializing)]
    pub visible: Option<u64>,
    #[serde(skip_serializing)]
    pub daemon_bytes: Option<u64>,
    /// For a peer, sorting and building the instances.
    pub prepare_ms: Percentiles,
    /// For a peer, upload, draw and readback.
    pub composite_ms: Percentiles,
    /// Of the last picture. Renderers round differently, so it compares only runs of the same one.
    #[serde(default)]
    pub hash: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
}

impl Percentiles {
    /// Panics if there are no samples.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Percentiles {
        let mut sorted: Vec<f64> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        Percentiles {
            p50: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            p99: sorted[(last * 99).div_ceil(100)],
        }
    }
}
