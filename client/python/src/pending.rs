//! A frame in flight.

use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use multiplane_client as sdk;
use pyo3::prelude::*;

use crate::Given;
use crate::argument::Argument;
use crate::error::exception;
use crate::image::Rendered;
use crate::session::{Session, in_slices};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Pending {
    session: Session,
    /// Locked only without the GIL, since it is held while waiting.
    state: Mutex<State>,
}

enum State {
    Waiting(sdk::Pending<sdk::Rendered>),
    Done(Box<Result<sdk::Rendered, sdk::Error>>),
}

impl Pending {
    pub fn new(session: Session, pending: sdk::Pending<sdk::Rendered>) -> Pending {
        Pending { session, state: Mutex::new(State::Waiting(pending)) }
    }

    /// Another thread that waits must not hold this one past its timeout, or past Ctrl-C.
    fn lock_until(&self, until: Instant) -> Option<MutexGuard<'_, State>> {
        loop {
            match self.state.try_lock() {
                Ok(state) => return Some(state),
                Err(TryLockError::Poisoned(state)) => return Some(state.into_inner()),
                Err(TryLockError::WouldBlock) if Instant::now() >= until => return None,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

#[pymethods]
impl Pending {
    /// `None` if the time runs out. It can be called again, whatever came of it.
    fn wait(&self, py: Python, timeout: Given) -> PyResult<Option<Rendered>> {
        self.session.check_process()?;
        let answer = in_slices(py, deadline(timeout)?, |until| {
            let mut state = self.lock_until(until)?;
            let answer = match &mut *state {
                State::Waiting(pending) => pending.wait_until(until)?,
                State::Done(answer) => return Some((**answer).clone()),
            };
            *state = State::Done(answer.clone().into());
            Some(answer)
        })?;
        answer.map(|answer| answer.map(Rendered).map_err(exception)).transpose()
    }
}

/// A timeout too long to count is none at all.
fn deadline(timeout: Given) -> PyResult<Option<Instant>> {
    const TIMEOUT: Argument = Argument::new("timeout", "a number of seconds, or None");
    let Some(timeout) = timeout else { return Ok(None) };
    let seconds = Duration::try_from_secs_f64(TIMEOUT.one::<f64>(timeout)?.max(0.0));
    Ok(seconds.ok().and_then(|seconds| Instant::now().checked_add(seconds)))
}
