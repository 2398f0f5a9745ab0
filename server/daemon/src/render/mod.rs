//! The render thread. It gives each session a turn, round and round, and sleeps when none can go
//! on. A turn is a slice of time, though a frame is applied whole and a bin is drawn whole.

mod backend;
mod job;
mod outlet;
mod png;
mod session;
mod throttle;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

pub use backend::Hardware;
use crossbeam_channel::{Receiver, Sender, bounded};
use multiplane_proto::HandshakeResponse;
pub(crate) use outlet::{BACKLOG_OUTCOMES, Need, Outlet};

use self::backend::Backend;
use self::job::Tools;
use self::session::{Session, Turn};
use crate::inlet::Inlet;
use crate::{Error, allocator};

/// Sessions that have been opened but have not yet had a turn.
const ARRIVALS: usize = 4096;

/// Wakes the render thread. Whoever changes what a session can do next rings it.
#[derive(Clone)]
pub(crate) struct Bell(Sender<()>);

impl Bell {
    pub fn ring(&self) {
        _ = self.0.try_send(());
    }
}

/// Opens sessions.
#[derive(Clone)]
pub(crate) struct Sessions {
    arrivals: Sender<Box<Session>>,
    pub bell: Bell,
}

impl Sessions {
    /// Fails if the daemon is stopping or swamped.
    pub fn open(&self, outlet: Box<dyn Outlet>) -> Option<Inlet> {
        let (inlet, requests) = Inlet::new(self.bell.clone());
        self.arrivals.try_send(Box::new(Session::new(requests, outlet))).ok()?;
        self.bell.ring();
        Some(inlet)
    }
}

pub(crate) struct RenderThread {
    sessions: Sessions,
    stopping: Arc<AtomicBool>,
}

impl RenderThread {
    pub fn start(hardware: Hardware) -> Result<(RenderThread, HandshakeResponse), Error> {
        let ((arrive, arrivals), (bell, rings), (started, start)) =
            (bounded(ARRIVALS), bounded(1), bounded(1));
        let render = RenderThread {
            sessions: Sessions { arrivals: arrive, bell: Bell(bell) },
            stopping: Arc::default(),
        };
        let (bell, stopping) = (render.sessions.bell.clone(), Arc::clone(&render.stopping));
        thread::Builder::new().name("render".into()).spawn(move || match Backend::open(hardware) {
            Ok(backend) => {
                _ = started.send(Ok(backend.handshake()));
                run(Tools::new(backend, bell), &arrivals, &rings, &stopping);
            }
            Err(error) => _ = started.send(Err(error)),
        })?;
        Ok((render, start.recv().map_err(|_| Error::RenderThread)??))
    }

    pub fn sessions(&self) -> Sessions {
        self.sessions.clone()
    }

    /// Ends every session, after the turn in progress.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Release);
        self.sessions.bell.ring();
    }
}

fn run(mut tools: Tools, arrivals: &Receiver<Box<Session>>, rings: &Receiver<()>, stopping: &AtomicBool) {
    let mut sessions = Vec::new();
    while !stopping.load(Ordering::Acquire) {
        sessions.extend(arrivals.try_iter());
        let (mut busy, before) = (false, sessions.len());
        sessions.retain_mut(|session| {
            let turn = catch_unwind(AssertUnwindSafe(|| session.turn(&mut tools))).unwrap_or_else(|_| {
                tracing::error!(session = session.id, "a bug ended the session");
                Turn::Ended
            });
            busy |= turn == Turn::Busy;
            if turn == Turn::Ended {
                tracing::debug!(session = session.id, "the session ended");
            }
            turn != Turn::Ended
        });
        let ended = sessions.len() < before;
        if ended || !busy {
            tools.tidy();
        }
        if tools.shrink_time().is_some_and(|time| time <= Instant::now()) || ended && sessions.is_empty() {
            tools.shrink();
            allocator::release_freed_memory();
        } else if ended {
            allocator::release_freed_memory();
        }
        match tools.shrink_time() {
            _ if busy => {}
            Some(time) => _ = rings.recv_deadline(time),
            None => _ = rings.recv(),
        }
    }
}
