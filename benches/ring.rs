//! Round trips over the ring: the smallest frame against a bare socket, and many worlds.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Instant;

use multiplane_client::*;

const ROUNDS: usize = 7;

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

/// The median of each round's median, in seconds.
fn take_turns<const N: usize>(calls: usize, mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    let mut time = |at: usize| {
        let started = Instant::now();
        contenders[at]();
        started.elapsed().as_secs_f64()
    };
    let rounds: Vec<[f64; N]> = (0..ROUNDS)
        .map(|_| std::array::from_fn(|at| median((0..calls).map(|_| time(at)).collect())))
        .collect();
    std::array::from_fn(|at| median(rounds.iter().map(|round| round[at]).collect()))
}

fn discs() -> SheetOptions {
    SheetOptions::rgba(256, 256, multiplane_workloads::sheet())
}

fn one_sprite(server: &Server) -> impl FnMut() {
    let (sheet, scene) = (server.sheet(discs().cell(16, 16)).wait().unwrap(), server.scene().wait().unwrap());
    let (view, sprite) =
        (scene.view((64, 64)).wait().unwrap(), scene.sprites(&sheet, BatchOptions::new()).wait().unwrap());
    let mut x = 0.0;
    move || {
        x = (x + 1.0) % 64.0;
        sprite.set(Rows::new().xy(&[[x, 32.0]]));
        view.render().wait().unwrap();
    }
}

/// Each world has a 256x256 backdrop, 32 moving sprites of 8x8 sorted by y, and a moving 84x84 camera.
fn worlds(server: &Server, count: u32) -> impl FnMut() {
    let scene = server.scene_with(SceneOptions::new().worlds(count)).wait().unwrap();
    let view = scene.view(ViewOptions::new().size(84, 84).format(Format::Rgb)).wait().unwrap();
    let batch = |sheet, options| scene.sprites(&server.sheet(sheet).wait().unwrap(), options).wait().unwrap();
    let backdrop = batch(discs().pivot(0.0, 0.0), BatchOptions::new().layer(-1));
    backdrop.set(Rows::new().count(count).world(&(0..count).collect::<Vec<_>>()));
    let crowd = batch(discs().cell(8, 8), BatchOptions::new().sort(Sort::Y));

    let mut rng = fastrand::Rng::with_seed(1);
    let (world, frame): (Vec<_>, Vec<_>) = (0..32 * count).map(|row| (row / 32, rng.u32(..1024))).unzip();
    crowd.set(Rows::new().count(32 * count).world(&world).frame(&frame));
    // A few ticks are made beforehand and cycled, so that only the round trip is timed.
    let mut tick = || {
        let xy: Vec<_> = world.iter().map(|_| [rng.u8(..), rng.u8(..)].map(f32::from)).collect();
        (xy, (0..count).map(|_| [rng.u8(42..214), rng.u8(42..214)].map(f64::from)).collect::<Vec<_>>())
    };
    let mut ticks = [(); 8].map(|()| tick());
    move || {
        ticks.rotate_left(1);
        crowd.set(Rows::new().xy(&ticks[0].0));
        view.cameras(Cameras::new().center(&ticks[0].1));
        view.render().wait().unwrap();
    }
}
