//! Writes a benchmark scene to standard output, so that the Python and JavaScript peers need no copy of its rules.
//!
//! One line of JSON gives the sizes. What never changes follows it, and then the columns of each tick,
//! all packed in the machine's byte order.

use std::io::Write;

use anyhow::{Context, Result, bail};
use bytemuck::cast_slice;
use clap::Parser;
use multiplane_workloads::crowd::{Crowd, Part};
use multiplane_workloads::worlds::{self, Worlds};
use multiplane_workloads::{CELL, Kind, SHEET_SIDE, Scene, VIEW, Workload, sheet};
use serde_json::json;

/// Writes a benchmark scene's columns to standard output.
#[derive(Parser)]
struct Args {
    #[arg(long)]
    scene: String,
    #[arg(long)]
    sprites: usize,
    #[arg(long)]
    ticks: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut out = std::io::stdout().lock();
    match Scene::from_name(&args.scene).context("there is no such scene")? {
        Scene::Scatter(kind) => write_scatter(kind, &args, &mut out)?,
        Scene::Worlds => write_worlds(&args, &mut out)?,
        Scene::Crowd => write_crowd(&args, &mut out)?,
        Scene::Iso | Scene::IsoWhole | Scene::City => bail!("no peer reads the columns of {}", args.scene),
    }
    Ok(out.flush()?)
}

fn write_scatter(kind: Kind, args: &Args, out: &mut impl Write) -> Result<()> {
    let mut workload = Workload::new(kind, args.sprites);
    let header = json!({
        "view": VIEW,
        "cell": CELL,
        "sheet_side": SHEET_SIDE,
        "bilinear": kind.bilinear(),
        "first_additive": workload.additive.start,
    });
    writeln!(out, "{header}")?;
    out.write_all(&sheet())?;
    out.write_all(cast_slice(&workload.frame))?;
    out.write_all(cast_slice(&workload.scale))?;
    out.write_all(cast_slice(&workload.tint))?;
    for tick in 0..args.ticks {
        workload.seek(tick);
        out.write_all(cast_slice(&workload.xy))?;
        out.write_all(cast_slice(&workload.rotation))?;
    }
    Ok(())
}

fn write_crowd(args: &Args, out: &mut impl Write) -> Result<()> {
    let mut scene = Crowd::new(args.sprites);
    let parts = scene.parts.each_ref().map(|Part { picture, offset, sorted, .. }| {
        json!({ "size": picture.size, "cell": picture.cell, "offset": offset, "sorted": sorted })
    });
    writeln!(out, "{}", json!({ "view": VIEW, "characters": args.sprites, "parts": parts }))?;
    for part in &scene.parts {
        out.write_all(&part.picture.rgba)?;
        out.write_all(cast_slice(&part.frame))?;
    }
    for tick in 0..args.ticks {
        scene.seek(tick);
        out.write_all(cast_slice(&scene.xy))?;
    }
    Ok(())
}

fn write_worlds(args: &Args, out: &mut impl Write) -> Result<()> {
    let mut scene = Worlds::new(worlds::WORLDS, args.sprites);
    let (tiles, sprites) = (worlds::tile_sheet(), worlds::sprite_sheet());
    let header = json!({
        "worlds": worlds::WORLDS,
        "view_side": worlds::VIEW_SIDE,
        "map_side": worlds::MAP_SIDE,
        "cell": worlds::CELL,
        "sheet_side": tiles.size[0],
    });
    writeln!(out, "{header}")?;
    out.write_all(&tiles.rgba)?;
    out.write_all(&sprites.rgba)?;
    out.write_all(cast_slice(&scene.tile))?;
    out.write_all(cast_slice(&scene.world))?;
    out.write_all(cast_slice(&scene.frame))?;
    for tick in 0..args.ticks {
        scene.seek(tick);
        out.write_all(cast_slice(&scene.xy))?;
        out.write_all(cast_slice(&scene.center))?;
    }
    Ok(())
}
