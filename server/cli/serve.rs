//! `multiplane serve`

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use multiplane_cpu::SimdLevel;
use multiplane_daemon::{Config, Hardware, Parent};
use multiplane_proto::Address;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::options::BackendName;

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen [default: multiplane.sock in $XDG_RUNTIME_DIR, or else multiplane-UID.sock in
    /// the temporary folder]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// What to draw with. Both give the same bytes.
    #[arg(long, value_enum, default_value = "auto")]
    backend: BackendName,
    /// Drawing threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The CPU's instruction set; `doctor` lists them [default: the best]
    #[arg(long, value_name = "LEVEL", env = "MULTIPLANE_SIMD", value_parser = simd_level)]
    simd: Option<SimdLevel>,
    /// What to log, as in "debug" or "warn,h2=trace" [default: info]
    #[arg(long, value_name = "FILTER", env = "MULTIPLANE_LOG", value_parser = log_filter)]
    log: Option<String>,
    /// Serve this process alone: print "ready" or the error to it, and end when it does.
    #[arg(long, value_name = "PID", hide = true)]
    parent: Option<u32>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    // A private daemon shares its parent's terminal, and the parent already hears of each rejection.
    let default = if args.parent.is_some() { "warn,rejections=off" } else { "info" };
    let filter = EnvFilter::try_new(args.log.as_deref().unwrap_or(default))?;
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    log.with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal()).init();

    let address = args.socket.clone().map(Address::unix).unwrap_or_default();
    let hardware = Hardware {
        backend: args.backend.choice(),
        simd: args.simd.unwrap_or_else(SimdLevel::best),
        threads: args.threads,
    };
    let config = Config { address: address.clone(), hardware, parent: args.parent.map(Parent) };
    if args.parent.is_none() {
        multiplane_daemon::serve(config, || {})?;
        return Ok(ExitCode::SUCCESS);
    }
    let served = multiplane_daemon::serve(config, || println!("ready"));
    // The parent made a folder for the socket, and may not have lived to remove it.
    address.path().parent().map(std::fs::remove_dir);
    Ok(served.map_or_else(
        |error| {
            println!("{:#}", anyhow::Error::from(error));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}

/// The filter would take a mistyped level for a target's name, and log nothing.
fn log_filter(text: &str) -> Result<String, String> {
    match text.split(',').find(|part| !part.contains('=') && part.trim().parse::<LevelFilter>().is_err()) {
        Some(word) => Err(format!("{word:?} is not a level: write off, error, warn, info, debug or trace")),
        None => Ok(text.to_owned()),
    }
}

fn simd_level(name: &str) -> Result<SimdLevel, String> {
    let levels = SimdLevel::available();
    let names: Vec<_> = levels.iter().map(|level| level.name()).collect();
    levels
        .into_iter()
        .find(|level| level.name() == name)
        .ok_or_else(|| format!("this CPU has {}", names.join(", ")))
}
