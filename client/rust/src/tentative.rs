//! What the SDK remembers of changes that the daemon may yet reject.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether one frame's changes were discarded.
#[derive(Clone, Default)]
pub(crate) struct Fate(Arc<AtomicBool>);

impl Fate {
    pub fn discard(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether anything depends on it.
    pub fn matters(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

/// A value that goes back to what it was if the frame that changed it is rejected.
#[derive(Default)]
pub(crate) struct Tentative<T> {
    before: T,
    now: T,
    fate: Fate,
}

impl<T: Copy + PartialEq> Tentative<T> {
    pub fn get(&self) -> T {
        if self.fate.0.load(Ordering::Relaxed) { self.before } else { self.now }
    }

    pub fn set(&mut self, value: T, fate: &Fate) {
        if value != self.get() {
            *self = Tentative { before: self.get(), now: value, fate: fate.clone() };
        }
    }
}
