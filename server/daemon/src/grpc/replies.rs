//! Outcomes on their way from the render thread to a gRPC call.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use multiplane_proto::Outcome;
use prost::Message;
use tokio::sync::mpsc;
use tonic::Status;

use crate::inlet::Inlet;
use crate::render::{Bell, Need, Outlet, Sessions};

/// A lockstep frame waits while this much is unsent: one 1080p image can be drawn while one is sent.
const BACKLOG_BYTES: usize = 8 << 20;
/// A latest frame waits only while this many outcomes are unsent, which takes as many rejections.
const BACKLOG_OUTCOMES: usize = 4096;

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
    let backlog =
        Backlog { bytes: 0.into(), outcomes: 0.into(), spare: Mutex::default(), bell: bell.clone() };
    let outlet = GrpcOutlet { sender, backlog: Arc::new(backlog), payload: Vec::new() };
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
    /// A payload to use again. Fresh memory from the kernel costs more than drawing into it.
    spare: Mutex<Vec<u8>>,
    bell: Bell,
}

struct GrpcOutlet {
    sender: mpsc::UnboundedSender<Reply>,
    backlog: Arc<Backlog>,
    payload: Vec<u8>,
}

impl Outlet for GrpcOutlet {
    fn is_closed(&self) -> bool {
        self.sender.is_closed()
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

    fn payload(&mut self, bytes: usize) -> io::Result<&mut [u8]> {
        if self.payload.is_empty() {
            self.payload =
                self.backlog.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
        }
        if self.payload.len() < bytes || self.payload.len() > bytes.max(BACKLOG_BYTES) * 4 {
            self.payload = vec![0; bytes];
        }
        Ok(&mut self.payload[..bytes])
    }

    fn send(&mut self, outcome: Outcome) {
        let length = outcome.payload_bytes as usize;
        let buffer = if length > 0 { std::mem::take(&mut self.payload) } else { Vec::new() };
        let charge = buffer.len() + outcome.encoded_len();
        self.backlog.bytes.fetch_add(charge, Ordering::AcqRel);
        self.backlog.outcomes.fetch_add(1, Ordering::AcqRel);
        let payload =
            Bytes::from_owner(Unsent { buffer, length, charge, backlog: Arc::clone(&self.backlog) });
        _ = self.sender.send(Reply { outcome, payload });
    }
}

struct Unsent {
    buffer: Vec<u8>,
    length: usize,
    charge: usize,
    backlog: Arc<Backlog>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        if let (Ok(mut spare), false) = (self.backlog.spare.lock(), self.buffer.is_empty()) {
            std::mem::swap(&mut *spare, &mut self.buffer);
        }
        self.backlog.bytes.fetch_sub(self.charge, Ordering::AcqRel);
        self.backlog.outcomes.fetch_sub(1, Ordering::AcqRel);
        self.backlog.bell.ring();
    }
}
