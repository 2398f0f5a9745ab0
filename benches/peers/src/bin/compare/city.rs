//! `city`: Multiplane beside Bevy, and beside itself with other ways to cull and at ten times the size.

use anyhow::{Context, Result, ensure};
use multiplane_peers::picture::Tolerance;
use multiplane_peers::report::Report;
use multiplane_workloads::Scene;

use crate::contender::{Contender, Job, Run};
use crate::table::{adapter_line, met};
use crate::{Args, alternate, median, race};

/// The percentages of the city that move.
const MOVING: [u32; 3] = [0, 1, 100];
/// How many times as long as ours Bevy's frame should take.
const BEVY_TARGET: f64 = 2.0;
/// How many times as long as the tree the scan should take, when nothing moves.
const TREE_TARGET: f64 = 15.0;
/// The share by which `auto` may be slower than the faster of the two.
const AUTO_TARGET: f64 = 0.1;
const LARGER: u32 = 10;
/// How many times as long the larger city's frame may take, and the bytes that an instance must stay under.
const LARGER_TARGETS: [f64; 2] = [2.0, 200.0];
/// Enough for the tree to have been built, and for `auto` to have chosen.
const WARMUP: u32 = 10;

fn multiplane(args: &Args, name: &str, flags: &[&str]) -> Contender {
    Contender::multiplane(&args.multiplane, &args.backend, "ring").variant(name, flags)
}

fn job<'a>(args: &Args) -> Job<'a> {
    Job { scene: Scene::City, sprites: args.instances, warmup: WARMUP, frames: args.cull_frames, out: None }
}

/// The table, as Markdown.
pub fn bevy_table(args: &Args) -> Result<String> {
    let mut rows = vec![
        "| Median ms on `city` | Multiplane | Bevy in lockstep | Bevy pipelined | Ratio | Target | Met |"
            .into(),
        "|---|--:|--:|--:|--:|--:|---|".into(),
    ];
    let mut adapters = Vec::new();
    let lean = MOVING.map(|percent| (percent, None, Tolerance::CITY, args.frames));
    // Its frames are several times as long.
    let standard = (0, Some("--standard-materials"), Tolerance::CITY_STANDARD, args.frames.div_ceil(3));
    for (percent, materials, tolerances, frames) in lean.into_iter().chain([standard]) {
        let moving = format!("--moving={percent}");
        let bevy = |name, pipelined: Option<&str>| {
            let flags = args
                .bevy_flags
                .iter()
                .map(String::as_str)
                .chain([&*moving])
                .chain(materials)
                .chain(pipelined);
            Contender::bevy(&args.bevy).variant(name, &Vec::from_iter(flags))
        };
        let contenders = [
            multiplane(args, "multiplane", &[&moving]),
            bevy("bevy", None),
            bevy("bevy-pipelined", Some("--pipelined")),
        ];
        let runs =
            race(&contenders, &Job { warmup: args.warmup, frames, ..job(args) }, &tolerances, args.rounds)?;
        let [ours, lockstep, pipelined] =
            [0, 1, 2].map(|at| median(&runs[at], |run| (contenders[at].figure)(&run.report)));
        let (ratio, shader) =
            (lockstep.min(pipelined) / ours, materials.map_or("a lean shader", |_| "`StandardMaterial`"));
        rows.push(format!(
            "| {percent}% moving, Bevy with {shader} | {ours:.2} | {lockstep:.2} | {pipelined:.2} | {ratio:.2}× | {BEVY_TARGET}× | {} |",
            met(ratio >= BEVY_TARGET)
        ));
        adapters = [0, 1].map(|at| adapter_line(&contenders[at].name, &runs[at][0].report.adapter)).into();
    }
    rows.push("\nThe ratio is Bevy's shorter time over our round trip, which is in lockstep.\n".into());
    Ok([rows, adapters].concat().join("\n"))
}

pub fn culling_table(args: &Args) -> Result<String> {
    let mut rows = vec![
        "| Median ms to update and cull `city` | `bvh` | `scan` | `auto` | Result | Target | Met |".into(),
        "|---|--:|--:|--:|--:|--:|---|".into(),
    ];
    for percent in MOVING {
        let moving = format!("--moving={percent}");
        let contenders =
            ["bvh", "scan", "auto"].map(|cull| multiplane(args, cull, &[&moving, "--cull", cull]));
        let runs = alternate(&contenders, args.rounds, |contender| contender.run(&job(args)))?;
        ensure_alike(&runs)?;
        let [tree, scan, auto] =
            [0, 1, 2].map(|at| median(&runs[at], |run| run.report.cull_ms.map_or(f64::NAN, |cull| cull.p50)));
        let (ratio, loss) = (scan / tree, auto / tree.min(scan) - 1.0);
        let (result, target, reached) = match percent {
            0 => (
                format!("`bvh` {ratio:.1}× as fast as `scan`"),
                format!("{TREE_TARGET}×"),
                ratio >= TREE_TARGET,
            ),
            _ => (
                format!("`auto` {:+.1}% on the faster", loss * 100.0),
                format!("at most {:+.0}%", AUTO_TARGET * 100.0),
                loss <= AUTO_TARGET,
            ),
        };
        let met = met(reached);
        rows.push(format!(
            "| {percent}% moving | {tree:.3} | {scan:.3} | {auto:.3} | {result} | {target} | {met} |"
        ));
    }
    Ok(rows.join("\n"))
}

pub fn size_table(args: &Args) -> Result<String> {
    let [few, many] = [args.instances, args.instances.saturating_mul(LARGER)];
    let contenders = ["small", "large"].map(|name| multiplane(args, name, &[]));
    let runs = alternate(&contenders, args.rounds, |contender| {
        contender.run(&Job { sprites: if contender.name == "small" { few } else { many }, ..job(args) })
    })?;
    ensure_alike(&runs).context("the eye sees past the edge of the smaller city")?;
    let both = |value: fn(&Report) -> Option<f64>| {
        [0, 1].map(|at| median(&runs[at], |run| value(&run.report).unwrap_or(f64::NAN)))
    };
    let [frame, cull, bytes] = [
        both(|report| Some(report.round_trip_ms.p50)),
        both(|report| Some(report.cull_ms?.p50)),
        both(|report| Some(report.daemon_bytes? as f64)),
    ];
    let (ratio, each) = (frame[1] / frame[0], (bytes[1] - bytes[0]) / f64::from(many - few));
    let ([slower, most], megabytes) = (LARGER_TARGETS, bytes.map(|bytes| bytes / 1e6));
    Ok([
        format!("| A still `city` | {few} instances | {many} instances | Result | Target | Met |"),
        "|---|--:|--:|--:|--:|---|".into(),
        format!("| Round trip, ms | {:.2} | {:.2} | {ratio:.2}× | at most {slower}× | {} |", frame[0], frame[1], met(ratio <= slower)),
        format!("| Culling, ms | {:.3} | {:.3} | {:.2}× | | |", cull[0], cull[1], cull[1] / cull[0]),
        format!(
            "| The daemon's resident MB | {:.0} | {:.0} | {each:.0} bytes for each further instance | under {most} | {} |",
            megabytes[0],
            megabytes[1],
            met(each < most)
        ),
    ]
    .join("\n"))
}

/// One adapter draws them all, so nothing excuses a difference.
fn ensure_alike(runs: &[Vec<Run>]) -> Result<()> {
    let mut seen: Vec<_> = runs.iter().flatten().map(|run| (&run.report.hash, run.report.visible)).collect();
    seen.dedup();
    ensure!(seen.len() == 1, "the pictures of city, or the counts in view, differ: {seen:?}");
    Ok(())
}
