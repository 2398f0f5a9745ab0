//! Where a transport leaves outcomes, for whoever waits for them.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use multiplane_proto::Outcome;
use tokio::sync::{Notify, oneshot};

use crate::tentative::Fate;
use crate::{Error, Rendered};

#[derive(Default)]
pub(crate) struct Mailbox {
    state: Mutex<State>,
    /// Signals any change in `State::latest`, and the end of the session.
    pub latest_changed: Notify,
}

#[derive(Default)]
struct State {
    /// By frame.
    lockstep: HashMap<u64, oneshot::Sender<Result<Rendered, Error>>>,
    /// By scene.
    latest: HashMap<u32, Latest>,
    /// Of frames that are not yet answered, in order.
    fates: VecDeque<(u64, Fate)>,
    ended: Option<Error>,
}

/// What the caller has not yet taken.
#[derive(Default)]
struct Latest {
    /// The first one. Those after it are most often its consequences.
    error: Option<Error>,
    newest: Option<Rendered>,
}

impl Mailbox {
    /// The sender is dropped if the session ends first.
    pub fn expect(&self, frame: u64, answer: oneshot::Sender<Result<Rendered, Error>>) {
        let mut state = self.state();
        if state.ended.is_none() {
            state.lockstep.insert(frame, answer);
        }
    }

    /// Discards the fate if the frame is rejected.
    pub fn watch(&self, frame: u64, fate: Fate) {
        self.state().fates.push_back((frame, fate));
    }

    /// From now until `forget`, the scene's latest outcomes are kept.
    pub fn expect_latest(&self, scene: u32) {
        self.state().latest.entry(scene).or_default();
    }

    pub fn deliver(&self, mut outcome: Outcome, payload: Bytes) {
        let (frame, scene) = (outcome.frame, outcome.scene);
        let result = match outcome.error.take() {
            Some(error) if outcome.applied => Err(Error::NotDrawn(error)),
            Some(error) => Err(Error::Rejected(error)),
            None => Rendered::new(outcome, &payload),
        };
        let mut state = self.state();
        // A rejection is never overtaken, so the frames before this one have no more to hear.
        let answered = state.fates.partition_point(|&(watched, _)| watched <= frame);
        for (watched, fate) in state.fates.drain(..answered) {
            if watched == frame && matches!(result, Err(Error::Rejected(_))) {
                fate.discard();
            }
        }
        if let Some(waiting) = state.lockstep.remove(&frame) {
            drop(state);
            _ = waiting.send(result);
            return;
        }
        let Some(latest) = state.latest.get_mut(&scene) else { return };
        match result {
            Err(error) => _ = latest.error.get_or_insert(error),
            Ok(rendered) => latest.newest = Some(rendered.superseding(latest.newest.take())),
        }
        drop(state);
        self.latest_changed.notify_waiters();
    }

    pub fn take_latest(&self, scene: u32) -> Result<Option<Rendered>, Error> {
        let mut state = self.state();
        let mut latest = state.latest.get_mut(&scene);
        latest.as_mut().and_then(|latest| latest.error.take()).map_or(Ok(()), Err)?;
        match latest.and_then(|latest| latest.newest.take()) {
            None => state.ended.clone().map_or(Ok(None), Err),
            newest => Ok(newest),
        }
    }

    pub fn forget(&self, scene: u32) {
        self.state().latest.remove(&scene);
    }

    /// Fails everyone who waits, now or later. The first reason given is the one kept.
    pub fn end(&self, reason: impl Into<String>) {
        let mut state = self.state();
        state.ended.get_or_insert_with(|| Error::Ended(reason.into()));
        state.lockstep.clear();
        drop(state);
        self.latest_changed.notify_waiters();
    }

    pub fn has_ended(&self) -> bool {
        self.state().ended.is_some()
    }

    pub fn why_ended(&self) -> Error {
        self.state().ended.clone().unwrap_or_else(|| Error::Ended("the connection was lost".into()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
