//! The results, as JSON and as a table made from it.

use std::fmt::Write;

use clap::ValueEnum;
use multiplane_proto::{Backend, HandshakeResponse};
use multiplane_workloads::Scene;
use serde_json::{Map, Value, json};

use super::Args;
use super::tally::{STAGES, Tally};
use crate::options::describe;

const QUANTILES: [(&str, f64); 6] =
    [("p50", 0.5), ("p90", 0.9), ("p95", 0.95), ("p99", 0.99), ("p999", 0.999), ("max", 1.0)];

pub fn json(args: &Args, info: &HandshakeResponse, tally: &Tally) -> Value {
    let mut adapter = describe(info);
    if info.backend() == Backend::Gpu && tally.drawn_on_cpu > 0 {
        _ = write!(adapter, ", with {} of {} frames drawn on the cpu", tally.drawn_on_cpu, tally.drawn);
    }
    let rounded = |value: f64| (value * 1e3).round() / 1e3;
    let hash =
        tally.last_image.as_ref().map(|image| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&image.data)));
    let mut summary = json!({
        "scene": args.scene.name(),
        "sprites": args.sprites(),
        "clients": args.clients,
        "delivery": name(args.delivery),
        "transport": name(args.transport),
        "adapter": adapter,
        "seconds": rounded(tally.seconds),
        "sent": tally.sent,
        "unsent": tally.unsent,
        "frames": tally.drawn,
        "skipped": tally.skipped,
        "errors": tally.errors,
        "fps": rounded(tally.drawn as f64 / tally.seconds.max(1e-9)),
        "dispatches": tally.dispatches,
        "transformed": tally.transformed,
        "sorted": tally.sorted,
        "hash": hash,
    });
    for (stage, times) in STAGES.iter().zip(&tally.stages) {
        let at = |(name, quantile): (&str, f64)| {
            (name.to_owned(), json!(rounded(times.value_at_quantile(quantile) as f64 / 1e6)))
        };
        summary[stage] = Map::from_iter(QUANTILES.map(at)).into();
    }
    summary
}

pub fn table(summary: &Value) -> String {
    let text = |key: &str| summary[key].as_str().map_or_else(|| summary[key].to_string(), str::to_owned);
    let [scene, sprites, clients, delivery, transport, adapter] =
        ["scene", "sprites", "clients", "delivery", "transport", "adapter"].map(text);
    let things = if scene == Scene::Crowd.name() { "characters" } else { "sprites" };
    let mut table = format!(
        "{scene}: {sprites} {things}, {clients} x {delivery} over {transport}, on {adapter}\n\n{:<12}",
        "ms"
    );
    QUANTILES.iter().for_each(|(name, _)| _ = write!(table, "{name:>10}"));
    for stage in STAGES {
        _ = write!(
            table,
            "\n{:<12}",
            stage.trim_end_matches("_ms").replace('_', " ").replace("cull", "  cull")
        );
        for (name, _) in QUANTILES {
            _ = write!(table, "{:>10.3}", summary[stage][name].as_f64().unwrap_or_default());
        }
    }
    let [frames, seconds, fps, skipped, unsent, errors] =
        ["frames", "seconds", "fps", "skipped", "unsent", "errors"].map(text);
    let [transformed, sorted] = ["transformed", "sorted"].map(text);
    _ = write!(table, "\n\nin one frame, at most: {transformed} nodes transformed, {sorted} keys sorted");
    if summary["dispatches"] != 0 {
        _ = write!(table, ", {} dispatches", summary["dispatches"]);
    }
    table
        + &format!(
            "\n\n{frames} frames in {seconds} s: {fps} a second, {skipped} skipped, {unsent} due but unsent, {errors} errors"
        )
}

fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
