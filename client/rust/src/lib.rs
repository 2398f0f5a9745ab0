//! The Rust SDK for Multiplane.
//!
//! Start with [`Server::launch`] or [`Server::connect`]. Calls that change a scene, such as
//! [`Sprites::set`], only queue the change. It travels with the scene's next frame, and that
//! frame's result says whether it was accepted. A rejected frame discards its changes and leaves
//! the scene as it was.
//!
//! Every call that talks to the daemon sends at once and returns a [`Pending`]. `.await` it on any
//! executor, or block with [`Pending::wait`]. To have several frames in flight, keep several; each
//! holds its images until it is waited for or dropped.
//!
//! Handles are cheap to clone and can be shared between threads. Dropping one frees nothing; the
//! session ends, and a launched daemon stops, at [`Server::close`] or when the last handle of a
//! server is dropped. In a fork of the process, handles do nothing, and calls give [`Error::Forked`].

mod clip;
mod connection;
mod document;
mod error;
mod grpc;
mod image;
mod launch;
mod layer;
mod lens;
mod link;
mod mailbox;
mod map;
mod map_sheets;
mod parallax;
mod pending;
mod ring;
mod rows;
mod scene;
mod server;
mod sheet;
mod size;
mod sprites;
mod steering;
mod tilemap;
mod tiles;
mod unsent;
mod view;

pub use clip::Clip;
pub use document::read_document;
pub use error::Error;
pub use image::{Image, Rendered};
pub use launch::Launch;
pub use layer::LayerOptions;
pub use lens::Lens;
pub use link::Transport;
pub use map::{Map, MapLayer, MapOptions};
/// The protocol's messages.
pub use multiplane_proto as proto;
pub use multiplane_proto::columns::DrawnCamera;
pub use multiplane_proto::{
    Address, Backend, Blend, Encoding, ErrorCode, Filter, Format, Orientation, Play, Preset, Sort,
};
pub use parallax::{Parallax, ParallaxOptions, Source};
pub use pending::Pending;
pub use rows::{Flip, Rows, Select, Values};
pub use scene::{Moment, Scene, SceneOptions, Tick};
pub use server::Server;
pub use sheet::{Sheet, SheetOptions};
pub use sprites::{BatchOptions, Sprites};
pub use steering::{Fit, Follow, Region, Shake, Steering};
pub use tilemap::{Order, Stagger, Tilemap, TilemapOptions};
pub use tiles::Tiles;
pub use view::{Camera, Cameras, View, ViewOptions};
