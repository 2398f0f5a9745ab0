//! What all handles of a server share, and waiting without the GIL.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use multiplane_client::{Error, Pending};
use pyo3::prelude::*;

use crate::error::exception;

/// Any longer and Ctrl-C feels slow. Any shorter and a long frame keeps taking the GIL from others.
const SLICE: Duration = Duration::from_millis(50);

/// The SDK reports a fork or a closed session only when a frame is sent. This lets every call do so.
#[derive(Clone)]
pub struct Session {
    process: u32,
    closed: Arc<AtomicBool>,
}

impl Session {
    pub fn new() -> Session {
        Session { process: std::process::id(), closed: Arc::default() }
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    pub fn is(&self, other: &Session) -> bool {
        Arc::ptr_eq(&self.closed, &other.closed)
    }

    pub fn check_process(&self) -> PyResult<()> {
        if self.process == std::process::id() { Ok(()) } else { Err(exception(Error::Forked)) }
    }

    pub fn check(&self) -> PyResult<()> {
        self.check_process()?;
        if self.closed.load(Ordering::Relaxed) {
            return Err(exception(Error::Ended("it was closed".into())));
        }
        Ok(())
    }
}

/// Sends a request and waits for its answer. After Ctrl-C the request still stands, and its answer
/// is dropped.
pub fn call<T: Send>(py: Python, send: impl FnOnce() -> Pending<T> + Send) -> PyResult<T> {
    let (mut send, mut pending) = (Some(send), None);
    loop {
        let answer = in_slices(py, None, |until| {
            if let Some(send) = send.take() {
                pending = Some(send());
            }
            pending.as_mut()?.wait_until(until)
        })?;
        if let Some(answer) = answer {
            return answer.map_err(exception);
        }
    }
}

/// Calls `wait` without the GIL until it gives something or the deadline passes, and runs signal
/// handlers in between.
pub fn in_slices<T: Send>(
    py: Python,
    deadline: Option<Instant>,
    mut wait: impl FnMut(Instant) -> Option<T> + Send,
) -> PyResult<Option<T>> {
    loop {
        let until = Instant::now() + SLICE;
        let last = deadline.filter(|&deadline| deadline <= until);
        let answer = py.detach(|| wait(last.unwrap_or(until)));
        if answer.is_some() || last.is_some() {
            return Ok(answer);
        }
        py.check_signals()?;
    }
}
