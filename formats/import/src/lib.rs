//! Reads the files that artists make. Everything here takes bytes and opens no path.

mod atlas;
mod document;
mod gltf;
mod picture;
pub mod srgb;
mod text;
mod tiled;

pub use atlas::read_atlas;
pub use document::{fold, references, resolve};
pub use gltf::{Origins, is_buffer, is_model, read_model};
pub use picture::{PictureError, check_size, picture_size, read_as_stored, read_picture};
pub use text::read_text;
pub use tiled::read_map;
