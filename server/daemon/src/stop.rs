//! The reasons for the daemon to stop.

use std::io;
use std::os::unix::process::parent_id;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};

/// The process id of the daemon's parent.
#[derive(Clone, Copy, Debug)]
pub struct Parent(pub u32);

/// Starts listening at once, and resolves to the reason.
pub(crate) fn requested(parent: Option<Parent>) -> io::Result<impl Future<Output = &'static str>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => "SIGINT",
            _ = terminate.recv() => "SIGTERM",
            () = orphaned(parent) => "the parent process ended",
        }
    })
}

/// This polls because the alternatives are wrong: Linux's parent-death signal fires when the
/// starting *thread* ends, and a pipe stays open while any fork of the parent lives.
async fn orphaned(parent: Option<Parent>) {
    let Some(Parent(parent)) = parent else { return std::future::pending().await };
    while parent_id() == parent {
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}
