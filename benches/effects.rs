//! What a layer's effect adds to a round trip, by the share of a 1080p view that the layer covers.

use std::cell::Cell;

use multiplane_client::*;
use multiplane_workloads::{CELL, SHEET_SIDE, VIEW};

use crate::turns::take_turns;

mod turns;

/// The blur's standard deviation, in pixels.
const BLUR: f32 = 4.0;

fn main() {
    let program = Some(env!("CARGO_BIN_EXE_multiplane").into());
    let launch =
        Launch { backend: Some(Backend::Cpu), transport: Transport::Ring, program, ..Launch::default() };
    let daemon = Server::launch(launch).wait().unwrap();
    println!(
        "| The layer covers | Effect | Without, ms | The effect adds, ms | Pixels in surfaces | ns a pixel covered |"
    );
    println!("|---|---|--:|--:|--:|--:|");
    for (name, effect) in [("opacity", Effect::new().opacity(0.5)), ("blur", Effect::new().blur(BLUR))] {
        for shrink in [8, 4, 2, 1] {
            let (size, pixels) = (VIEW.map(|side| side / shrink), Cell::new(0));
            let mut plain = patch(&daemon, size, Effect::new().clear(), |_| ());
            let mut changed = patch(&daemon, size, effect.clone(), |drawn| pixels.set(drawn));
            let [without, with] = take_turns(20, [&mut plain, &mut changed]);
            println!(
                "| 1/{} | {name} | {:.2} | {:.2} | {} | {:.2} |",
                shrink * shrink,
                without * 1e3,
                (with - without) * 1e3,
                pixels.get(),
                (with - without) * 1e9 / f64::from(size[0] * size[1]),
            );
        }
    }
}

/// Draws a rectangle full of discs in the middle of the view, in a session of its own. They move on every
/// frame, so that nothing can be kept. `report` gets the pixels in each frame's surfaces.
fn patch<R: Fn(u64)>(daemon: &Server, size: [u32; 2], effect: Effect, report: R) -> impl FnMut() + use<R> {
    let server = Server::connect_over(daemon.address().clone(), Transport::Ring).wait().unwrap();
    let discs = SheetOptions::rgba(SHEET_SIDE, SHEET_SIDE, multiplane_workloads::sheet()).cell(CELL, CELL);
    let (sheet, scene) = (server.sheet(discs).wait().unwrap(), server.scene().wait().unwrap());
    let view = scene.view((VIEW[0], VIEW[1])).wait().unwrap();
    scene.layer_effect(0, effect).wait().unwrap();
    let batch = scene.sprites(&sheet, BatchOptions::new()).wait().unwrap();
    let [across, down] = [0, 1].map(|axis| {
        let (first, gaps) = ((VIEW[axis] - size[axis] + CELL) / 2, size[axis].div_ceil(CELL) - 1);
        (0..=gaps).map(move |at| (first + at * (size[axis] - CELL) / gaps) as f32)
    });
    let mut xy: Vec<_> = down.flat_map(|y| across.clone().map(move |x| [x, y])).collect();
    batch.set(Rows::new().xy(&xy).frame(&Vec::from_iter((0..xy.len() as u32).map(|row| row % 256))));
    move || {
        xy.rotate_left(1);
        batch.set(Rows::new().xy(&xy));
        report(scene.render(&[&view]).wait().unwrap().stats.surface_pixels);
    }
}
