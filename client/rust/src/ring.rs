//! The ring transport. The caller writes its frames straight into the command ring, and a thread
//! reads the daemon's packets.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use memmap2::MmapMut;
use multiplane_proto::payloads::PayloadPool;
use multiplane_proto::ring::{self, Packet, PixelMap};
use multiplane_proto::{Address, Delivery, HandshakeResponse, Outcome};
use prost::Message;
use rustix::net::{self, AddressFamily, Shutdown, SocketAddrUnix, SocketFlags, SocketType};

use crate::link::{LOST, Outgoing, Process, require_trusted};
use crate::mailbox::Mailbox;

/// Command slots larger than this, as after a large sheet, are given up after this many small frames.
const ROOMY_SLOT: usize = 8 << 20;
const SMALL_FRAMES: u64 = 32;

/// Dropping it closes the connection.
pub(crate) struct RingLink(Arc<Shared>);

struct Shared {
    socket: OwnedFd,
    owner: Process,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` while a new ring is on its way.
    commands: Option<MmapMut>,
    /// The number of the last frame in each command slot.
    slots: Vec<u64>,
    /// Frames that wait for a command slot.
    waiting: VecDeque<Outgoing>,
    sent: u64,
    read: u64,
    /// The last frame for which the slots were not far too large.
    last_large: u64,
    /// The last frame that was answered.
    answered: u64,
    /// Whether any frame was sent in latest delivery, whose outcomes can come in any order.
    offered: bool,
    /// Releases that wait to ride with the next frame, which spares the daemon a wake-up.
    releases: Vec<Packet>,
    closed: bool,
}

impl RingLink {
    /// Blocks until the session is open.
    pub fn connect(address: &Address, mailbox: Arc<Mailbox>) -> io::Result<(RingLink, HandshakeResponse)> {
        let socket =
            net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        net::connect(&socket, &SocketAddrUnix::new(address.beside(ring::SUFFIX))?)?;
        require_trusted(net::sockopt::socket_peercred(&socket)?.uid.as_raw())?;
        let mut buffer = [0; ring::MESSAGE_BYTES];
        let (hello, tail, _) = receive(&socket, &mut buffer)?;
        if (hello.kind, hello.slot) != (ring::HELLO, ring::VERSION) {
            return Err(io::Error::other("the daemon's rings are of another version"));
        }
        let handshake = HandshakeResponse::decode(tail)?;

        let shared = Arc::new(Shared { socket, owner: Process::current(), state: Mutex::default() });
        let mut reader = Reader { shared: Arc::clone(&shared), pixels: None, copies: PayloadPool::default() };
        std::thread::Builder::new().name("multiplane".into()).spawn(move || {
            let Err(error) = reader.run(&mailbox);
            mailbox.end(error.to_string());
            reader.shared.close();
        })?;
        Ok((RingLink(shared), handshake))
    }

    pub fn socket(&self) -> RawFd {
        self.0.socket.as_raw_fd()
    }

    pub fn send(&self, outgoing: Outgoing) {
        let mut state = self.0.state();
        if !state.closed {
            state.waiting.push_back(outgoing);
            self.0.flush(&mut state);
        }
    }
}

impl Drop for RingLink {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shutting down, unlike closing, also ends the copies of the socket that forks have.
    fn close(&self) {
        _ = net::shutdown(&self.socket, Shutdown::Both);
        *self.state() = State { closed: true, ..State::default() };
    }

    /// Sends the waiting frames that there is room for, and the releases that the daemon may need.
    fn flush(&self, state: &mut State) {
        while let (Some((frame, _)), Some(commands)) = (state.waiting.front(), &mut state.commands) {
            let (length, slot_bytes) = (frame.encoded_len(), commands.len() / state.slots.len());
            if slot_bytes <= ROOMY_SLOT.max(16 * length) {
                state.last_large = state.sent;
            }
            if length > slot_bytes || state.sent > state.last_large + SMALL_FRAMES {
                state.last_large = state.sent;
                state.commands = None;
                self.post(state, Some(Packet { length: length as u64, ..Packet::new(ring::RESIZE) }));
                break;
            }
            let Some(slot) = state.slots.iter().position(|&frame| frame <= state.read) else { break };
            frame.encode_raw(&mut &mut commands[slot * slot_bytes..][..length]);
            state.offered |= frame.delivery() == Delivery::Latest;
            state.sent += 1;
            state.slots[slot] = state.sent;
            self.post(
                state,
                Some(Packet { slot: slot as u32, length: length as u64, ..Packet::new(ring::FRAME) }),
            );
            state.waiting.pop_front().and_then(|(_, taken)| taken).map(|taken| taken.send(()));
        }
        if state.offered || state.answered < state.sent {
            self.post(state, None);
        }
    }

    /// Sends the releases, and one more packet.
    fn post(&self, state: &mut State, packet: Option<Packet>) {
        state.releases.extend(packet);
        for packets in state.releases.chunks(ring::MESSAGE_PACKETS) {
            if ring::send(&self.socket, packets, &[], None).is_err() {
                // The reader then reports it.
                _ = net::shutdown(&self.socket, Shutdown::Write);
            }
        }
        state.releases.clear();
    }
}

struct Reader {
    shared: Arc<Shared>,
    pixels: Option<Arc<PixelRing>>,
    copies: PayloadPool,
}

/// Each slot that is held has a reference to it.
struct PixelRing {
    map: PixelMap,
    number: u64,
    slots: usize,
    slot_bytes: usize,
}

impl Reader {
    fn run(&mut self, mailbox: &Mailbox) -> io::Result<std::convert::Infallible> {
        let mut buffer = [0; ring::MESSAGE_BYTES];
        loop {
            let (packet, tail, descriptor) = receive(&self.shared.socket, &mut buffer)?;
            let descriptor =
                descriptor.ok_or_else(|| io::Error::other("a ring did not arrive: too many files are open"));
            let (slots, slot_bytes) = (packet.slot as usize, packet.length as usize);
            let mut answer = None;
            match packet.kind {
                ring::COMMAND_RING => {
                    let commands = ring::map_command_ring(&descriptor?)?;
                    let mut state = self.shared.state();
                    (state.commands, state.slots) = (Some(commands), vec![0; slots.max(1)]);
                }
                ring::PIXEL_RING => {
                    let number = self.pixels.as_ref().map_or(1, |last| last.number + 1);
                    self.pixels = Some(Arc::new(PixelRing {
                        map: PixelMap::new(&descriptor?)?,
                        number,
                        slots,
                        slot_bytes,
                    }));
                }
                ring::OUTCOME => answer = Some(self.take_outcome(packet)?),
                ring::ERROR => return Err(io::Error::other(String::from_utf8_lossy(tail))),
                _ => {}
            }
            let mut state = self.shared.state();
            state.read = state.read.max(packet.count);
            state.answered = answer.as_ref().map_or(state.answered, |(outcome, _)| outcome.frame);
            self.shared.flush(&mut state);
            drop(state);
            if let Some((outcome, payload)) = answer {
                mailbox.deliver(outcome, payload);
            }
        }
    }

    fn take_outcome(&self, packet: Packet) -> io::Result<(Outcome, Bytes)> {
        let outside = || io::Error::other("the daemon named a slot that does not exist");
        let ring = Arc::clone(self.pixels.as_ref().ok_or_else(outside)?);
        let start = packet.slot as usize * ring.slot_bytes;
        let message = ring.map.held(start.saturating_add(packet.offset as usize), packet.length as usize);
        let outcome = Outcome::decode(message.ok_or_else(outside)?)?;
        let length = ring.map.held(start, outcome.payload_bytes as usize).ok_or_else(outside)?.len();
        // The reader has one reference, and this slot another.
        let is_last_free = Arc::strong_count(&ring) > ring.slots;
        let held = Held { ring, slot: packet.slot, length, shared: Arc::clone(&self.shared) };
        let payload = match length {
            0 => Bytes::new(),
            _ if is_last_free => {
                let mut copy = self.copies.take(length)?;
                copy.copy_from_slice(held.as_ref());
                Bytes::from_owner(copy)
            }
            _ => Bytes::from_owner(held),
        };
        Ok((outcome, payload))
    }
}

/// A payload in its pixel slot. Dropping it releases the slot.
struct Held {
    ring: Arc<PixelRing>,
    slot: u32,
    length: usize,
    shared: Arc<Shared>,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        self.ring.map.held(self.slot as usize * self.ring.slot_bytes, self.length).unwrap_or_default()
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.shared.owner.is_current() {
            let mut state = self.shared.state();
            state.releases.push(Packet {
                slot: self.slot,
                count: self.ring.number,
                ..Packet::new(ring::RELEASE)
            });
            self.shared.flush(&mut state);
        }
    }
}

fn receive<'a>(socket: &OwnedFd, buffer: &'a mut [u8]) -> io::Result<(Packet, &'a [u8], Option<OwnedFd>)> {
    let (length, descriptor) = ring::receive(socket, buffer).unwrap_or((0, None));
    let (packet, tail) =
        buffer[..length].split_at_checked(size_of::<Packet>()).ok_or_else(|| io::Error::other(LOST))?;
    Ok((bytemuck::pod_read_unaligned(packet), tail, descriptor))
}
