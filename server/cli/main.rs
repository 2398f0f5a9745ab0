//! The `multiplane` command.

mod demo;
mod doctor;
mod load;
mod options;
mod render;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A render server: simulations send it sprites and get pixels back.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon.
    Serve(serve::Args),
    /// Stream 50,000 moving sprites to a daemon, and save the last picture.
    Demo(demo::Args),
    /// Measure a daemon under load.
    Load(load::Args),
    /// Draw a map made with Tiled or a glTF model, and save it as a PNG.
    Render(render::Args),
    /// Show what this machine can draw with, and how to mend what is missing.
    Doctor,
}

fn main() -> ExitCode {
    quiet_mesa();
    let result = match Cli::parse().command {
        Command::Serve(args) => serve::run(&args),
        Command::Demo(args) => demo::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Load(args) => load::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Doctor => doctor::run().map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// On a machine with no session, Mesa's layer for choosing among desktop GPUs looks for a Wayland
/// display and prints errors that are none.
#[allow(unsafe_code, reason = "sets an environment variable")]
fn quiet_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT"].iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: the process has no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
