//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use multiplane_client::{Address, Backend, Launch, Server, Transport};
use multiplane_proto::HandshakeResponse;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BackendName {
    /// A hardware GPU if there is one, and otherwise the CPU.
    Auto,
    Cpu,
    /// Any adapter, even software Vulkan.
    Gpu,
}

impl BackendName {
    pub fn choice(self) -> Option<Backend> {
        match self {
            BackendName::Auto => None,
            BackendName::Cpu => Some(Backend::Cpu),
            BackendName::Gpu => Some(Backend::Gpu),
        }
    }
}

/// Which daemon a command talks to.
#[derive(clap::Args)]
#[command(next_help_heading = "Daemon")]
pub struct Daemon {
    /// Use a running daemon, as in unix:PATH, and start none.
    #[arg(long, value_name = "ADDRESS", conflicts_with_all = ["backend", "threads"])]
    connect: Option<Address>,
    /// What the private daemon draws with.
    #[arg(long, value_enum, default_value = "auto")]
    backend: BackendName,
    /// The private daemon's drawing threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Daemon {
    pub fn open(&self, transport: Transport) -> anyhow::Result<Server> {
        if let Some(address) = &self.connect {
            return Ok(Server::connect_over(address.clone(), transport).wait()?);
        }
        let program = Some(std::env::current_exe().context("cannot find this program's own file")?);
        Ok(Server::launch(Launch {
            backend: self.backend.choice(),
            threads: self.threads,
            transport,
            program,
        })
        .wait()?)
    }
}

/// Such as "cpu (avx2, 8 threads)". A software adapter is never passed off as a GPU.
pub fn describe(info: &HandshakeResponse) -> String {
    let software = if info.backend() == Backend::Gpu && !info.hardware { ", in software" } else { "" };
    format!("{} ({}{software})", info.backend().name(), info.adapter)
}

/// A bar on standard error, if that is a terminal.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {eta} left");
    ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Parses a PNG file to write. Its faults are found before the work, not after it.
pub fn png_path(text: &str) -> Result<PathBuf, String> {
    let path = Path::new(text);
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err("the picture is a PNG, so its name must end in .png".into());
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(format!("there is no folder {}", folder.display())),
        None => Ok(path.to_owned()),
    }
}

/// Parses WxH, or one number for a square.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse()) {
        [Ok(width @ 1..), Ok(height @ 1..)] => Ok([width, height]),
        _ => Err("write a width and a height, as in 16x16".into()),
    }
}
