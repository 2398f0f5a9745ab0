//! Writes a benchmark scene to standard output, so that the Python programs need no copy of its rules.
//!
//! One line of JSON gives the sizes. The sheet and the columns `frame`, `scale` and `tint` follow it, and
//! then `xy` and `rotation` for each tick, all packed in the machine's byte order.

use std::io::Write;

use anyhow::Result;
use bytemuck::cast_slice;
use clap::Parser;
use multiplane_peers::load::parse_scene;
use multiplane_workloads::{CELL, Kind, SHEET_SIDE, VIEW, Workload, sheet};
use serde_json::json;

/// Writes a benchmark scene's columns to standard output.
#[derive(Parser)]
struct Args {
    #[arg(long, value_parser = parse_scene)]
    scene: Kind,
    #[arg(long)]
    sprites: usize,
    #[arg(long)]
    ticks: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut workload = Workload::new(args.scene, args.sprites);
    let mut out = std::io::stdout().lock();
    let header = json!({
        "view": VIEW,
        "cell": CELL,
        "sheet_side": SHEET_SIDE,
        "bilinear": args.scene.bilinear(),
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
    Ok(out.flush()?)
}
