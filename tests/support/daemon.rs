//! `multiplane serve`, run as a user runs it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use multiplane_client::{Address, Server};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{BINARY, eventually};

pub struct Daemon {
    pub child: Child,
    pub socket: PathBuf,
    folder: TempDir,
}

impl Daemon {
    pub fn start(options: &[&str]) -> Daemon {
        Daemon::start_with(options, &[])
    }

    pub fn start_with(options: &[&str], variables: &[(&str, &str)]) -> Daemon {
        let folder = TempDir::new().unwrap();
        Daemon::start_in(folder.path().join("socket"), folder, options, variables)
    }

    pub fn start_at(socket: &Path) -> Daemon {
        Daemon::start_in(socket.to_owned(), TempDir::new().unwrap(), &["--backend=cpu"], &[])
    }

    fn start_in(socket: PathBuf, folder: TempDir, options: &[&str], variables: &[(&str, &str)]) -> Daemon {
        let log = File::create(folder.path().join("log")).unwrap();
        let child = Command::new(BINARY)
            .args(["serve", "--socket"])
            .arg(&socket)
            .args(options)
            .envs(variables.iter().copied())
            .stderr(log)
            .spawn();
        let mut daemon = Daemon { child: child.unwrap(), socket, folder };
        eventually("the daemon listens", || {
            assert_eq!(daemon.child.try_wait().unwrap(), None, "{}", daemon.log());
            daemon.log().contains("listening")
        });
        daemon
    }

    pub fn address(&self) -> Address {
        Address::unix(&self.socket)
    }

    pub fn connect(&self) -> Server {
        Server::connect(self.address()).wait().unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self.child.wait().unwrap()
    }

    pub fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().count()
    }

    pub fn read_proc(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.child.id())).unwrap()
    }

    pub fn resident_megabytes(&self) -> u64 {
        let status = self.read_proc("status");
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1024
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
