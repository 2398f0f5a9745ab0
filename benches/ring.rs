//! Round trips over the ring: the smallest frame against a bare socket, and many worlds.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;

use multiplane_client::*;
use multiplane_workloads::Script;
use multiplane_workloads::worlds::{SPRITES_EACH, Worlds};

use crate::turns::take_turns;

mod turns;

fn main() {
    if std::env::args().any(|argument| argument == "--echo") {
        let (mut input, mut output, mut byte) = (std::io::stdin(), std::io::stdout(), [0]);
        while input
            .read_exact(&mut byte)
            .and_then(|()| output.write_all(&byte))
            .and_then(|()| output.flush())
            .is_ok()
        {}
        return;
    }
    let program = Some(env!("CARGO_BIN_EXE_multiplane").into());
    let launch =
        Launch { backend: Some(Backend::Cpu), transport: Transport::Ring, program, ..Launch::default() };
    let server = Server::launch(launch).wait().unwrap();

    let (mut socket, theirs) = UnixStream::pair().unwrap();
    let mut echo = Command::new(std::env::current_exe().unwrap());
    let mut echo = echo
        .arg("--echo")
        .stdin(OwnedFd::from(theirs.try_clone().unwrap()))
        .stdout(OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    let mut ping = || socket.write_all(&[0]).and_then(|()| socket.read_exact(&mut [0])).unwrap();
    let [bare, ours] = take_turns(2000, [&mut ping, &mut one_sprite(&server)]);
    println!(
        "ping-pong {:.1} µs; one sprite in 64x64 {:.1} µs: {:.2} times",
        bare * 1e6,
        ours * 1e6,
        ours / bare
    );
    drop(socket);
    echo.wait().unwrap();

    let [few, many] = take_turns(20, [&mut worlds(&server, 256), &mut worlds(&server, 4096)]);
    println!("256 worlds {:.2} ms; 4,096 worlds {:.2} ms: {:.1} times", few * 1e3, many * 1e3, many / few);
}

fn one_sprite(server: &Server) -> impl FnMut() {
    let discs = SheetOptions::rgba(256, 256, multiplane_workloads::sheet()).cell(16, 16);
    let (sheet, scene) = (server.sheet(discs).wait().unwrap(), server.scene().wait().unwrap());
    let (view, sprite) =
        (scene.view((64, 64)).wait().unwrap(), scene.sprites(&sheet, BatchOptions::new()).wait().unwrap());
    let mut x = 0.0;
    move || {
        x = (x + 1.0) % 64.0;
        sprite.set(Rows::new().xy(&[[x, 32.0]]));
        view.render().wait().unwrap();
    }
}

/// The scene `worlds`, with any number of them, in a session of its own.
fn worlds(daemon: &Server, count: usize) -> impl FnMut() {
    let server = Server::connect_over(daemon.address().clone(), Transport::Ring).wait().unwrap();
    let scene = server.scene_with(SceneOptions::new().worlds(count as u32)).wait().unwrap();
    let view = scene.view((1, 1)).wait().unwrap();
    let mut script = Script::Worlds(Worlds::new(count, count * SPRITES_EACH));
    script.set_up(view.id()).into_iter().for_each(|command| scene.command(command));
    // A few ticks are made beforehand and cycled, so that only the round trip is timed.
    let mut ticks: [_; 8] = std::array::from_fn(|tick| {
        script.seek(tick as u64);
        script.moves(view.id())
    });
    move || {
        ticks.rotate_left(1);
        ticks[0].iter().for_each(|command| scene.command(command.clone()));
        view.render().wait().unwrap();
    }
}
