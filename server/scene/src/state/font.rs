//! An uploaded font.

use std::sync::Arc;

use super::table::Table;

pub(crate) type Fonts = Table<u32, Arc<Font>>;

/// It never changes: replacing a font makes a new one.
pub(crate) struct Font {
    pub file: Vec<u8>,
}

impl Font {
    pub fn bytes(&self) -> u64 {
        self.file.len() as u64
    }
}
