//! Multiplane beside PixiJS, on `crowd`.

use anyhow::Result;
use multiplane_peers::picture::Tolerance;
use multiplane_peers::report::Report;
use multiplane_workloads::Scene;

use crate::contender::{Contender, Job};
use crate::table::met;
use crate::{Args, median, race};

/// How many times as long as our preparing PixiJS's script should take.
const TARGET: f64 = 5.0;
/// Enough for the browser's compiler to have optimised the script.
const WARMUP: u32 = 20;

/// The table, as Markdown.
pub fn table(args: &Args) -> Result<String> {
    let contenders = [Contender::multiplane(&args.multiplane, &args.backend, "ring"), Contender::pixi()?];
    let job = Job {
        scene: Scene::Crowd,
        sprites: args.characters,
        warmup: WARMUP,
        frames: args.python_frames,
        out: None,
    };
    let runs = race(&contenders, &job, &[Tolerance::CROWD], args.rounds)?;

    let times = |time: fn(&Report) -> f64| [0, 1].map(|at| median(&runs[at], |run| time(&run.report)));
    let row = |label: &str, [ours, theirs]: [f64; 2], target: Option<f64>| {
        let verdict =
            target.map_or("|".into(), |target| format!("{target}× | {}", met(theirs / ours >= target)));
        format!("| {label} | {ours:.2} | {theirs:.2} | {:.2}× | {verdict} |", theirs / ours)
    };
    let applying = times(|report| report.prepare_ms.p50 + report.apply_ms.map_or(0.0, |apply| apply.p50));
    Ok([
        "| Median ms on `crowd` | Multiplane | PixiJS | Ratio | Target | Met |".into(),
        "|---|--:|--:|--:|--:|---|".into(),
        row(
            "Transforms, ordering and binning, against its script",
            times(|report| report.prepare_ms.p50),
            Some(TARGET),
        ),
        row("The same, with applying the frame", applying, None),
        row("The whole frame, with pixels read back", times(|report| report.round_trip_ms.p50), None),
        format!("\n- {}\n- {}", runs[0][0].report.adapter, runs[1][0].report.adapter),
    ]
    .join("\n"))
}
