//! The Rust SDK for Multiplane.
//!
//! Start with [`Server::launch`] or [`Server::connect`]. Calls that change a scene, such as
//! [`Batch::set`], only queue the change. It travels with the scene's next frame, and that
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

mod asset;
mod batch;
mod clip;
mod columns;
mod connection;
mod document;
mod effect;
mod error;
mod eye;
mod font;
mod geometry;
mod grpc;
mod image;
mod kinds;
mod launch;
mod layer;
mod layer_camera;
mod lens;
mod lighting;
mod link;
mod lists;
mod mailbox;
mod map;
mod map_sheets;
mod material;
mod mesh;
mod parallax;
mod pending;
mod pick;
mod ring;
mod rows;
mod scene;
mod server;
mod sheet;
mod sight;
mod size;
mod steering;
mod style;
mod tentative;
mod texture;
mod tilemap;
mod tiles;
mod unsent;
mod view;
mod visible;

pub use batch::{Batch, Sprites};
pub use clip::Clip;
pub use document::read_document;
pub use effect::{Effect, Mask};
pub use error::Error;
pub use eye::{Eye, Eyes};
pub use font::{Font, FontFile};
pub use geometry::Geometry;
pub use image::{Adapter, Image, Rendered};
pub use kinds::BatchOptions;
pub use launch::Launch;
pub use layer::LayerOptions;
pub use layer_camera::LayerCamera;
pub use lens::Lens;
pub use lighting::Lighting;
pub use link::Transport;
pub use lists::Lists;
pub use map::{Map, MapLayer, MapOptions};
pub use material::{Material, MaterialOptions};
pub use mesh::{Mesh, MeshOptions, Solid};
/// The protocol's messages.
pub use multiplane_proto as proto;
pub use multiplane_proto::columns::{DrawnCamera, DrawnEye, NO_LAYER};
pub use multiplane_proto::{
    Address, Alpha, Backend, BatchKind, Blend, Cap, Culling, Encoding, ErrorCode, Filter, Format,
    Orientation, Play, Preset, SolidKind, Sort, Tiling, Topology, Wrap,
};
pub use parallax::{Parallax, ParallaxOptions, Source};
pub use pending::Pending;
pub use pick::Pick;
pub use rows::{Align, Flip, Rows, Select, Values};
pub use scene::{Moment, Scene, SceneOptions, Tick};
pub use server::Server;
pub use sheet::{Sheet, SheetOptions};
pub use sight::Sight;
pub use steering::{Fit, Follow, Region, Shake, Steering};
pub use style::{Colors, Emitter, Style};
pub use texture::Texture;
pub use tilemap::{Order, Stagger, Tilemap, TilemapOptions};
pub use tiles::Tiles;
pub use view::{Camera, Cameras, View, ViewOptions};
pub use visible::Visible;
