//! The ring transport's packets, and what both ends do with them. `proto/ring.md` is the
//! specification. This is the only place where shared memory is mapped.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use bytemuck::{Pod, Zeroable};
use memmap2::{MmapMut, MmapOptions, MmapRaw};
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, fcntl_get_seals, ftruncate, memfd_create};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

pub const VERSION: u32 = 1;
/// What follows the path of the gRPC socket in that of the ring socket.
pub const SUFFIX: &str = ".ring";
/// The most bytes in a message from the daemon.
pub const MESSAGE_BYTES: usize = 4096;
/// The most packets in a message from a client.
pub const MESSAGE_PACKETS: usize = 16;

pub const HELLO: u32 = 1;
pub const COMMAND_RING: u32 = 2;
pub const PIXEL_RING: u32 = 3;
pub const OUTCOME: u32 = 4;
pub const READ: u32 = 5;
pub const ERROR: u32 = 6;
pub const FRAME: u32 = 16;
pub const RELEASE: u32 = 17;
pub const RESIZE: u32 = 18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Packet {
    pub kind: u32,
    pub slot: u32,
    pub offset: u64,
    pub length: u64,
    pub count: u64,
}

impl Packet {
    pub fn new(kind: u32) -> Packet {
        Packet { kind, ..Packet::default() }
    }
}

/// Sends one message, without waiting.
pub fn send(
    socket: impl AsFd,
    packets: &[Packet],
    tail: &[u8],
    ring: Option<BorrowedFd<'_>>,
) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if ring.is_some() {
        control.push(SendAncillaryMessage::ScmRights(ring.as_slice()));
    }
    let parts = [IoSlice::new(bytemuck::cast_slice(packets)), IoSlice::new(tail)];
    sendmsg(socket, &parts, &mut control, SendFlags::DONTWAIT | SendFlags::NOSIGNAL)?;
    Ok(())
}

/// Receives one message. It is empty if the socket has closed.
pub fn receive(socket: impl AsFd, buffer: &mut [u8]) -> io::Result<(usize, Option<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut parts = [IoSliceMut::new(buffer)];
    let received =
        rustix::io::retry_on_intr(|| recvmsg(&socket, &mut parts, &mut control, RecvFlags::CMSG_CLOEXEC))?;
    if received.flags.contains(ReturnFlags::TRUNC) {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "a message is too long"));
    }
    let ring = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok((received.bytes, ring))
}

fn memfd(name: &str, bytes: usize) -> io::Result<OwnedFd> {
    let ring = memfd_create(name, MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    ftruncate(&ring, bytes as u64)?;
    fcntl_add_seals(&ring, SealFlags::SHRINK | SealFlags::GROW)?;
    Ok(ring)
}

/// The daemon never maps this ring, since the client can write it. It reads it with `pread`.
pub fn make_command_ring(bytes: usize) -> io::Result<OwnedFd> {
    let ring = memfd("multiplane-commands", bytes)?;
    fcntl_add_seals(&ring, SealFlags::SEAL)?;
    Ok(ring)
}

/// Returns the ring, and the only mapping through which it can ever be written.
#[allow(unsafe_code, reason = "maps shared memory")]
pub fn make_pixel_ring(bytes: usize) -> io::Result<(OwnedFd, MmapMut)> {
    let ring = memfd("multiplane-pixels", bytes)?;
    // SAFETY: nobody else has the descriptor yet, and by the time they do the seals forbid resizing
    // it and writing to it. A descriptor that was merely read-only could be reopened through /proc.
    let memory = unsafe { MmapMut::map_mut(&ring) }?;
    fcntl_add_seals(&ring, SealFlags::FUTURE_WRITE | SealFlags::SEAL)?;
    Ok((ring, memory))
}

/// A client's mapping of the command ring.
#[allow(unsafe_code, reason = "maps shared memory")]
pub fn map_command_ring(ring: &OwnedFd) -> io::Result<MmapMut> {
    require_fixed_size(ring)?;
    // SAFETY: it cannot shrink, and the daemon only reads it.
    unsafe { MmapMut::map_mut(ring) }
}

/// A client's mapping of the pixel ring. The daemon writes its free slots, so there is never a
/// slice of all of it.
pub struct PixelMap(MmapRaw);

impl PixelMap {
    pub fn new(ring: &OwnedFd) -> io::Result<PixelMap> {
        require_fixed_size(ring)?;
        MmapOptions::new().map_raw_read_only(ring).map(PixelMap)
    }

    /// Some bytes of a slot that the client holds, or `None` if they are not in the ring.
    #[allow(unsafe_code, reason = "reads shared memory")]
    pub fn held(&self, start: usize, length: usize) -> Option<&[u8]> {
        // SAFETY: the range is in the mapping, and the daemon does not write a slot that is held.
        let slice = || unsafe { std::slice::from_raw_parts(self.0.as_ptr().add(start), length) };
        (start.checked_add(length)? <= self.0.len()).then(slice)
    }
}

/// Touching a mapping whose file has shrunk would kill the process.
fn require_fixed_size(ring: &OwnedFd) -> io::Result<()> {
    if fcntl_get_seals(ring)?.contains(SealFlags::SHRINK) {
        Ok(())
    } else {
        Err(io::Error::other("the ring is not sealed"))
    }
}
