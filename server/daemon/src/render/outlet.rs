//! The way out of the render thread, which each transport provides.

use std::io;

use multiplane_proto::Outcome;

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
    /// Whether the client is gone.
    fn is_closed(&self) -> bool;

    fn has_room(&self, need: Need) -> bool;

    /// The payload of the next outcome that has one. It is the same memory until that is sent.
    fn payload(&mut self, bytes: usize) -> io::Result<&mut [u8]>;

    fn send(&mut self, outcome: Outcome);
}
