//! `multiplane demo`: schools of fish over a reef. All of its art is painted at start-up.

mod art;
mod cast;
mod paint;
mod reef;
mod schools;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::value_parser;
use glam::Vec2;

use crate::options;
use cast::Cast;
use reef::Reef;
use schools::Schools;

const VIEW: Vec2 = Vec2::new(1920.0, 1080.0);
const TICKS_A_SECOND: f32 = 60.0;
/// A bound on `--sprites`, so that a slip of the keyboard does not exhaust memory.
const MOST_SPRITES: i64 = 1_000_000;

/// The scene's layers, from the back.
enum Layer {
    Water,
    FarFish,
    FarReef,
    MiddleFish,
    Light,
    NearFish,
    NearReef,
    Leaders,
}

#[derive(clap::Args)]
pub struct Args {
    /// How many frames to draw.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Where to save the last frame.
    #[arg(long, value_name = "FILE", default_value = "demo.png", value_parser = options::png_path)]
    out: PathBuf,
    /// How many sprites swim. The scenery is not counted.
    #[arg(long, value_name = "N", default_value_t = 50_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=MOST_SPRITES))]
    sprites: u32,
    /// Your own art in place of the fish: a PNG, JPEG or WebP file.
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// The size of one frame of the sheet [default: the whole picture]
    #[arg(long, value_name = "WxH", requires = "sheet", value_parser = options::size)]
    cell: Option<[u32; 2]>,
    #[command(flatten)]
    daemon: options::Daemon,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let cast = match &args.sheet {
        Some(path) => {
            Cast::read(path, args.cell).with_context(|| format!("cannot use {}", path.display()))?
        }
        None => Cast::fish(),
    };
    let server = args.daemon.open(multiplane_client::Transport::Auto)?;
    let scene = server.scene().wait()?;
    let view = scene.view((VIEW.x as u32, VIEW.y as u32)).wait()?;
    let reef = Reef::new(&server, &scene)?;
    let mut schools = Schools::new(&server, &scene, cast, args.sprites as usize)?;

    let mut advance = |tick: u32| {
        let time = tick as f32 / TICKS_A_SECOND;
        reef.sway(time);
        schools.swim(time);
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

    println!("sprites   {} moving, at {}x{}", args.sprites, VIEW.x, VIEW.y);
    println!("frames    {}, at {rate:.1} a second", args.frames);
    println!("drawn by  {}", options::describe(server.info()));
    println!("picture   {}", args.out.display());
    Ok(())
}
