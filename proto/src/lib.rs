//! The contract between clients and the daemon: the messages of `multiplane/v1/*.proto`, the
//! layout of their columns, and the limits.

mod address;
mod census;
pub mod columns;
mod error;
#[cfg(feature = "transports")]
pub mod grpc;
pub mod limits;
mod parallax;
#[cfg(feature = "transports")]
pub mod payloads;
#[cfg(feature = "transports")]
pub mod ring;

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/multiplane.v1.rs"));
}

pub use address::{Address, AddressError};
pub use census::{DecodeError, decode};
pub use generated::*;

/// The encoded `FileDescriptorSet` of the protocol.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

const _: () = assert!(cfg!(target_endian = "little"), "columns and pixels are cast, not converted");

impl Format {
    /// Bytes in a pixel.
    pub fn channels(self) -> usize {
        match self {
            Format::Unspecified | Format::Rgba => 4,
            Format::Rgb => 3,
            Format::Gray => 1,
        }
    }
}

impl From<[f64; 2]> for Vec2 {
    fn from([x, y]: [f64; 2]) -> Vec2 {
        Vec2 { x, y }
    }
}

impl From<command::Kind> for Command {
    fn from(kind: command::Kind) -> Command {
        Command { kind: Some(kind) }
    }
}

impl Backend {
    /// As on the command line.
    pub fn name(self) -> &'static str {
        if self == Backend::Gpu { "gpu" } else { "cpu" }
    }
}

impl From<Vec2> for [f64; 2] {
    fn from(Vec2 { x, y }: Vec2) -> [f64; 2] {
        [x, y]
    }
}

impl From<[f64; 4]> for Rect {
    fn from([x, y, width, height]: [f64; 4]) -> Rect {
        Rect { x, y, width, height }
    }
}

impl From<[f64; 3]> for Vec3 {
    fn from([x, y, z]: [f64; 3]) -> Vec3 {
        Vec3 { x, y, z }
    }
}

impl From<Vec3> for [f64; 3] {
    fn from(Vec3 { x, y, z }: Vec3) -> [f64; 3] {
        [x, y, z]
    }
}

impl From<[f64; 4]> for Quaternion {
    fn from([x, y, z, w]: [f64; 4]) -> Quaternion {
        Quaternion { x, y, z, w }
    }
}

impl From<Quaternion> for [f64; 4] {
    fn from(Quaternion { x, y, z, w }: Quaternion) -> [f64; 4] {
        [x, y, z, w]
    }
}
