//! What something was before it changed, for drawing between ticks.

use super::{Clock, Moment};

/// A value as it was before the changes of the present tick, and before those made since for the next one.
/// They take turns in two slots.
#[derive(Clone, Copy)]
pub(crate) struct Past<T> {
    /// The span of the last change.
    span: u64,
    slots: [Option<(u64, T)>; 2],
}

impl<T> Past<T> {
    /// Of something that is made now.
    pub fn new(now: Moment) -> Past<T> {
        Past { span: now.span, slots: [None, None] }
    }

    /// Comes before any change. If that is the first of its span, this returns the slot that it took.
    pub fn keep(&mut self, now: Moment, value: impl FnOnce() -> T) -> Option<usize> {
        let slot =
            (std::mem::replace(&mut self.span, now.span) != now.span).then_some(now.span as usize % 2)?;
        self.slots[slot] = now.interpolate.then(|| (now.span, value()));
        self.slots[1 - slot].take_if(|(span, _)| *span + 1 != now.span);
        Some(slot)
    }

    pub fn has_changed(&self, now: Moment) -> bool {
        self.span == now.span
    }

    /// The slots that hold something.
    pub fn slots(&self) -> impl Iterator<Item = usize> + Clone + use<T> {
        let held = self.slots.each_ref().map(Option::is_some);
        (0..2).filter(move |&slot| held[slot])
    }

    /// The value at the previous tick and its slot, if the time that is drawn is on the way from there.
    pub fn gliding_from(&self, clock: &Clock) -> Option<(&T, usize)> {
        let span = clock.present_span().filter(|_| clock.fraction < 1.0)?;
        let (kept, value) = self.slots[span as usize % 2].as_ref()?;
        (*kept == span).then_some((value, span as usize % 2))
    }
}
