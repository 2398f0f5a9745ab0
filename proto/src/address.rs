//! Where a daemon listens.

use std::path::{Path, PathBuf};
use std::{env, fmt, str::FromStr};

/// A daemon's address, written `unix:PATH` or just `PATH`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(PathBuf);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an address: write unix:PATH")]
pub struct AddressError(String);

impl Address {
    pub fn unix(path: impl Into<PathBuf>) -> Address {
        Address(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A path that the daemon keeps beside its socket.
    pub fn beside(&self, suffix: &str) -> PathBuf {
        let mut name = self.0.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    }
}

/// Where `multiplane serve` listens unless it is told otherwise.
impl Default for Address {
    fn default() -> Address {
        Address(match env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty()) {
            Some(folder) => Path::new(&folder).join("multiplane.sock"),
            None => env::temp_dir().join(format!("multiplane-{}.sock", rustix::process::geteuid().as_raw())),
        })
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Address, AddressError> {
        let path = match text.strip_prefix("unix:") {
            // gRPC's own form for an absolute path is unix:///path.
            Some(path) => path.strip_prefix("//").unwrap_or(path),
            None if text.contains(':') => "",
            None => text,
        };
        if path.is_empty() { Err(AddressError(text.to_owned())) } else { Ok(Address::unix(path)) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unix:{}", self.0.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_socket_is_the_same_address() {
        for text in ["unix:/run/a.sock", "unix:///run/a.sock", "/run/a.sock"] {
            assert_eq!(text.parse::<Address>().unwrap(), Address::unix("/run/a.sock"));
        }
        for text in ["", "unix:", "localhost:80"] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
