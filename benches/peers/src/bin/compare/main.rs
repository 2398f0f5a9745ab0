//! Runs Multiplane beside its peers, checks that they draw the same pictures, and prints tables.

mod city;
mod contender;
mod pixi;
mod python;
mod table;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum, value_parser};
use multiplane_peers::load::parse_scene;
use multiplane_peers::picture::{self, Difference, Tolerance};
use multiplane_peers::report::Percentiles;
use multiplane_workloads::city::INSTANCES;
use multiplane_workloads::crowd::CHARACTERS;
use multiplane_workloads::{Kind, SPRITES, Scene};

use crate::contender::{Contender, Job, PEERS, Run};
use crate::table::{Cell, Row};

/// Runs Multiplane beside its peers. Fails if their pictures differ.
#[derive(Parser)]
#[command(args_override_self = true)]
struct Args {
    /// The multiplane program
    #[arg(long)]
    multiplane: PathBuf,
    /// A Python with the SDK and python/requirements.txt installed
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// The program that bevy/ builds
    #[arg(long, default_value = "bevy-city")]
    bevy: PathBuf,
    /// Settings for it, as in --bevy-flags=--gpu-preprocessing,--indirect
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    bevy_flags: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "quads,python,worlds,pixi,figures,city,culling,size")]
    tables: Vec<Table>,
    /// Multiplane's compositor. The peers always take the best adapter that they find
    #[arg(long, default_value = "cpu", value_parser = ["cpu", "gpu"])]
    backend: String,
    #[arg(long, value_delimiter = ',', default_values = PEERS, value_parser = PEERS)]
    peers: Vec<String>,
    #[arg(long, value_delimiter = ',', default_values = Kind::ALL.map(Kind::name), value_parser = parse_scene)]
    scenes: Vec<Kind>,
    #[arg(long, default_value_t = SPRITES as u32, value_parser = value_parser!(u32).range(1..))]
    sprites: u32,
    /// Characters in `crowd`
    #[arg(long, default_value_t = CHARACTERS as u32, value_parser = value_parser!(u32).range(1..))]
    characters: u32,
    /// Mesh instances in `city`
    #[arg(long, default_value_t = INSTANCES as u32, value_parser = value_parser!(u32).range(1..))]
    instances: u32,
    /// Frames to draw in each round before timing starts
    #[arg(long, default_value_t = 3)]
    warmup: u32,
    /// Frames to time in each round
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// The same for the tables `culling` and `size`
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    cull_frames: u32,
    /// The same for the tables with Python or PixiJS, since their margins are narrower and their frames quicker
    #[arg(long, default_value_t = 50, value_parser = value_parser!(u32).range(1..))]
    python_frames: u32,
    /// Turns that each renderer gets at each scene
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// Times that each renderer is started for the start-up row
    #[arg(long, default_value_t = 9, value_parser = value_parser!(u32).range(1..))]
    starts: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Multiplane over gRPC, against instanced quads
    Quads,
    /// Multiplane from Python over the rings, against pygame and the Rust SDK
    Python,
    /// The same for the scene `worlds`, whatever --scenes and --sprites say
    Worlds,
    /// Multiplane over the rings against PixiJS in Chromium, on `crowd`
    Pixi,
    /// Circles, labels, a heat map and CarRacing from Python, against pygame
    Figures,
    /// Multiplane over the rings against Bevy, on `city`
    City,
    /// Our tree, our scan and the choice between them, on `city`
    Culling,
    /// `city` against one ten times as large, in time and in memory
    Size,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let in_city = |table: fn(&Args) -> Result<String>, frames| {
        println!("{}", table(&args)?);
        anyhow::Ok((format!("{} instances", args.instances), frames))
    };
    for table in &args.tables {
        let (content, frames) = match table {
            Table::Quads => {
                print_quads(&args)?;
                (format!("{} sprites", args.sprites), args.frames)
            }
            Table::Python => {
                let scenes: Vec<_> = args.scenes.iter().copied().map(Scene::Scatter).collect();
                println!("{}", python::table(&scenes, args.sprites, &args)?);
                (format!("{} sprites", args.sprites), args.python_frames)
            }
            Table::Worlds => {
                let sprites = Scene::Worlds.sprites() as u32;
                println!("{}", python::table(&[Scene::Worlds], sprites, &args)?);
                (format!("{sprites} sprites"), args.python_frames)
            }
            Table::Pixi => {
                println!("{}", pixi::table(&args)?);
                (format!("{} characters", args.characters), args.python_frames)
            }
            Table::Figures => {
                python::print_figures(&args)?;
                ("From Python".into(), args.python_frames)
            }
            Table::City => in_city(city::bevy_table, args.frames)?,
            Table::Culling => in_city(city::culling_table, args.cull_frames)?,
            Table::Size => in_city(city::size_table, args.cull_frames)?,
        };
        println!(
            "\n{content}, {} rounds of {frames} frames, {} cores, `--backend {}`. The pictures agree.\n",
            args.rounds,
            std::thread::available_parallelism()?,
            args.backend
        );
    }
    Ok(())
}

fn print_quads(args: &Args) -> Result<()> {
    let mut contenders = vec![Contender::multiplane(&args.multiplane, &args.backend, "grpc")];
    for name in &args.peers {
        contenders.push(Contender::peer(name)?);
    }
    // First, because a missing adapter then shows at once.
    let start = start_row(&contenders, args.starts)?;
    let mut rows =
        args.scenes.iter().map(|&scene| scene_row(&contenders, scene, args)).collect::<Result<Vec<_>>>()?;
    rows.push(start);
    table::print(&contenders, &rows);
    Ok(())
}

fn start_row(contenders: &[Contender], starts: u32) -> Result<Row> {
    let job = Job { scene: Scene::Scatter(Kind::Flat), sprites: 1, warmup: 0, frames: 1, out: None };
    // An untimed round fills the page cache and the drivers' shader caches.
    alternate(contenders, 1, |contender| contender.run(&job))?;
    let cells = alternate(contenders, starts, |contender| contender.run(&job))?.into_iter().map(|runs| {
        Cell { ms: median(&runs, |run| run.wall_ms), free_ms: None, adapter: runs[0].report.adapter.clone() }
    });
    Ok(Row {
        label: "Start to first image, one sprite".into(),
        target: table::START_TARGET,
        cells: cells.collect(),
    })
}

fn scene_row(contenders: &[Contender], scene: Kind, args: &Args) -> Result<Row> {
    let &Args { sprites, warmup, frames, rounds, .. } = args;
    let job = Job { scene: Scene::Scatter(scene), sprites, warmup, frames, out: None };
    let runs = race(contenders, &job, &[scene.into()], rounds)?;
    let cells = contenders.iter().zip(runs).enumerate().map(|(at, (contender, runs))| Cell {
        ms: median(&runs, |run| (contender.figure)(&run.report)),
        free_ms: (at > 0).then(|| median(&runs, |run| run.report.prepare_ms.p50)),
        adapter: runs[0].report.adapter.clone(),
    });
    Ok(Row { label: format!("`{}`", scene.name()), target: table::target(scene), cells: cells.collect() })
}

/// As [`alternate`], but every contender's last picture must be like the first one's.
fn race(contenders: &[Contender], job: &Job, tolerances: &[Tolerance], rounds: u32) -> Result<Vec<Vec<Run>>> {
    let (scene, folder) = (job.scene, tempfile::Builder::new().prefix("multiplane-peers-").tempdir()?);
    let path = |contender: &Contender| folder.path().join(format!("{}.png", contender.name));
    let runs = alternate(contenders, rounds, |contender| {
        contender.run(&Job { out: Some(&path(contender)), ..*job })
    })?;
    let ours = picture::open(scene, &path(&contenders[0]))?;
    for peer in &contenders[1..] {
        let theirs = picture::open(scene, &path(peer))?;
        for &tolerance in tolerances {
            let difference = Difference::between(tolerance, &ours, &theirs);
            eprintln!("{}, against {}: {difference}", scene.name(), peer.name);
            if !difference.is_tolerable() {
                bail!("the pictures of {} differ; they are in {}", scene.name(), folder.keep().display());
            }
        }
    }
    Ok(runs)
}

/// Each contender's runs. They take turns, and another goes first in each round, so that a slow
/// spell of the machine falls on all of them.
fn alternate(
    contenders: &[Contender],
    rounds: u32,
    run: impl Fn(&Contender) -> Result<Run>,
) -> Result<Vec<Vec<Run>>> {
    let mut runs: Vec<Vec<Run>> = contenders.iter().map(|_| Vec::new()).collect();
    for round in 0..rounds as usize {
        for turn in 0..contenders.len() {
            let at = (round + turn) % contenders.len();
            runs[at].push(run(&contenders[at])?);
        }
    }
    Ok(runs)
}

fn median(runs: &[Run], value: impl Fn(&Run) -> f64) -> f64 {
    Percentiles::of(runs.iter().map(value)).p50
}
