//! `multiplane load`

mod client;
mod report;
mod tally;
mod threshold;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Context;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use multiplane_client::Server;
use multiplane_proto::{Culling, limits};
use multiplane_workloads::{Scene, Script};
use signal_hook::consts::SIGINT;

use self::client::Client;
use self::tally::Tally;
use self::threshold::Threshold;
use crate::options::{self, Daemon};

/// The exit code when a threshold is missed, as in k6.
const MISSED: u8 = 99;
const USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// What to draw: 256 pictures of 84x84 for `worlds`, one of 1280x720 for `city`, and otherwise one of 1920x1080.
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Scene::all().map(Scene::name)).try_map(scene))]
    scene: Scene,
    /// Sprites in each client's scene, or for `crowd` characters, or for `city` mesh instances [default: 50000;
    /// for `worlds` 32 in each; for `crowd` 10000; for `city` 200000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=limits::SCENE_ROWS))]
    sprites: Option<u64>,
    /// The percentage of the meshes and lamps of `city` that move on every frame [default: 0]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    moving: Option<f64>,
    /// How the meshes and lamps in view are found.
    #[arg(long, value_enum, default_value = "auto")]
    cull: Cull,
    /// Frames that each client measures.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    frames: u64,
    /// Measure for this long instead, as in 30s or 5m.
    #[arg(long, value_name = "TIME", conflicts_with = "frames", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// Frames that each client draws before measuring starts.
    #[arg(long, value_name = "N", default_value_t = 10)]
    warmup: u64,
    /// Clients at once, each with a connection and a scene of its own.
    #[arg(long, value_name = "N", default_value = "1")]
    clients: NonZeroUsize,
    #[arg(long, value_enum, default_value = "lockstep")]
    delivery: Delivery,
    /// Lockstep frames that a client sends before it waits for one.
    #[arg(long, value_name = "N", default_value = "1")]
    in_flight: NonZeroUsize,
    /// Frames a second from each client. A round trip then counts from when its frame was due, so
    /// falling behind shows [default: as fast as possible]
    #[arg(long, value_name = "FPS", value_parser = period)]
    rate: Option<Duration>,
    #[arg(long, value_enum, default_value = "grpc")]
    transport: Transport,
    /// Exit with code 99 unless this holds, as in 'round_trip_ms.p99<20' or 'fps>=60'. It names any
    /// number that --json prints, and can be repeated.
    #[arg(long, value_name = "TEST")]
    threshold: Vec<Threshold>,
    /// Print one JSON object instead of the table.
    #[arg(long)]
    json: bool,
    /// Save the last image.
    #[arg(long, value_name = "FILE.png", value_parser = options::png_path)]
    out: Option<PathBuf>,
    #[command(flatten)]
    daemon: Daemon,
}

impl Args {
    fn sprites(&self) -> usize {
        self.sprites.map_or(self.scene.sprites(), |sprites| sprites as usize)
    }

    fn script(&self) -> Script {
        match self.moving {
            Some(moving) => Script::city(self.sprites(), moving),
            None => Script::new(self.scene, self.sprites()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Delivery {
    /// Every frame is drawn.
    Lockstep,
    /// The client never waits, and frames that are overtaken are skipped.
    Latest,
}

#[derive(Clone, Copy, ValueEnum)]
enum Transport {
    Grpc,
    /// Shared memory.
    Ring,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cull {
    /// Whichever of the next two is faster, by how much moves.
    Auto,
    /// Walk a bounding volume hierarchy.
    Bvh,
    /// Test every box.
    Scan,
    /// Draw everything.
    Off,
}

impl From<Cull> for Culling {
    fn from(cull: Cull) -> Culling {
        match cull {
            Cull::Auto => Culling::Auto,
            Cull::Bvh => Culling::Bvh,
            Cull::Scan => Culling::Scan,
            Cull::Off => Culling::Off,
        }
    }
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    if args.moving.is_some() && args.scene != Scene::City {
        eprintln!("error: --moving is for --scene city; in {}, every sprite moves", args.scene.name());
        return Ok(ExitCode::from(USAGE));
    }
    let transport = match args.transport {
        Transport::Grpc => multiplane_client::Transport::Grpc,
        Transport::Ring => multiplane_client::Transport::Ring,
    };
    let first = args.daemon.open(transport)?;
    let blank = report::json(args, &first, &Tally::new());
    if let Some(error) = args.threshold.iter().find_map(|threshold| threshold.measure(&blank).err()) {
        eprintln!("error: {error}");
        return Ok(ExitCode::from(USAGE));
    }

    let mut servers = vec![first.clone()];
    for _ in 1..args.clients.get() {
        servers.push(Server::connect_over(first.address().clone(), transport).wait()?);
    }
    let clients = in_parallel(servers, |server| Client::warm(&server, args))?;
    let clients = clients.into_iter().collect::<Result<Vec<_>, _>>()?;
    let length = args
        .duration
        .map_or(args.frames.saturating_mul(clients.len() as u64), |time| time.as_millis() as u64);
    let progress = options::progress(length);
    // The first Ctrl-C ends the run with its results, and a second ends it at once.
    let interrupted = Arc::default();
    signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), Arc::clone(&interrupted))?;
    signal_hook::flag::register(SIGINT, Arc::clone(&interrupted))?;
    let tallies = in_parallel(clients, |client| client.measure(&progress, &interrupted))?;
    progress.finish_and_clear();
    let tally = tallies.into_iter().reduce(Tally::merge).unwrap_or_else(Tally::new);

    let summary = report::json(args, &first, &tally);
    println!("{}", if args.json { summary.to_string() } else { report::table(&summary) });
    if let (Some(path), Some(image)) = (&args.out, &tally.last_image) {
        image.save(path)?;
    }
    if let Some(error) = tally.first_error {
        return Err(error).context(format!("{} frames failed; the first", tally.errors));
    }
    let mut code = ExitCode::from(if interrupted.load(Ordering::Relaxed) { INTERRUPTED } else { 0 });
    for threshold in &args.threshold {
        if let (false, value) = threshold.measure(&summary)? {
            eprintln!("threshold missed: {threshold}, but it is {value}");
            code = ExitCode::from(MISSED);
        }
    }
    Ok(code)
}

fn in_parallel<T: Send, U: Send>(inputs: Vec<T>, work: impl Fn(T) -> U + Sync) -> anyhow::Result<Vec<U>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.into_iter().map(|input| scope.spawn(|| work(input))).collect();
        threads.into_iter().map(|thread| thread.join().ok().context("a client's thread panicked")).collect()
    })
}

fn scene(name: String) -> Result<Scene, &'static str> {
    Scene::from_name(&name).ok_or("there is no such scene")
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("write a percentage, from 0 to 100")
}

fn period(rate: &str) -> Result<Duration, &'static str> {
    let rate = rate.parse::<f64>().ok().filter(|rate| (1e-3..=1e6).contains(rate));
    rate.map(|rate| Duration::from_nanos((1e9 / rate).ceil() as u64))
        .ok_or("write a number of frames a second, from 0.001 to 1000000")
}
