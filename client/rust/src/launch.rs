//! Starting a private daemon.

use std::io::{BufRead, BufReader, ErrorKind};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use multiplane_proto::{Address, Backend};
use tempfile::TempDir;

use crate::{Error, Transport};

/// How to start a private daemon. The default suits most programs.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The default is a hardware GPU if there is one, and otherwise the CPU.
    pub backend: Option<Backend>,
    /// Drawing threads. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    pub transport: Transport,
    /// The `multiplane` program. The default is `$MULTIPLANE_BIN`, or else the one on the `PATH`.
    pub program: Option<PathBuf>,
}

/// Dropping it stops the daemon. If this process dies instead, the daemon stops by itself.
pub(crate) struct Daemon {
    child: Child,
    pub address: Address,
    _folder: TempDir,
}

impl Daemon {
    /// Blocks until the daemon listens.
    pub fn start(launch: &Launch) -> Result<Daemon, Error> {
        let program = launch.program.clone().or_else(|| env::var_os("MULTIPLANE_BIN").map(PathBuf::from));
        let program = program.unwrap_or_else(|| "multiplane".into());
        let folder =
            private_folder().map_err(|error| Error::Launch(format!("cannot make its folder: {error}")))?;
        let address = Address::unix(folder.path().join("socket"));

        let mut command = Command::new(&program);
        command.args(["serve", "--parent", &std::process::id().to_string(), "--socket"]).arg(address.path());
        command.args(["--backend", launch.backend.map_or("auto", Backend::name)]);
        command.args(launch.threads.map(|threads| format!("--threads={threads}")));
        // In a group of its own, so that Ctrl-C reaches this process first.
        let child = command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().map_err(
            |error| {
                let hint = if error.kind() == ErrorKind::NotFound {
                    "; put it on the PATH, or set MULTIPLANE_BIN"
                } else {
                    ""
                };
                Error::Launch(format!("{}: {error}{hint}", program.display()))
            },
        )?;
        let mut daemon = Daemon { child, address, _folder: folder };

        // It prints "ready", or else what went wrong. A graphics driver may print lines before that.
        let mut last = format!("{} ended without a word", program.display());
        for line in daemon
            .child
            .stdout
            .take()
            .into_iter()
            .flat_map(|out| BufReader::new(out).lines().map_while(Result::ok))
        {
            if line == "ready" {
                return Ok(daemon);
            }
            last = line;
        }
        Err(Error::Launch(last))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }
}

/// A socket's path may have only about a hundred bytes, and batch systems set far longer `TMPDIR`s.
fn private_folder() -> std::io::Result<TempDir> {
    let parent = Some(env::temp_dir())
        .filter(|folder| folder.as_os_str().len() <= 64)
        .unwrap_or_else(|| "/tmp".into());
    tempfile::Builder::new()
        .prefix("multiplane-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(parent)
}

impl Drop for Daemon {
    /// It holds nothing but this process's session, so there is nothing to wait for.
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
