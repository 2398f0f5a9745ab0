//! The way out of the render thread, which each transport provides.

use std::io;

use multiplane_proto::Outcome;

/// A latest frame waits only while this many outcomes are unsent, which takes as many rejections.
pub(crate) const BACKLOG_OUTCOMES: usize = 4096;

/// What a session would like to send.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// The answer to a lockstep frame. A few may wait for the client.
    Lockstep,
    /// The answer to latest frames. It is not worth drawing while an older one waits.
    Latest,
    /// An outcome with no images.
    Rejection,
}

/// None of these may block. An outlet rings the bell when it gains room, and when it closes.
pub(crate) trait Outlet: Send {
    /// Sends what it has kept back, as far as there is room. While `drawing`, the room that was found
    /// for that frame must stay. Returns false if the client is gone.
    fn flush(&mut self, drawing: bool) -> io::Result<bool>;

    fn has_room(&self, need: Need) -> bool;

    /// The payload of the next outcome that has one. It is the same memory until that is sent.
    /// `outcome` is that outcome, as far as it is known.
    fn payload(&mut self, bytes: usize, outcome: &Outcome) -> io::Result<&mut [u8]>;

    fn send(&mut self, outcome: Outcome);
}
