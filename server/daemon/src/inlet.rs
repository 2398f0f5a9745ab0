//! The way into the render thread: every transport's frames pass through the one decoder here, and
//! wait in a queue that is bounded in bytes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};
use multiplane_proto::{Delivery, Error, Frame};
use multiplane_scene::Transaction;
use prost::Message;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::render::Bell;

/// What a session's queued frames may take. One frame that is larger gets the queue to itself.
const QUEUE_BYTES: usize = 32 << 20;
/// Every frame counts for at least its share of the bytes, so the channel is never full.
const QUEUE_FRAMES: usize = 256;
/// A larger frame is decoded off the I/O thread. For a smaller one the hand-off would cost more.
pub(crate) const INLINE_BYTES: usize = 2 << 20;

pub(crate) struct Request {
    pub number: u64,
    pub scene: u32,
    pub latest: bool,
    pub transaction: Result<Transaction, Error>,
    pub decoding: Duration,
    _room: OwnedSemaphorePermit,
}

/// Dropping it ends the session, once the frames in the queue have been answered.
pub(crate) struct Inlet {
    queue: Sender<Box<Request>>,
    room: Arc<Semaphore>,
    frames: u64,
    /// After `queue`, so that it rings once that has closed.
    bell: RingOnDrop,
}

struct RingOnDrop(Bell);

/// The render thread has ended the session.
pub(crate) struct Ended;

impl Inlet {
    pub fn new(bell: Bell) -> (Inlet, Receiver<Box<Request>>) {
        let (queue, requests) = bounded(QUEUE_FRAMES);
        (
            Inlet { queue, room: Arc::new(Semaphore::new(QUEUE_BYTES)), frames: 0, bell: RingOnDrop(bell) },
            requests,
        )
    }

    /// Waits for room in the queue, and returns the frame's number.
    pub async fn submit(&mut self, frame: Frame) -> Result<u64, Ended> {
        let (scene, latest, bytes) = (frame.scene, frame.delivery() == Delivery::Latest, frame.encoded_len());
        let started = Instant::now();
        let transaction = if bytes > INLINE_BYTES || Transaction::has_files(&frame) {
            tokio::task::spawn_blocking(|| Transaction::decode(frame)).await.map_err(|_| Ended)?
        } else {
            Transaction::decode(frame)
        };
        let decoding = started.elapsed();
        let bytes =
            bytes + transaction.as_ref().map_or(0, |transaction| transaction.unpacked_bytes()) as usize;
        let share = bytes.clamp(QUEUE_BYTES / QUEUE_FRAMES, QUEUE_BYTES) as u32;
        let _room = Arc::clone(&self.room).acquire_many_owned(share).await.map_err(|_| Ended)?;
        self.frames += 1;
        let request = Request { number: self.frames, scene, latest, transaction, decoding, _room };
        self.queue.try_send(Box::new(request)).map_err(|_| Ended)?;
        self.bell.0.ring();
        Ok(self.frames)
    }
}

impl Drop for RingOnDrop {
    fn drop(&mut self) {
        self.0.ring();
    }
}
