//! A peer's command line and frame loop, which mirror `multiplane load`.

use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use multiplane_workloads::{Kind, SPRITES, VIEW, Workload};
use xxhash_rust::xxh3::xxh3_64;

use crate::allocator::keep_freed_memory;
use crate::instance::Instance;
use crate::order::Order;
use crate::picture;
use crate::report::{Percentiles, Report};

/// The size of a picture in memory.
pub const PICTURE_BYTES: usize = (VIEW[0] * VIEW[1] * 4) as usize;

/// What stays the same from frame to frame, so that a peer can pay for no more than it needs.
pub struct Setup {
    pub sprites: usize,
    pub bilinear: bool,
    /// Whether any sprite is tinted or additive.
    pub tinted: bool,
}

pub trait Peer: Sized {
    fn new(setup: &Setup) -> Result<Self>;

    fn adapter(&self) -> String;

    /// Uploads, draws and reads back. `read` gets the picture as BGRA, top row first.
    fn draw(&mut self, instances: &[Instance], read: impl FnOnce(&[u8])) -> Result<()>;
}

/// Draws a benchmark scene as instanced quads, and times it.
#[derive(Parser)]
struct Args {
    /// flat, spin or haze
    #[arg(long, default_value = "flat", value_parser = parse_scene)]
    scene: Kind,
    #[arg(long, default_value_t = NonZero::new(SPRITES).unwrap())]
    sprites: NonZero<usize>,
    /// Frames to draw before timing starts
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
}

pub fn parse_scene(name: &str) -> Result<Kind, String> {
    Kind::from_name(name).ok_or_else(|| format!("the scenes are {}", Kind::ALL.map(Kind::name).join(", ")))
}

/// The whole of a peer's `main`.
pub fn main<P: Peer>() -> Result<()> {
    let args = Args::parse();
    keep_freed_memory();
    let report = measure::<P>(&args)?;
    if args.json {
        println!("{}", serde_json::to_string(&report)?);
    } else {
        let Report { adapter, prepare_ms, composite_ms, .. } = report;
        println!("{adapter}: {:.2} ms to sort, {:.2} ms to draw", prepare_ms.p50, composite_ms.p50);
    }
    Ok(())
}

fn measure<P: Peer>(args: &Args) -> Result<Report> {
    let mut workload = Workload::new(args.scene, args.sprites.get());
    // Tearing the driver down would count against the peer's start-up time.
    let mut peer = ManuallyDrop::new(P::new(&Setup {
        sprites: args.sprites.get(),
        bilinear: args.scene.bilinear(),
        tinted: !workload.additive.is_empty() || workload.tint.iter().any(|&tint| tint != [255; 4]),
    })?);
    let (mut order, mut instances) = (Order::default(), Vec::new());
    let (mut prepare, mut composite) = (Vec::new(), Vec::new());
    let (mut hash, mut last) = (0, None);
    let ticks = args.warmup + args.frames.get();
    for tick in 0..ticks {
        workload.seek(tick);
        let start = Instant::now();
        instances.clear();
        instances.extend(order.sort(&workload.xy).map(|row| Instance::new(&workload, row)));
        let prepared = Instant::now();
        peer.draw(&instances, |pixels| {
            if tick >= args.warmup {
                composite.push(prepared.elapsed().as_secs_f64() * 1e3);
                prepare.push((prepared - start).as_secs_f64() * 1e3);
            }
            if tick + 1 == ticks {
                hash = xxh3_64(pixels);
                last = args.out.as_ref().map(|path| picture::save_bgra(pixels, path));
            }
        })?;
    }
    last.transpose()?;
    let round_trip: Vec<f64> = prepare.iter().zip(&composite).map(|(a, b)| a + b).collect();
    Ok(Report {
        adapter: peer.adapter(),
        fps: 1e3 * round_trip.len() as f64 / round_trip.iter().sum::<f64>(),
        round_trip_ms: Percentiles::of(round_trip),
        prepare_ms: Percentiles::of(prepare),
        composite_ms: Percentiles::of(composite),
        hash: format!("{hash:016x}"),
        ..Report::default()
    })
}
