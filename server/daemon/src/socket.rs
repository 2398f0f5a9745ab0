//! Owning a socket path, and letting only the same user in.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

use multiplane_proto::{Address, ring};
use rustix::fs::OFlags;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use tokio::net::{UnixListener, UnixStream};

use crate::Error;

const FLAGS: SocketFlags = SocketFlags::CLOEXEC.union(SocketFlags::NONBLOCK);

/// The right to listen at an address. Dropping it removes the sockets.
pub(crate) struct Claim {
    address: Address,
    /// `PATH.lock`, locked, so that two daemons that start together cannot both find the path free.
    _lock: File,
}

impl Claim {
    /// Takes the address if nothing is there, or only sockets that nobody listens on.
    pub fn new(address: Address) -> Result<Claim, Error> {
        let path = address.path();
        require_free(path, SocketType::STREAM)?;
        require_free(&address.beside(ring::SUFFIX), SocketType::SEQPACKET)?;
        let failed = |error| Error::Listen(path.to_owned(), error);
        let mut options = File::options();
        options.write(true).create(true).mode(0o600).custom_flags(OFlags::NOFOLLOW.bits() as i32);
        let lock = options.open(address.beside(".lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Claim { address, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(path.to_owned())),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    /// Returns the gRPC socket and the ring socket. Both listen by the time the path appears.
    pub fn listen(&self) -> Result<(Listener, Listener), Error> {
        let ring = self.listen_at(&self.address.beside(ring::SUFFIX), SocketType::SEQPACKET)?;
        Ok((self.listen_at(self.address.path(), SocketType::STREAM)?, ring))
    }

    /// The socket is made under another name, so that it appears only once it is private.
    fn listen_at(&self, path: &Path, kind: SocketType) -> Result<Listener, Error> {
        let unready = self.address.beside(".new");
        let listen = || {
            // Clients must be able to name the final path too, which may be the longer.
            SocketAddrUnix::new(path)?;
            remove_socket(&unready);
            let socket = net::socket_with(AddressFamily::UNIX, kind, FLAGS, None)?;
            net::bind(&socket, &SocketAddrUnix::new(&unready)?)?;
            fs::set_permissions(&unready, Permissions::from_mode(0o600))?;
            net::listen(&socket, 4096)?;
            fs::rename(&unready, path)?;
            UnixListener::from_std(socket.into()).map(Listener)
        };
        listen().map_err(|error| Error::Listen(path.to_owned(), error))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        remove_socket(self.address.path());
        remove_socket(&self.address.beside(ring::SUFFIX));
        _ = fs::remove_file(self.address.beside(".lock"));
    }
}

fn require_free(path: &Path, kind: SocketType) -> Result<(), Error> {
    let Ok(found) = fs::symlink_metadata(path) else { return Ok(()) };
    if !found.file_type().is_socket() {
        return Err(Error::NotASocket(path.to_owned()));
    }
    let knock = || -> io::Result<()> {
        Ok(net::connect(
            net::socket_with(AddressFamily::UNIX, kind, FLAGS, None)?,
            &SocketAddrUnix::new(path)?,
        )?)
    };
    match knock() {
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => Ok(()),
        Err(error) if error.kind() != ErrorKind::WouldBlock => Err(Error::Listen(path.to_owned(), error)),
        _ => Err(Error::InUse(path.to_owned())),
    }
}

fn remove_socket(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|found| found.file_type().is_socket()) {
        _ = fs::remove_file(path);
    }
}

/// Tokio's stream types serve for packet sockets too, since only their readiness is used.
pub(crate) struct Listener(UnixListener);

impl Listener {
    /// The next connection of the daemon's own user, or of root.
    pub async fn accept(&self) -> UnixStream {
        loop {
            match self.0.accept().await.and_then(|(socket, _)| Ok((socket.peer_cred()?.uid(), socket))) {
                Ok((user, socket)) if user == 0 || user == rustix::process::geteuid().as_raw() => {
                    return socket;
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
