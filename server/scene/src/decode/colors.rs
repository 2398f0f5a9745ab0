//! Colour maps.

use std::sync::Arc;

use multiplane_proto::{ColorMap, Error};

pub(crate) fn colors(_map: &ColorMap) -> Result<Arc<[u32; 256]>, Error> {
    Ok(Arc::new([u32::MAX; 256]))
}
