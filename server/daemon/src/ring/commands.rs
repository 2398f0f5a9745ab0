//! The command ring. The client can write it at any time, so it is never mapped here: a slot is
//! copied out once, and only the copy is looked at.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use multiplane_proto::ring::{self, Packet};
use multiplane_proto::{Frame, limits};
use tokio::sync::mpsc;

use super::{Control, SLOTS, broken};
use crate::inlet::{INLINE_BYTES, Inlet};

/// A slot takes memory only where it is written, so they start large enough for most frames.
const LEAST_SLOT_BYTES: u64 = 2 << 20;

pub(super) struct Commands<'a> {
    control: &'a Control,
    inlet: &'a mut Inlet,
    ring: Arc<File>,
    slot_bytes: u64,
}

impl<'a> Commands<'a> {
    pub fn new(control: &'a Control, inlet: &'a mut Inlet) -> io::Result<Commands<'a>> {
        let (ring, slot_bytes) = make_ring(control, 0)?;
        Ok(Commands { control, inlet, ring, slot_bytes })
    }

    /// Acts on `FRAME` and `RESIZE` packets, in order.
    pub async fn run(mut self, mut requests: mpsc::Receiver<Packet>) -> io::Result<()> {
        while let Some(packet) = requests.recv().await {
            if packet.kind == ring::RESIZE {
                (self.ring, self.slot_bytes) = make_ring(self.control, packet.length)?;
                continue;
            }
            let frame = self.read(packet).await?;
            let read = self.control.read.fetch_add(1, Ordering::AcqRel) + 1;
            // One frame at a time needs no word of its own: its outcome says that it was read.
            if read - self.control.told.load(Ordering::Acquire) >= SLOTS as u64 / 2 {
                self.control.send(Packet::new(ring::READ), &[], None)?;
            }
            self.inlet.submit(frame).await.map_err(|_| io::Error::other("the daemon ended the session"))?;
        }
        Ok(())
    }

    async fn read(&self, Packet { slot, length, .. }: Packet) -> io::Result<Frame> {
        if slot as usize >= SLOTS || length > self.slot_bytes.min(limits::MESSAGE_BYTES) {
            let bytes = self.slot_bytes;
            return Err(broken(format!(
                "there are no {length} bytes in slot {slot}: there are {SLOTS} slots of {bytes}"
            )));
        }
        let (ring, start) = (Arc::clone(&self.ring), u64::from(slot) * self.slot_bytes);
        let copy_and_decode = move || {
            let mut copy = vec![0; length as usize];
            ring.read_exact_at(&mut copy, start)?;
            multiplane_proto::decode(copy.into()).map_err(|error| broken(error.to_string()))
        };
        if length as usize > INLINE_BYTES {
            tokio::task::spawn_blocking(copy_and_decode).await?
        } else {
            copy_and_decode()
        }
    }
}

/// Makes a ring whose slots hold at least `bytes`, and sends it. Returns it and its slots' size.
fn make_ring(control: &Control, bytes: u64) -> io::Result<(Arc<File>, u64)> {
    if bytes > limits::MESSAGE_BYTES {
        return Err(broken(format!(
            "a slot of {bytes} bytes is over the limit of {}",
            limits::MESSAGE_BYTES
        )));
    }
    let length = bytes.max(LEAST_SLOT_BYTES).next_power_of_two();
    let ring = ring::make_command_ring(SLOTS * length as usize)?;
    control.send(
        Packet { slot: SLOTS as u32, length, ..Packet::new(ring::COMMAND_RING) },
        &[],
        Some(ring.as_fd()),
    )?;
    Ok((Arc::new(ring.into()), length))
}
