use std::path::PathBuf;

use multiplane_proto::{self as proto, Address};

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The frame changed nothing, and the session goes on.
    #[error("the frame was rejected: {0}")]
    Rejected(proto::Error),
    /// Latest frames were applied, but could not be drawn. The session goes on.
    #[error("the frame was applied but not drawn: {0}")]
    NotDrawn(proto::Error),
    #[error("cannot start the daemon: {0}")]
    Launch(String),
    #[error("cannot connect to {0}: {1}")]
    Connect(Address, String),
    /// The session is over, and every later call fails alike.
    #[error("the session has ended: {0}")]
    Ended(String),
    #[error("{0}: {1}")]
    File(PathBuf, String),
    /// A handle was used in a fork of the process that made it. Nothing was sent.
    #[error("this session belongs to the parent process: connect or launch anew in the child")]
    Forked,
    /// A call was given a handle that it cannot use. Nothing was sent.
    #[error("{0}")]
    WrongHandle(&'static str),
}
