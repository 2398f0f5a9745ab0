//! Outcomes on their way from the render thread to a gRPC call.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use multiplane_proto::Outcome;
use multiplane_proto::payloads::{Payload, PayloadPool};
use prost::Message;
use tokio::sync::mpsc;
use tonic::Status;

use crate::inlet::Inlet;
use crate::render::{BACKLOG_OUTCOMES, Bell, Need, Outlet, Sessions};

/// A lockstep frame waits while this much is unsent: one 1080p image can be drawn while one is sent.
const BACKLOG_BYTES: usize = 8 << 20;

pub(super) struct Reply {
    pub outcome: Outcome,
    /// It counts against the session's backlog until its last piece is dropped.
    pub payload: Bytes,
}

/// Dropping it ends the session at once.
pub(super) struct Replies {
    /// It is bounded by the backlog.
    channel: mpsc::UnboundedReceiver<Reply>,
    bell: Bell,
}

pub(super) fn open_session(sessions: &Sessions) -> Result<(Inlet, Replies), Status> {
    let (sender, channel) = mpsc::unbounded_channel();
    let bell = sessions.bell.clone();
    let backlog = Backlog { bytes: 0.into(), outcomes: 0.into(), bell: bell.clone() };
    let outlet =
        GrpcOutlet { sender, backlog: Arc::new(backlog), pool: PayloadPool::default(), payload: None };
    let inlet = sessions
        .open(Box::new(outlet))
        .ok_or_else(|| Status::unavailable("the daemon cannot open a session now"))?;
    Ok((inlet, Replies { channel, bell }))
}

impl Replies {
    /// Returns `None` once the render thread has ended the session.
    pub async fn next(&mut self) -> Option<Reply> {
        self.channel.recv().await
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        self.channel.close();
        self.bell.ring();
    }
}

struct Backlog {
    bytes: AtomicUsize,
    outcomes: AtomicUsize,
    bell: Bell,
}

struct GrpcOutlet {
    sender: mpsc::UnboundedSender<Reply>,
    backlog: Arc<Backlog>,
    pool: PayloadPool,
    payload: Option<Payload>,
}

impl Outlet for GrpcOutlet {
    fn flush(&mut self, _drawing: bool) -> io::Result<bool> {
        Ok(!self.sender.is_closed())
    }

    fn has_room(&self, need: Need) -> bool {
        let outcomes = self.backlog.outcomes.load(Ordering::Acquire);
        match need {
            Need::Lockstep => {
                outcomes < BACKLOG_OUTCOMES && self.backlog.bytes.load(Ordering::Acquire) < BACKLOG_BYTES
            }
            Need::Latest => outcomes == 0,
            Need::Rejection => outcomes < BACKLOG_OUTCOMES,
        }
    }

    fn payload(&mut self, bytes: usize, _: &Outcome) -> io::Result<&mut [u8]> {
        let payload = self.payload.take().map_or_else(|| self.pool.take(bytes), Ok)?;
        Ok(self.payload.insert(payload))
    }

    fn send(&mut self, outcome: Outcome) {
        let payload = self.payload.take_if(|_| outcome.payload_bytes > 0);
        let charge = outcome.payload_bytes as usize + outcome.encoded_len();
        self.backlog.bytes.fetch_add(charge, Ordering::AcqRel);
        self.backlog.outcomes.fetch_add(1, Ordering::AcqRel);
        let payload = Bytes::from_owner(Unsent { payload, charge, backlog: Arc::clone(&self.backlog) });
        _ = self.sender.send(Reply { outcome, payload });
    }
}

struct Unsent {
    payload: Option<Payload>,
    charge: usize,
    backlog: Arc<Backlog>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        self.payload.as_deref().unwrap_or_default()
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        // Back to the pool first, so that the frame that this lets in finds it there.
        self.payload = None;
        self.backlog.bytes.fetch_sub(self.charge, Ordering::AcqRel);
        self.backlog.outcomes.fetch_sub(1, Ordering::AcqRel);
        self.backlog.bell.ring();
    }
}
