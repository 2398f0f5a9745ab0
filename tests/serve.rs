//! The daemon's life: its socket, signals, parent, log and memory.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::{Command, Stdio};

use multiplane_client::{Backend, Error, Rows, Server, Transport};
use rustix::process::Signal;
use tempfile::TempDir;

use crate::support::art::{self, BLACK, WHITE};
use crate::support::daemon::Daemon;
use crate::support::studio::{Studio, launch};
use crate::support::{BINARY, eventually};

fn refusal(socket: &Path) -> String {
    let output = Command::new(BINARY).args(["serve", "--socket"]).arg(socket).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

fn draws(server: Server) -> bool {
    let studio = Studio::on(server);
    studio.shot(&studio.view((2, 2))).count(BLACK) == 4
}

fn is_running(process: u32) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn the_socket_is_private_and_goes_with_a_clean_stop() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = TempDir::new().unwrap();
        let mut daemon = Daemon::start_at(&folder.path().join("s"));
        assert_eq!(fs::metadata(&daemon.socket).unwrap().permissions().mode() & 0o777, 0o600);
        let studio = Studio::on(daemon.connect());
        assert!(daemon.stop(signal).success());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        assert!(matches!(studio.scene.step().wait(), Err(Error::Ended(_))));
    }
}

#[test]
fn a_stale_socket_is_replaced_and_nothing_else_is() {
    let folder = TempDir::new().unwrap();
    let [socket, foreign, file] = ["s", "foreign", "file"].map(|name| folder.path().join(name));
    Daemon::start_at(&socket).stop(Signal::KILL);
    assert!(socket.exists());
    let live = Daemon::start_at(&socket);
    assert!(refusal(&socket).contains("already listening"));
    assert!(draws(live.connect()));

    let _listener = UnixListener::bind(&foreign).unwrap();
    assert!(refusal(&foreign).contains("already listening"));
    fs::write(&file, "notes").unwrap();
    assert!(refusal(&file).contains("not a socket"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "notes");
    assert!(refusal(&folder.path().join("absent/s")).contains("No such file"));
}

#[test]
fn a_client_hears_at_once_that_its_daemon_died() {
    for transport in [Transport::Grpc, Transport::Ring] {
        let mut daemon = Daemon::start(&["--backend=cpu"]);
        let studio = Studio::on(Server::connect_over(daemon.address(), transport).wait().unwrap());
        let waiting = studio.scene.next_latest();
        daemon.stop(Signal::KILL);
        assert!(matches!(waiting.wait(), Err(Error::Ended(_))));
        assert!(matches!(studio.scene.step().wait(), Err(Error::Ended(_))));
        assert!(matches!(studio.scene.offer(&[]).wait(), Err(Error::Ended(_))));
    }
}

#[test]
fn a_private_daemon_ends_with_its_last_handle_and_not_with_its_thread() {
    let server = std::thread::spawn(|| launch(Backend::Cpu)).join().unwrap();
    let (process, folder) =
        (server.daemon_id().unwrap(), server.address().path().parent().unwrap().to_owned());
    assert!(draws(server.clone()) && is_running(process));
    drop(server);
    assert!(!is_running(process) && !folder.exists());
}

#[test]
fn a_private_daemon_dies_with_a_killed_parent() {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new(BINARY);
    command
        .args(["load", "--scene=flat", "--sprites=1", "--duration=60s", "--rate=5"])
        .env("TMPDIR", folder.path());
    let mut parent = command.stderr(Stdio::null()).spawn().unwrap();
    let mut daemon = None;
    eventually("the daemon listens", || {
        let threads = fs::read_dir(format!("/proc/{}/task", parent.id())).unwrap();
        let children: String = threads
            .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
            .collect();
        daemon = children.trim().parse().ok();
        daemon.is_some()
            && folder.path().read_dir().unwrap().any(|made| made.unwrap().path().join("socket").exists())
    });
    parent.kill().unwrap();
    parent.wait().unwrap();
    eventually("the daemon ends", || !is_running(daemon.unwrap()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn repeated_rejections_do_not_flood_the_log() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let studio = Studio::on(daemon.connect());
    let sprites = studio.sprites(art::solid(1, WHITE));
    for _ in 0..500 {
        sprites.set(Rows::new().xy(&[[f32::NAN, 0.0]]));
        assert!(studio.scene.step().wait().is_err());
    }
    assert!((1..50).contains(&daemon.log().matches("columns.xy, row 0").count()), "{}", daemon.log());
}

#[test]
fn a_session_gives_its_memory_back() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let (studio, bystander) = (Studio::on(daemon.connect()), Studio::on(daemon.connect()));
    bystander.sprites(art::solid(1, WHITE)).set(Rows::new().count(3_000_000).xy([-9.0, 0.0]));
    bystander.shot(&bystander.view((1, 1)));
    let before = daemon.resident_megabytes();
    let xy: Vec<_> = (0..2_000_000).map(|at| [(at % 2000) as f32, (at / 2000) as f32]).collect();
    studio.sprites(art::solid(4096, WHITE).cell(8, 8)).set(Rows::new().xy(&xy).rotation(0.1));
    studio.shot(&studio.view((4000, 3000)));
    assert!(daemon.resident_megabytes() > before + 300);
    drop(studio);
    eventually("the memory is back", || daemon.resident_megabytes() < before + 40);
}

#[test]
fn without_a_driver_auto_takes_the_cpu_and_gpu_says_what_to_install() {
    let run = |backend: &str| {
        let mut command = Command::new(BINARY);
        command.args(["load", "--scene=flat", "--sprites=1", "--frames=1", "--backend", backend]);
        command.env("VK_ICD_FILENAMES", "/dev/null").env("VK_DRIVER_FILES", "/dev/null").output().unwrap()
    };
    assert!(String::from_utf8_lossy(&run("auto").stdout).contains("on cpu ("));
    let gpu = run("gpu");
    assert!(!gpu.status.success() && String::from_utf8_lossy(&gpu.stderr).contains("mesa-vulkan-drivers"));
}
