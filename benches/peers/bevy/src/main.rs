//! `city` in headless Bevy. Its command line and frame loop mirror `multiplane load`.

#[path = "../../src/allocator.rs"]
mod allocator;
mod engine;
mod material;
mod readback;
#[allow(dead_code, reason = "`compare` reads the rest of it")]
#[path = "../../src/report.rs"]
mod report;
mod scene;

use std::fs::File;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use bevy::app::App;
use bevy::render::renderer::RenderAdapterInfo;
use clap::Parser;
use multiplane_workloads::city::{City, INSTANCES, VIEW};
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::Settings;
use crate::readback::{Keep, Progress};
use crate::report::{Percentiles, Report};
use crate::scene::Sim;

/// Frames after which Bevy is taken to be stuck.
const PATIENCE: usize = 200;

/// Draws `city` with Bevy, reads every frame back, and times it.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value = "city", value_parser = ["city"])]
    scene: String,
    /// Mesh instances
    #[arg(long, default_value_t = INSTANCES)]
    sprites: usize,
    /// The percentage of instances and lamps that move
    #[arg(long, default_value_t = 0.0)]
    moving: f64,
    /// Frames to draw before timing starts, once the pipelines are compiled
    #[arg(long, default_value_t = 3)]
    warmup: u64,
    /// Frames to time
    #[arg(long, default_value = "10")]
    frames: NonZero<u64>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Save the last picture as a PNG file
    #[arg(long)]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

fn main() -> Result<()> {
    let args = Args::parse();
    allocator::keep_freed_memory();
    let report = measure(&args)?;
    if args.json {
        println!("{}", serde_json::to_string(&report)?);
    } else {
        println!("{}: {:.2} ms a frame", report.adapter, report.round_trip_ms.p50);
    }
    Ok(())
}

fn measure(args: &Args) -> Result<Report> {
    let mut app = engine::start(args.settings);
    scene::spawn(app.world_mut(), City::new(args.sprites, args.moving), args.settings);
    let progress = app.world().resource::<Progress>().clone();
    update_until(&mut app, || progress.is_settled().then_some(()))
        .context("Bevy's pipelines did not compile")?;

    let (ticks, mut times) = (args.warmup + args.frames.get(), Vec::new());
    for tick in 0..ticks {
        app.world_mut().resource_mut::<Sim>().0.seek(tick);
        app.insert_resource(Keep(tick + 1 == ticks));
        let start = Instant::now();
        app.update();
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    app.insert_resource(Keep(false));
    let pixels = update_until(&mut app, || progress.kept()).context("Bevy drew no picture")?;
    if let Some(path) = &args.out {
        save(pixels, path).with_context(|| format!("cannot write {}", path.display()))?;
    }

    let times = times.split_off(args.warmup as usize);
    let (fps, frame) = (1e3 * times.len() as f64 / times.iter().sum::<f64>(), Percentiles::of(times));
    let info = app.world().resource::<RenderAdapterInfo>();
    Ok(Report {
        adapter: format!("{}, {:?}, {}", info.name, info.backend, info.driver_info),
        fps,
        round_trip_ms: frame,
        hash: format!("{:016x}", xxh3_64(pixels)),
        ..Report::default()
    })
}

fn update_until<T>(app: &mut App, result: impl Fn() -> Option<T>) -> Option<T> {
    let after_update = |_| {
        app.update();
        result()
    };
    result().or_else(|| (0..PATIENCE).find_map(after_update))
}

fn save(rgba: &[u8], path: &Path) -> Result<()> {
    let mut encoder = png::Encoder::new(File::create(path)?, VIEW[0], VIEW[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    Ok(writer.finish()?)
}
