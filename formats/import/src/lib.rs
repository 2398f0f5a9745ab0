//! Reads the files that artists make. Everything here takes bytes and opens no path.

mod atlas;
mod document;
mod picture;
mod text;
mod tiled;

pub use atlas::read_atlas;
pub use document::{fold, references, resolve};
pub use picture::{PictureError, check_size, read_picture};
pub use text::read_text;
pub use tiled::read_map;
