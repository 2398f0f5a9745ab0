//! A session's transport, whichever it is.

use std::io;
use std::os::fd::RawFd;
use std::sync::Arc;

use multiplane_proto::{Address, Frame, HandshakeResponse};
use tokio::sync::oneshot;

use crate::Error;
use crate::grpc::GrpcLink;
use crate::mailbox::Mailbox;
use crate::ring::RingLink;

pub(crate) const LOST: &str = "the connection to the daemon was lost";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transport {
    /// Rings, unless only the daemon's gRPC socket can be reached.
    #[default]
    Auto,
    /// Shared memory.
    Ring,
    Grpc,
}

/// A frame, and who to tell once the transport has taken it.
pub(crate) type Outgoing = (Frame, Option<oneshot::Sender<()>>);

/// Dropping it closes the connection. A lost connection shows in the mailbox.
pub(crate) enum Link {
    Ring(RingLink),
    Grpc(GrpcLink),
}

impl Link {
    /// Blocks until the session is open.
    pub fn connect(
        address: &Address,
        transport: Transport,
        mailbox: &Arc<Mailbox>,
    ) -> Result<(Link, HandshakeResponse), Error> {
        let ring = || match RingLink::connect(address, Arc::clone(mailbox)) {
            Ok((link, handshake)) => Ok((Link::Ring(link), handshake)),
            Err(error) => Err(Error::Connect(address.clone(), error.to_string())),
        };
        let grpc = || {
            GrpcLink::connect(address, Arc::clone(mailbox))
                .map(|(link, handshake)| (Link::Grpc(link), handshake))
        };
        match transport {
            Transport::Auto => ring().or_else(|_| grpc()),
            Transport::Ring => ring(),
            Transport::Grpc => grpc(),
        }
    }

    pub fn transport(&self) -> Transport {
        if let Link::Ring(_) = self { Transport::Ring } else { Transport::Grpc }
    }

    pub fn socket(&self) -> RawFd {
        match self {
            Link::Ring(link) => link.socket(),
            Link::Grpc(link) => link.socket,
        }
    }

    pub fn send(&self, outgoing: Outgoing) {
        match self {
            Link::Ring(link) => link.send(outgoing),
            Link::Grpc(link) => link.send(outgoing),
        }
    }
}

/// Anyone can make a socket in a shared folder, and would then be sent the user's art.
pub(crate) fn require_trusted(daemon_user: u32) -> io::Result<()> {
    let user = rustix::process::geteuid().as_raw();
    if daemon_user == user || daemon_user == 0 || user == 0 {
        return Ok(());
    }
    Err(io::Error::other(format!("it belongs to another user ({daemon_user})")))
}

/// The process that made something. A fork has a copy of every handle, but none of the threads, and
/// its locks may be held for good. So there, a handle must do nothing at all, even when dropped.
#[derive(Clone, Copy)]
pub(crate) struct Process(u32);

impl Process {
    pub fn current() -> Process {
        Process(std::process::id())
    }

    pub fn is_current(self) -> bool {
        self.0 == std::process::id()
    }
}
