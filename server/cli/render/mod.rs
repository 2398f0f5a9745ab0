//! `multiplane render`: a map or a model as a PNG.

mod choice;
mod draft;
mod map;
mod model;
mod png;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use multiplane_client::{Error, Server, Transport, read_document};
use multiplane_import::is_model;

use self::choice::{Choice, Pose};
use crate::options;

#[derive(clap::Args)]
pub struct Args {
    /// A map made with Tiled, as XML or JSON, or a glTF model, as .gltf or .glb.
    file: PathBuf,
    /// Where to save the picture.
    #[arg(long, value_name = "FILE.png", value_parser = options::png_path)]
    out: PathBuf,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    pose: Pose,
    #[command(flatten)]
    daemon: options::Daemon,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (document, name) = (read_document(&args.file)?, args.file.display());
    // A damaged model is known by its name, and gets an error about glTF and not about maps.
    let ending = args.file.extension().unwrap_or_default().to_ascii_lowercase();
    if ending == "glb" || ending == "gltf" || is_model(&document.files[0].content) {
        if args.choice.center.is_some() {
            bail!("--center is for maps, and {name} is a model: choose the view with --angle and --zoom");
        }
        return model::run(args, document);
    }
    if let Some(option) = args.pose.given() {
        bail!("{option} is for glTF models, and {name} is not one");
    }
    map::run(args, document)
}

impl Args {
    fn open(&self) -> anyhow::Result<Server> {
        self.daemon.open(Transport::Auto)
    }

    /// Why the file could not be loaded.
    fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            // The rule names the file and the element, and the user wrote no frame.
            Error::Rejected(error) if error.field.contains("document") => anyhow!(error.rule),
            error => anyhow!(error).context(format!("cannot load {}", self.file.display())),
        }
    }
}
