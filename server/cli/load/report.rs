//! The results, as JSON and as a table made from it.

use std::fmt::Write;

use clap::ValueEnum;
use multiplane_client::{Adapter, Server};
use multiplane_proto::Backend;
use multiplane_workloads::Scene;
use serde_json::{Map, Value, json};

use super::Args;
use super::tally::{COUNTS, STAGES, Tally};
use crate::options::describe;

const QUANTILES: [(&str, f64); 6] =
    [("p50", 0.5), ("p90", 0.9), ("p95", 0.95), ("p99", 0.99), ("p999", 0.999), ("max", 1.0)];

pub fn json(args: &Args, server: &Server, tally: &Tally) -> Value {
    let rounded = |value: f64| (value * 1e3).round() / 1e3;
    let hash =
        tally.last_image.as_ref().map(|image| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&image.data)));
    let mut summary = json!({
        "scene": args.scene.name(),
        "sprites": args.sprites(),
        "clients": args.clients,
        "delivery": name(args.delivery),
        "transport": name(args.transport),
        "adapter": adapter(server, tally),
        "seconds": rounded(tally.seconds),
        "sent": tally.sent,
        "unsent": tally.unsent,
        "frames": tally.drawn,
        "skipped": tally.skipped,
        "errors": tally.errors,
        "fps": rounded(tally.drawn as f64 / tally.seconds.max(1e-9)),
        "daemon_bytes": server.daemon_id().and_then(resident_bytes),
        "hash": hash,
    });
    if args.scene == Scene::City {
        summary["moving"] = args.moving.unwrap_or(0.0).into();
        summary["cull"] = name(args.cull).into();
        summary["walked"] = tally.walked.into();
    }
    for (name, most) in COUNTS.iter().zip(tally.counts) {
        summary[name] = most.into();
    }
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
    let city = scene == Scene::City.name();
    let things = match Scene::from_name(&scene) {
        Some(Scene::Crowd) => "characters".into(),
        Some(Scene::City) => format!("instances, {}% moving", summary["moving"].as_f64().unwrap_or_default()),
        _ => "sprites".into(),
    };
    let mut table = format!(
        "{scene}: {sprites} {things}, {clients} x {delivery} over {transport}, on {adapter}\n\n{:<12}",
        "ms"
    );
    QUANTILES.iter().for_each(|(name, _)| _ = write!(table, "{name:>10}"));
    for stage in STAGES {
        let label = stage.trim_end_matches("_ms").replace('_', " ");
        // A stage is set in from the one that it is part of.
        let indent = match label.as_str() {
            "update" | "search" | "raster" if !city => continue,
            "update" | "search" => "    ",
            "cull" | "raster" => "  ",
            _ => "",
        };
        _ = write!(table, "\n{:<12}", format!("{indent}{label}"));
        for (name, _) in QUANTILES {
            _ = write!(table, "{:>10.3}", summary[stage][name].as_f64().unwrap_or_default());
        }
    }
    let [frames, seconds, fps, skipped, unsent, errors] =
        ["frames", "seconds", "fps", "skipped", "unsent", "errors"].map(text);
    table += "\n\nin one frame, at most: ";
    if city {
        let [_, _, _, objects, moved, tested, visible, lights, drawn, casters, draws, triangles] =
            COUNTS.map(text);
        _ = write!(
            table,
            "{objects} objects, {moved} moved, {tested} boxes tested, {visible} meshes and {lights} lights visible,\n\
             {drawn} parts drawn, {casters} shadow casters, {draws} draws, {triangles} triangles"
        );
    } else {
        _ = write!(table, "{} nodes transformed, {} keys sorted", text("transformed"), text("sorted"));
    }
    if summary["dispatches"] != 0 {
        _ = write!(table, ", {} dispatches", summary["dispatches"]);
    }
    if city {
        _ = write!(table, "\n\nculling {}: the tree was walked in {} frames", text("cull"), text("walked"));
    }
    table
        + &format!(
            "\n\n{frames} frames in {seconds} s: {fps} a second, {skipped} skipped, {unsent} due but unsent, {errors} errors"
        )
}

/// What really drew.
fn adapter(server: &Server, tally: &Tally) -> String {
    let mut compositor = describe(server.info());
    if server.info().backend() == Backend::Gpu && tally.drawn_on_cpu > 0 {
        _ = write!(compositor, ", with {} of {} frames drawn on the cpu", tally.drawn_on_cpu, tally.drawn);
    }
    match &tally.rasteriser {
        Some(Adapter { name, hardware: true }) => format!("{name}, composited on {compositor}"),
        Some(Adapter { name, hardware: false }) => format!("{name}, in software, composited on {compositor}"),
        None => compositor,
    }
}

fn resident_bytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.trim_end_matches("kB").trim().parse::<u64>().ok().map(|kilobytes| kilobytes * 1024)
}

fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
