//! An image cut into frames.

use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::{Error, ErrorCode};

use super::Column;
use crate::draw::{Region, Texture};

/// It never changes: replacing a sheet makes a new one.
pub(crate) struct Sheet {
    pub size: [u32; 2],
    pub linear: bool,
    pub texture: Arc<Texture>,
    pub frames: Vec<SheetFrame>,
    /// Whether all frames have the same size and pivot.
    pub frames_alike: bool,
    /// Empty for a grid.
    pub names: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct SheetFrame {
    pub region: Region,
    /// The top left and bottom right corners, in texels from the pivot.
    pub corners: [DVec2; 2],
}

impl Sheet {
    /// Fails if one of `rows` rows names a frame that this sheet lacks.
    pub fn check_frames(&self, field: &str, frames: &Column, rows: usize) -> Result<(), Error> {
        let count = self.frames.len() as u32;
        frames.find(rows, |frame| frame >= count).map_or(Ok(()), |(row, frame)| {
            let rule = format!("frame {frame} is past the sheet's last, {}", count - 1);
            Err(Error::new(ErrorCode::OutOfRange, field, rule)
                .at_row_unless(frames.only_value().is_some(), row))
        })
    }

    pub fn texels(&self) -> u64 {
        self.texture.texels.len() as u64
    }
}
