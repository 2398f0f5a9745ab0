//! Saving a picture, which gets its name only once it is whole.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use glam::UVec2;
use multiplane_client::Image;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::png::Png;

const INTERRUPTED: u8 = 130;

pub struct Draft<'a> {
    png: Png<'a>,
    interrupted: &'a AtomicBool,
    unwritable: &'a str,
}

impl Draft<'_> {
    /// Adds the rows of images that lie side by side.
    pub fn add(&mut self, images: &[Image]) -> anyhow::Result<()> {
        ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted");
        self.png.add(images).with_context(|| self.unwritable.to_owned())
    }

    fn finish(self) -> anyhow::Result<()> {
        self.png.finish().with_context(|| self.unwritable.to_owned())
    }
}

/// `draw` adds all of its rows.
pub fn save(
    out: &Path,
    size: UVec2,
    draw: impl FnOnce(&mut Draft) -> anyhow::Result<()>,
) -> anyhow::Result<ExitCode> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            INTERRUPTED.into(),
            Arc::clone(&interrupted),
        )?;
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    let write = || {
        let unwritable = || format!("cannot write {}", out.display());
        let mut file = tempfile::Builder::new();
        file.suffix(".part").permissions(Permissions::from_mode(0o666));
        let file = file.tempfile_in(out.parent().unwrap_or(Path::new("."))).with_context(unwritable)?;
        let png = Png::new(file.as_file(), size).with_context(unwritable)?;
        let mut draft = Draft { png, interrupted: &interrupted, unwritable: &unwritable() };
        draw(&mut draft)?;
        draft.finish()?;
        file.persist(out).map(drop).with_context(unwritable)
    };
    let saved = write();
    if interrupted.load(Ordering::Relaxed) && saved.is_err() {
        return Ok(INTERRUPTED.into());
    }
    saved?;
    println!("{}: {}x{}", out.display(), size.x, size.y);
    Ok(ExitCode::SUCCESS)
}
