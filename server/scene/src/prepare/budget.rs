//! Keeping a frame within its limits while threads place it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use multiplane_proto::{Error, ErrorCode, limits};

use crate::draw::BIN;

/// What all threads have spent on a frame.
#[derive(Default)]
pub(super) struct Budget {
    pub rows: AtomicU64,
    pub quads: AtomicU64,
    overlaps: AtomicU64,
}

impl Budget {
    /// Returns whether there is room for them.
    pub fn take_overlaps(&self, count: u64) -> bool {
        self.overlaps.fetch_add(count, Relaxed) + count <= limits::FRAME_OVERLAPS
    }

    pub fn is_spent(&self) -> bool {
        self.rows.load(Relaxed) > limits::FRAME_ROWS || self.is_too_deep()
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.is_too_deep() {
            let rule = format!(
                "the sprites touch more than {} squares of {BIN}x{BIN} pixels in all",
                limits::FRAME_OVERLAPS
            );
            return Err(Error::new(ErrorCode::Limit, "render", rule));
        }
        Error::check_limit(
            "render",
            "rows in a frame, with their glyphs, edges, dashes and particles,",
            self.rows.load(Relaxed),
            limits::FRAME_ROWS,
        )
    }

    fn is_too_deep(&self) -> bool {
        self.quads.load(Relaxed).max(self.overlaps.load(Relaxed)) > limits::FRAME_OVERLAPS
    }
}
