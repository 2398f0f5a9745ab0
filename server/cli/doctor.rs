//! `multiplane doctor`

use std::io::Write;
use std::process::Command;

use anyhow::ensure;
use multiplane_client::{Address, BatchOptions, Launch, Rows, Server, SheetOptions};
use multiplane_cpu::SimdLevel;

use crate::options::describe;

pub fn run() -> anyhow::Result<()> {
    let mut out = std::io::stdout();
    let mut say = |topic: &str, text: &str| writeln!(out, "{topic:<9}{text}");
    say("version", env!("CARGO_PKG_VERSION"))?;

    let levels: Vec<_> = SimdLevel::available().iter().map(|level| level.name()).collect();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    say("cpu", &format!("{cores} cores; SIMD levels, best first: {}", levels.join(", ")))?;

    let adapters = multiplane_gpu::adapters();
    for adapter in &adapters {
        let kind =
            if adapter.hardware { "hardware" } else { "software: for 2D, slower than the cpu back end" };
        say("adapter", &format!("{}, {kind}", adapter.name))?;
    }
    if !adapters.iter().any(|adapter| adapter.hardware) {
        say("gpu", "none found, and 2D needs none: the cpu back end gives the same pixels")?;
        say("", "to use a card, install its Vulkan driver (Debian: mesa-vulkan-drivers, or NVIDIA's own)")?;
        say(
            "",
            "in an NVIDIA container, add `graphics` to NVIDIA_DRIVER_CAPABILITIES; MIG slices have no Vulkan",
        )?;
    }

    match adapters.first() {
        Some(best) if best.hardware => say("3d", &format!("drawn with {}, on either back end", best.name))?,
        Some(best) => say("3d", &format!("drawn in software with {}; a card is far faster", best.name))?,
        None => say("3d", &format!("cannot be drawn, though 2D can: {}", multiplane_gpu::Error::NoAdapter))?,
    }

    match Command::new("ffmpeg").arg("-version").output() {
        Ok(output) => say(
            "ffmpeg",
            String::from_utf8_lossy(&output.stdout).split(" Copyright").next().unwrap_or_default(),
        )?,
        Err(_) => say("ffmpeg", "not found; only making videos of the pictures needs it (Debian: ffmpeg)")?,
    }

    let address = Address::default();
    match Server::connect(address.clone()).wait() {
        Ok(server) => {
            say("daemon", &format!("{} at {address}, on {}", server.info().version, describe(server.info())))?
        }
        Err(_) => say("daemon", &format!("none at {address}; commands and SDKs can start their own"))?,
    }

    let server =
        Server::launch(Launch { program: Some(std::env::current_exe()?), ..Launch::default() }).wait()?;
    ensure!(test_pixel(&server)? == [255, 128, 0, 255], "{} drew a wrong pixel", describe(server.info()));
    Ok(say("auto", &format!("chooses {}, which drew a test sprite correctly", describe(server.info())))?)
}

fn test_pixel(server: &Server) -> anyhow::Result<Vec<u8>> {
    let sheet = server.sheet(SheetOptions::rgba(1, 1, vec![255, 128, 0, 255])).wait()?;
    let scene = server.scene().wait()?;
    scene.sprites(&sheet, BatchOptions::new()).wait()?.set(Rows::new().xy(&[[0.5, 0.5]]));
    Ok(scene.view((1, 1)).wait()?.render().wait()?.data.to_vec())
}
