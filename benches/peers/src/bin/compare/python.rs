//! Multiplane from Python, beside pygame and beside the Rust SDK. Both SDKs use the rings.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use multiplane_peers::picture::{self, Difference};
use multiplane_workloads::{Kind, Scene};

use crate::contender::{Contender, Job};
use crate::{Args, alternate, median, table};

/// How many times as fast as pygame's `fblits` call Python's round trip should be.
const PYGAME_TARGET: f64 = 1.5;
/// The same for all that pygame does to draw `worlds`.
const WORLDS_TARGET: f64 = 4.0;
/// The share by which Python's round trip may be longer than Rust's.
const OVERHEAD_TARGET: f64 = 0.1;

/// The rows of the table, as Markdown.
pub fn table(scenes: &[Scene], sprites: u32, args: &Args) -> Result<String> {
    let python = &args.python;
    let mut rows = vec![
        "| Median ms | Multiplane from Python | The other | Python is | Target | Met |".into(),
        "|---|--:|--:|--:|--:|---|".into(),
    ];
    for &scene in scenes {
        let mut contenders = vec![
            Contender::python_sdk(python, &args.multiplane, &args.backend)?,
            Contender::multiplane(&args.multiplane, &args.backend, "ring"),
        ];
        let (peers, target) = match scene {
            Scene::Scatter(Kind::Flat) => {
                (vec![("pygame-ce's `fblits` alone", Contender::pygame(python)?)], PYGAME_TARGET)
            }
            Scene::Worlds => {
                let tuned = ("pygame-ce, tuned", Contender::pygame_worlds(python, true)?);
                let usual = ("pygame-ce as it is usually written", Contender::pygame_worlds(python, false)?);
                (vec![tuned, usual], WORLDS_TARGET)
            }
            // pygame cannot rotate, scale or tint as it blits.
            _ => (Vec::new(), PYGAME_TARGET),
        };
        let (labels, peers): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
        contenders.extend(peers);
        let times = measure(&contenders, scene, sprites, args)?;
        let mut row = |other: &str, ms: f64, result: String, target: String, met: bool| {
            let (scene, ours, met) = (scene.name(), times[0], table::met(met));
            rows.push(format!(
                "| `{scene}`, against {other} | {ours:.2} | {ms:.2} | {result} | {target} | {met} |"
            ));
        };
        for (label, &pygame) in labels.into_iter().zip(&times[2..]) {
            let ratio = pygame / times[0];
            row(label, pygame, format!("{ratio:.2}× as fast"), format!("{target}×"), ratio >= target);
        }
        let overhead = times[0] / times[1] - 1.0;
        let word = if overhead < 0.0 { "faster" } else { "slower" };
        let result = format!("{:.1}% {word}", overhead.abs() * 100.0);
        let target = format!("at most {:.0}% slower", OVERHEAD_TARGET * 100.0);
        row("the Rust SDK", times[1], result, target, overhead <= OVERHEAD_TARGET);
    }
    Ok(rows.join("\n"))
}

/// These scenes exist only in Python, so one program has both sides, and prints the table itself.
pub fn print_figures(args: &Args) -> Result<()> {
    let peers = Path::new(env!("CARGO_MANIFEST_DIR"));
    let imports =
        std::env::join_paths(["python", "../../client/examples/python"].map(|path| peers.join(path)))?;
    let mut command = Command::new(&args.python);
    command.env("PYTHONPATH", imports).env("MULTIPLANE_BIN", &args.multiplane);
    command.args(["-m", "figures", "--backend", &args.backend]);
    command.args([format!("--rounds={}", args.rounds), format!("--frames={}", args.python_frames)]);
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// The medians of Python, Rust and any peers, in that order, once their pictures agree.
fn measure(contenders: &[Contender], scene: Scene, sprites: u32, args: &Args) -> Result<Vec<f64>> {
    let &Args { warmup, python_frames: frames, rounds, .. } = args;
    let folder = tempfile::Builder::new().prefix("multiplane-peers-").tempdir()?;
    let path = |contender: &Contender| folder.path().join(format!("{}.png", contender.name));
    let runs = alternate(contenders, rounds, |contender| {
        contender.run(&Job { scene, sprites, warmup, frames, out: Some(&path(contender)) })
    })?;
    let ours = picture::open(scene, &path(&contenders[0]))?;
    // One compositor draws for both SDKs, so nothing excuses a difference.
    let mut agree = ours == picture::open(scene, &path(&contenders[1]))?;
    for peer in &contenders[2..] {
        // Whatever pygame draws is on whole pixels and untinted, as `flat` is.
        let difference = Difference::between(Kind::Flat, &ours, &picture::open(scene, &path(peer))?);
        eprintln!("{}, against {}: {difference}", scene.name(), peer.name);
        agree &= difference.is_tolerable();
    }
    if !agree {
        bail!("the pictures of {} differ; they are in {}", scene.name(), folder.keep().display());
    }
    let medians = contenders.iter().zip(runs);
    Ok(medians.map(|(contender, runs)| median(&runs, |run| (contender.figure)(&run.report))).collect())
}
