//! Owning a socket path, and letting only the same user in.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use multiplane_proto::grpc::SEND_BUFFER_BYTES;
use rustix::fs::OFlags;
use tokio::net::{UnixListener, UnixStream};
use tokio_stream::Stream;

use crate::Error;

/// The right to listen at a path. Dropping it removes the socket.
pub(crate) struct Claim {
    path: PathBuf,
    /// `PATH.lock`, locked, so that two daemons that start together cannot both find the path free.
    _lock: File,
}

impl Claim {
    /// Takes the path if nothing is there, or only a socket that nobody listens on.
    pub fn new(path: &Path) -> Result<Claim, Error> {
        let failed = |error| Error::Listen(path.to_owned(), error);
        match fs::symlink_metadata(path) {
            Ok(found) if !found.file_type().is_socket() => return Err(Error::NotASocket(path.to_owned())),
            Ok(_) => match std::os::unix::net::UnixStream::connect(path) {
                Ok(_) => return Err(Error::InUse(path.to_owned())),
                Err(error) if error.kind() == ErrorKind::ConnectionRefused => {}
                Err(error) => return Err(failed(error)),
            },
            Err(_) => {}
        }
        let mut options = File::options();
        options.write(true).create(true).mode(0o600).custom_flags(OFlags::NOFOLLOW.bits() as i32);
        let lock = options.open(beside(path, ".lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Claim { path: path.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(path.to_owned())),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    /// The socket is made under another name, so that the path appears only once it is private and
    /// listening.
    pub fn listen(&self) -> Result<UnixListener, Error> {
        let unready = beside(&self.path, ".new");
        let listen = || {
            remove_socket(&unready);
            let listener = UnixListener::bind(&unready)?;
            fs::set_permissions(&unready, Permissions::from_mode(0o600))?;
            fs::rename(&unready, &self.path)?;
            Ok(listener)
        };
        listen().map_err(|error| Error::Listen(self.path.clone(), error))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        remove_socket(&self.path);
        _ = fs::remove_file(beside(&self.path, ".lock"));
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove_socket(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|found| found.file_type().is_socket()) {
        _ = fs::remove_file(path);
    }
}

/// The connections of the daemon's own user, and of root.
pub(crate) fn accept(listener: UnixListener) -> impl Stream<Item = io::Result<UnixStream>> {
    async_stream::stream! {
        loop {
            match listener.accept().await.and_then(|(stream, _)| Ok((stream.peer_cred()?.uid(), stream))) {
                Ok((user, stream)) if user == 0 || user == rustix::process::geteuid().as_raw() => {
                    // The system's cap on this only costs speed.
                    _ = rustix::net::sockopt::set_socket_send_buffer_size(&stream, SEND_BUFFER_BYTES);
                    yield Ok(stream);
                }
                Ok((user, _)) => tracing::warn!(user, "refused a connection from another user"),
                Err(error) => {
                    // Most likely there are no descriptors left, and trying at once would spin.
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(500)).await;
                }
            }
        }
    }
}
