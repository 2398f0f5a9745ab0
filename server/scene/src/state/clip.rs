//! An animation of a sheet.

/// Added to a time, so that durations that add up to a whole number of ticks do so in floats too.
const NUDGE: f64 = 1e-6;

pub(crate) struct Clip {
    pub name: String,
    /// When each frame ends, and the frame. A ping-pong has its way back here too.
    pub steps: Vec<(f64, u32)>,
    pub length: f64,
    pub once: bool,
    /// Times are ticks, not milliseconds.
    pub in_ticks: bool,
    pub tile: Option<u32>,
}

impl Clip {
    /// What it shows `ticks` after its start, at `rate` ticks a second.
    #[inline(always)]
    pub fn frame(&self, ticks: f64, rate: f64) -> u32 {
        let time = ticks.max(0.0) * if self.in_ticks { 1.0 } else { 1000.0 / rate } + NUDGE;
        let time = if self.once { time } else { time - (time / self.length).floor() * self.length };
        self.steps[self.steps.partition_point(|&(end, _)| end <= time).min(self.steps.len() - 1)].1
    }
}
