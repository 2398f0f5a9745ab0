//! A scene's time, which is only ever its client's.

use multiplane_proto::{Error, ErrorCode};

use crate::decode::Tick;

/// Stands for the next tick, whose number a frame that keeps the tick cannot know. It is later than any other.
pub(crate) const NEXT: u64 = i64::MAX as u64;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// `None` until a frame has ended a tick.
    tick: Option<u64>,
    /// The ticks from the previous one to this.
    pub gap: u64,
    /// How many times a frame has ended a tick.
    ended: u64,
    pub rate: f64,
    pub interpolate: bool,
    /// How far from the previous tick to this one the last frame asked to be drawn.
    pub fraction: f64,
}

/// When a transaction's changes happen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moment {
    /// The first tick that they are part of, or [`NEXT`].
    pub tick: u64,
    /// The same for all changes from the end of one tick to the end of the next.
    pub span: u64,
    pub interpolate: bool,
}

impl Clock {
    pub const START: Clock =
        Clock { tick: None, gap: 0, ended: 0, rate: 60.0, interpolate: false, fraction: 1.0 };

    pub fn tick(&self) -> u64 {
        self.tick.unwrap_or(0)
    }

    pub fn moment(&self, tick: Tick) -> Moment {
        let tick = match tick {
            Tick::Keep => NEXT,
            Tick::Next => self.tick.map_or(0, |tick| tick.wrapping_add(1)),
            Tick::At(tick) => tick,
        };
        Moment { tick, span: self.ended, interpolate: self.interpolate }
    }

    /// Returns the ticks that have passed, if the frame ends one.
    pub fn end_frame(&mut self, tick: Tick, fraction: f64) -> Result<Option<u64>, Error> {
        if fraction < 1.0 && !self.interpolate {
            let rule = "only a scene with `interpolate` can be drawn between ticks";
            return Err(Error::new(ErrorCode::Conflict, "fraction", rule));
        }
        self.fraction = fraction;
        if let Tick::Keep = tick {
            return Ok(None);
        }
        let now = self.moment(tick).tick;
        (self.gap, self.tick, self.ended) =
            (self.tick.map_or(0, |then| now.saturating_sub(then)), Some(now), self.ended + 1);
        Ok(Some(self.gap))
    }

    /// The ticks from `start` to the time that is drawn. It is negative before then.
    #[inline(always)]
    pub fn since(&self, start: u64) -> f64 {
        self.tick().wrapping_sub(start) as i64 as f64 - (1.0 - self.fraction) * self.gap as f64
    }

    /// The span of the changes that made the present tick.
    pub fn present_span(&self) -> Option<u64> {
        self.ended.checked_sub(1)
    }
}
