//! `multiplane demo`: a reef, a town or a village. All of its art is painted at start-up.

mod models;
mod paint;
mod reef;
mod town;
mod village;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::{ValueEnum, value_parser};
use glam::Vec2;

use crate::options;
use reef::Cast;

const VIEW: Vec2 = Vec2::new(1920.0, 1080.0);
const TICKS_A_SECOND: f32 = 60.0;
/// A bound on `--sprites`, so that a slip of the keyboard does not exhaust memory.
const MOST_SPRITES: i64 = 1_000_000;

/// Queues the changes of a tick.
type Show = Box<dyn FnMut(u32)>;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Scene {
    /// Schools of fish.
    Reef,
    /// An isometric town, with a crowd and a parallax sky.
    Town,
    /// A village at night, with lights, labels, particles and a minimap.
    Village,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to draw.
    #[arg(long, value_enum, default_value = "reef")]
    scene: Scene,
    /// How many frames to draw.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Where to save the last frame.
    #[arg(long, value_name = "FILE", default_value = "demo.png", value_parser = options::png_path)]
    out: PathBuf,
    /// How many sprites move. The scenery is not counted [default: 50000 in the reef, 1500 in the town, 24 in the village]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_SPRITES))]
    sprites: Option<u32>,
    /// Your own art in place of the fish: a PNG, JPEG, WebP, BMP or GIF file.
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// The size of one frame of the sheet [default: the whole picture]
    #[arg(long, value_name = "WxH", requires = "sheet", value_parser = options::size)]
    cell: Option<[u32; 2]>,
    #[command(flatten)]
    daemon: options::Daemon,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    ensure!(
        args.sheet.is_none() || args.scene == Scene::Reef,
        "--sheet replaces fish, so it needs --scene reef"
    );
    let read = |path: &PathBuf| {
        Cast::read(path, args.cell).with_context(|| format!("cannot use {}", path.display()))
    };
    let cast = args.sheet.as_ref().map(read).transpose()?;
    let server = args.daemon.open(multiplane_client::Transport::Auto)?;
    let sprites = args.sprites.unwrap_or(match args.scene {
        Scene::Reef => 50_000,
        Scene::Town => 1500,
        Scene::Village => 24,
    }) as usize;
    let (view, mut advance) = match args.scene {
        Scene::Reef => reef::open(&server, cast.unwrap_or_else(Cast::fish), sprites)?,
        Scene::Town => town::open(&server, sprites)?,
        Scene::Village => village::open(&server, sprites)?,
    };

    advance(0);
    let (progress, started) = (options::progress(args.frames.into()), Instant::now());
    for tick in 1..args.frames {
        // The next tick is worked out while this one is drawn, so the rate is the daemon's.
        let drawing = view.render();
        advance(tick);
        drawing.wait()?;
        progress.inc(1);
    }
    let image = view.render().wait()?;
    let rate = f64::from(args.frames) / started.elapsed().as_secs_f64();
    progress.finish_and_clear();
    image.save(&args.out)?;

    println!("sprites   {sprites} moving, at {}x{}", VIEW.x, VIEW.y);
    println!("frames    {}, at {rate:.1} a second", args.frames);
    println!("drawn by  {}", options::describe(server.info()));
    println!("picture   {}", args.out.display());
    Ok(())
}
