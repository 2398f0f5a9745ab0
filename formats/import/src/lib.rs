//! Reads the files that artists make. Everything here takes bytes and opens no path.

mod picture;

pub use picture::{PictureError, check_size, read_picture};
