//! Keeps a fault that repeats every frame from flooding the log.

use std::time::{Duration, Instant};

const BURST: u32 = 5;
const WINDOW: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Throttle {
    window_start: Option<Instant>,
    logged: u32,
    unlogged: u64,
}

impl Throttle {
    /// If this event is to be logged, returns how many were not since the last that was.
    pub fn admit(&mut self, now: Instant) -> Option<u64> {
        if self.window_start.is_none_or(|start| now >= start + WINDOW) {
            (self.window_start, self.logged) = (Some(now), 0);
        }
        if self.logged == BURST {
            self.unlogged += 1;
            return None;
        }
        self.logged += 1;
        Some(std::mem::take(&mut self.unlogged))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_logged_and_the_rest_are_counted() {
        let (mut throttle, now) = (Throttle::default(), Instant::now());
        assert_eq!((0..100).filter_map(|_| throttle.admit(now)).count(), BURST as usize);
        assert_eq!(throttle.admit(now + WINDOW), Some(95));
    }
}
