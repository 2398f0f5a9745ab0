//! A renderer as a command. All take the same flags and print the same report.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use multiplane_peers::report::Report;
use multiplane_workloads::Scene;

/// The peers, as the names of the programs beside this one.
pub const PEERS: [&str; 2] = ["quads-wgpu", "quads-gl"];

pub struct Contender {
    pub name: String,
    program: PathBuf,
    leading_args: Vec<OsString>,
    /// The time that counts, out of a report.
    pub figure: fn(&Report) -> f64,
}

pub struct Job<'a> {
    pub scene: Scene,
    pub sprites: u32,
    pub warmup: u32,
    pub frames: u32,
    pub out: Option<&'a Path>,
}

pub struct Run {
    pub report: Report,
    /// From the start of the process to its end.
    pub wall_ms: f64,
}

impl Contender {
    /// Multiplane is charged for its whole round trip.
    pub fn multiplane(program: &Path, backend: &str, transport: &str) -> Contender {
        Contender {
            name: "multiplane".into(),
            program: program.into(),
            leading_args: ["load", "--backend", backend, "--transport", transport].map(OsString::from).into(),
            figure: |report| report.round_trip_ms.p50,
        }
    }

    /// A peer gets its sort for free.
    pub fn peer(name: &str) -> Result<Contender> {
        Ok(Contender {
            name: name.into(),
            program: std::env::current_exe()?.with_file_name(name),
            leading_args: Vec::new(),
            figure: |report| report.composite_ms.p50,
        })
    }

    /// The same round trip as `multiplane`, with the same daemon, from the Python SDK over the rings.
    pub fn python_sdk(python: &Path, daemon: &Path, backend: &str) -> Result<Contender> {
        let mut sdk = Contender::script(python, "sdk")?;
        sdk.leading_args.extend(["--backend".into(), backend.into(), "--multiplane".into(), daemon.into()]);
        Ok(sdk)
    }

    pub fn pygame(python: &Path) -> Result<Contender> {
        Contender::script(python, "fblits")
    }

    /// pygame is charged for all of `worlds`: culling, sorting, drawing and the array.
    pub fn pygame_worlds(python: &Path, tuned: bool) -> Result<Contender> {
        let mut pygame = Contender::script(python, "worlds")?;
        if !tuned {
            pygame.name += "-usual";
            pygame.leading_args.push("--usual".into());
        }
        Ok(pygame)
    }

    pub fn pixi() -> Result<Contender> {
        Contender::interpreted(Path::new("node"), "pixi", "pixi/main.js")
    }

    pub fn bevy(program: &Path) -> Contender {
        Contender {
            name: "bevy".into(),
            program: program.into(),
            leading_args: Vec::new(),
            figure: |report| report.round_trip_ms.p50,
        }
    }

    /// The same with more flags, under another name.
    pub fn variant(mut self, name: &str, flags: &[impl AsRef<OsStr>]) -> Contender {
        self.leading_args.extend(flags.iter().map(OsString::from));
        Contender { name: name.into(), ..self }
    }

    fn script(python: &Path, name: &str) -> Result<Contender> {
        Contender::interpreted(python, name, &format!("python/{name}.py"))
    }

    fn interpreted(interpreter: &Path, name: &str, script: &str) -> Result<Contender> {
        let script = format!("{}/{script}", env!("CARGO_MANIFEST_DIR"));
        let columns = std::env::current_exe()?.with_file_name("columns");
        Ok(Contender {
            name: name.into(),
            program: interpreter.into(),
            leading_args: vec![script.into(), "--columns".into(), columns.into()],
            figure: |report| report.composite_ms.p50,
        })
    }

    pub fn run(&self, job: &Job) -> Result<Run> {
        let mut command = Command::new(&self.program);
        command.args(&self.leading_args).args(["--json", "--scene", job.scene.name()]);
        for (flag, value) in [("--sprites", job.sprites), ("--warmup", job.warmup), ("--frames", job.frames)]
        {
            command.arg(flag).arg(value.to_string());
        }
        if let Some(path) = job.out {
            command.arg("--out").arg(path);
        }
        let start = Instant::now();
        let output =
            command.stdin(Stdio::null()).output().with_context(|| format!("cannot start {command:?}"))?;
        let wall_ms = start.elapsed().as_secs_f64() * 1e3;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{command:?} failed ({}):\n{}", output.status, complaint.trim_end());
        let report = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("{command:?} printed no report"))?;
        Ok(Run { report, wall_ms })
    }
}
