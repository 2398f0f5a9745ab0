//! The ring transport, as `proto/ring.md` specifies it. The I/O thread reads a session's packets
//! and its frames. The render thread writes its pixels, and announces them itself.

mod commands;
mod pixels;

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use multiplane_proto::HandshakeResponse;
use multiplane_proto::ring::{self, Packet};
use prost::Message;
use tokio::io::Interest;
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use self::commands::Commands;
use self::pixels::{Held, RingOutlet};
use crate::inlet::Inlet;
use crate::render::{Bell, Sessions};
use crate::socket::Listener;

/// Slots in each ring: one to fill, one to read, and two that a client may keep.
const SLOTS: usize = 4;

/// What a session's two threads share.
struct Control {
    socket: UnixStream,
    /// Frames copied out of the command ring, and the most that the client has been told of.
    read: AtomicU64,
    told: AtomicU64,
    held: Mutex<Held>,
    closed: AtomicBool,
}

impl Control {
    /// A client that keeps to the rules is never owed more messages than its socket holds, so one
    /// that is full is an error.
    fn send(&self, packet: Packet, tail: &[u8], ring: Option<BorrowedFd<'_>>) -> io::Result<()> {
        let count = self.read.load(Ordering::Acquire);
        self.told.fetch_max(count, Ordering::AcqRel);
        ring::send(&self.socket, &[Packet { count, ..packet }], tail, ring)
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        self.closed.store(true, Ordering::Release);
        _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
    }
}

pub(crate) async fn serve(listener: Listener, sessions: Sessions, handshake: HandshakeResponse) {
    let hello: Arc<[u8]> = handshake.encode_to_vec().into();
    loop {
        let socket = listener.accept().await;
        let control =
            Control { socket, read: 0.into(), told: 0.into(), held: Mutex::default(), closed: false.into() };
        let (control, sessions, hello) = (Arc::new(control), sessions.clone(), Arc::clone(&hello));
        tokio::spawn(async move {
            // It outlives the report of an error, since the render thread closes the socket once it is gone.
            let mut inlet = sessions.open(Box::new(RingOutlet::new(Arc::clone(&control))));
            if let Err(error) = session(&control, inlet.as_mut(), &sessions.bell, &hello).await {
                tracing::debug!(%error, "a ring session failed");
                _ = control.send(Packet::new(ring::ERROR), error.to_string().as_bytes(), None);
            }
            control.close();
            sessions.bell.ring();
        });
    }
}

async fn session(control: &Control, inlet: Option<&mut Inlet>, bell: &Bell, hello: &[u8]) -> io::Result<()> {
    control.send(Packet { slot: ring::VERSION, ..Packet::new(ring::HELLO) }, hello, None)?;
    let commands = Commands::new(
        control,
        inlet.ok_or_else(|| io::Error::other("the daemon cannot open a session now"))?,
    )?;
    // A frame can wait for room while the release that would make it is still in the socket, so
    // packets are read on, and frames wait here. A client can announce one for each slot and a resize.
    let (requests, queue) = mpsc::channel(SLOTS + 1);
    tokio::select! {
        biased;
        ended = read_packets(control, bell, requests) => ended,
        ended = commands.run(queue) => ended,
    }
}

/// Returns when the client closes its socket.
async fn read_packets(control: &Control, bell: &Bell, requests: mpsc::Sender<Packet>) -> io::Result<()> {
    let mut packets = [Packet::default(); ring::MESSAGE_PACKETS];
    loop {
        // A descriptor that a client sends is closed at once.
        let receive = || ring::receive(&control.socket, bytemuck::cast_slice_mut(&mut packets));
        let (length, _) = control.socket.async_io(Interest::READABLE, receive).await?;
        if length == 0 {
            return Ok(());
        }
        if length % size_of::<Packet>() != 0 {
            return Err(broken(format!("a message of {length} bytes is not a whole number of packets")));
        }
        for &packet in &packets[..length / size_of::<Packet>()] {
            match packet.kind {
                ring::RELEASE => {
                    // Only a session that had no free slot can be waiting for one.
                    if control.held().release(packet)? {
                        bell.ring();
                    }
                }
                ring::FRAME | ring::RESIZE => {
                    requests
                        .try_send(packet)
                        .map_err(|_| broken("more frames were announced than there are slots"))?;
                }
                kind => return Err(broken(format!("{kind} is not a kind of packet that a client sends"))),
            }
        }
    }
}

/// The client broke a rule.
fn broken(rule: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, rule.into())
}
