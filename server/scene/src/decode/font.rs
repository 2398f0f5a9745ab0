//! From an uploaded file to a font.

use bytes::Bytes;
use multiplane_proto::Error;

use crate::state::Font;

pub(super) fn decode(file: Bytes) -> Result<Font, Error> {
    Ok(Font { file: file.to_vec() })
}
