//! The pixel ring. The compositor draws straight into its slots.

use std::collections::VecDeque;
use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use memmap2::MmapMut;
use multiplane_proto::Outcome;
use multiplane_proto::ring::{self, Packet};
use prost::Message;

use super::{Control, SLOTS, broken};
use crate::render::{BACKLOG_OUTCOMES, Need, Outlet};

/// What an outcome can still grow by while its images are drawn: its timings, and for each image
/// the digits of where it lies.
const GROWTH: usize = 64;
const LEAST_SLOT_BYTES: usize = 64 << 10;
/// Slots larger than this are given up after this many outcomes that needed little of them.
const ROOMY_SLOT_BYTES: usize = 16 << 20;
const SMALL_OUTCOMES: u32 = 64;

/// Which pixel slots the client has.
#[derive(Default)]
pub(super) struct Held {
    /// The number of the current ring.
    ring: u64,
    slots: [bool; SLOTS],
}

impl Held {
    /// Returns whether all slots were held until now.
    pub fn release(&mut self, Packet { slot, count: ring, .. }: Packet) -> io::Result<bool> {
        let was_full = self.free().is_none();
        match self.slots.get_mut(slot as usize) {
            Some(_) if (1..self.ring).contains(&ring) => Ok(false),
            Some(held @ true) if ring == self.ring => {
                *held = false;
                Ok(was_full)
            }
            _ => Err(broken(format!("slot {slot} of pixel ring {ring} is not held"))),
        }
    }

    /// The lowest, so that a client that keeps nothing touches the memory of only one.
    fn free(&self) -> Option<usize> {
        self.slots.iter().position(|held| !held)
    }
}

pub(super) struct RingOutlet {
    control: Arc<Control>,
    memory: Option<MmapMut>,
    /// The slot that is being drawn into.
    drawing: Option<usize>,
    small_in_a_row: u32,
    /// Outcomes that wait for a slot. Only the first can have a payload.
    unsent: VecDeque<Outcome>,
}

impl RingOutlet {
    pub fn new(control: Arc<Control>) -> RingOutlet {
        RingOutlet { control, memory: None, drawing: None, small_in_a_row: 0, unsent: VecDeque::new() }
    }

    fn slot_bytes(&self) -> usize {
        self.memory.as_ref().map_or(0, |memory| memory.len() / SLOTS)
    }

    fn slot(&mut self, slot: usize) -> &mut [u8] {
        let bytes = self.slot_bytes();
        self.memory.as_mut().map_or(&mut [], |memory| &mut memory[slot * bytes..][..bytes])
    }

    /// A free slot of at least `bytes`, in a new ring if need be.
    fn find_slot(&mut self, bytes: usize) -> io::Result<Option<usize>> {
        let is_small = self.slot_bytes() > ROOMY_SLOT_BYTES.max(bytes.saturating_mul(4));
        self.small_in_a_row = if is_small { self.small_in_a_row.saturating_add(1) } else { 0 };
        // A client that holds every slot gets no new ring, or it could hoard them without end.
        if self.control.held().free().is_some()
            && (bytes > self.slot_bytes() || self.small_in_a_row > SMALL_OUTCOMES)
        {
            let length = (bytes + bytes / 4).max(LEAST_SLOT_BYTES).next_multiple_of(LEAST_SLOT_BYTES);
            let (ring, memory) = ring::make_pixel_ring(SLOTS * length)?;
            self.memory = Some(memory);
            let mut held = self.control.held();
            *held = Held { ring: held.ring + 1, ..Held::default() };
            drop(held);
            let packet =
                Packet { slot: SLOTS as u32, length: length as u64, ..Packet::new(ring::PIXEL_RING) };
            self.control.send(packet, &[], Some(ring.as_fd()))?;
        }
        Ok(self.control.held().free())
    }

    fn send_all(&mut self) -> io::Result<()> {
        while let Some(outcome) = self.unsent.front() {
            let (offset, length) = (outcome.payload_bytes as usize, outcome.encoded_len());
            let slot = if offset > 0 { self.drawing.take() } else { self.find_slot(length)? };
            let Some((slot, outcome)) = slot.and_then(|slot| Some((slot, self.unsent.pop_front()?))) else {
                break;
            };
            outcome.encode(&mut &mut self.slot(slot)[offset..])?;
            self.control.held().slots[slot] = true;
            let (slot, offset, length) = (slot as u32, offset as u64, length as u64);
            self.control.send(Packet { slot, offset, length, ..Packet::new(ring::OUTCOME) }, &[], None)?;
        }
        Ok(())
    }
}

impl Outlet for RingOutlet {
    fn flush(&mut self, drawing: bool) -> io::Result<bool> {
        let open = !self.control.closed.load(Ordering::Acquire);
        match if open && !drawing { self.send_all() } else { Ok(()) } {
            Err(error)
                if matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) =>
            {
                Ok(false)
            }
            flushed => flushed.map(|()| open),
        }
    }

    fn has_room(&self, need: Need) -> bool {
        match need {
            Need::Lockstep | Need::Latest => self.unsent.is_empty() && self.control.held().free().is_some(),
            Need::Rejection => self.unsent.len() < BACKLOG_OUTCOMES,
        }
    }

    fn payload(&mut self, bytes: usize, outcome: &Outcome) -> io::Result<&mut [u8]> {
        if self.drawing.is_none() {
            self.drawing =
                self.find_slot(bytes + outcome.encoded_len() + GROWTH * (1 + outcome.images.len()))?;
        }
        let slot = self.drawing.ok_or_else(|| io::Error::other("no pixel slot is free"))?;
        Ok(&mut self.slot(slot)[..bytes])
    }

    fn send(&mut self, outcome: Outcome) {
        if outcome.payload_bytes > 0 {
            self.unsent.push_front(outcome)
        } else {
            self.unsent.push_back(outcome)
        }
    }
}

impl Drop for RingOutlet {
    fn drop(&mut self) {
        self.control.close();
    }
}
