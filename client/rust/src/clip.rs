//! Animations that the daemon plays.

use multiplane_proto::{self as proto, Play};

/// Frames of a sheet in turn. It needs durations, in milliseconds or in ticks, and by default loops.
#[derive(Clone, Debug)]
#[must_use]
pub struct Clip(pub(crate) proto::Clip);

impl Clip {
    pub fn new(name: impl Into<String>, frames: impl IntoIterator<Item = u32>) -> Clip {
        Clip(proto::Clip { name: name.into(), frames: frames.into_iter().collect(), ..Default::default() })
    }

    /// One duration for each frame, or one for all. The scene's tick rate turns them into ticks.
    pub fn milliseconds(self, durations: impl IntoIterator<Item = f64>) -> Self {
        Clip(proto::Clip { durations: durations.into_iter().collect(), in_ticks: false, ..self.0 })
    }

    /// One duration for each frame, or one for all.
    pub fn ticks(self, durations: impl IntoIterator<Item = f64>) -> Self {
        Clip(proto::Clip { durations: durations.into_iter().collect(), in_ticks: true, ..self.0 })
    }

    pub fn play(mut self, play: Play) -> Self {
        self.0.set_play(play);
        self
    }

    /// Makes it an animated tile: the cells that hold this frame play the clip.
    pub fn tile(mut self, frame: u32) -> Self {
        self.0.tile = Some(frame);
        self
    }
}
