//! One result type for async and blocking callers.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Instant;

use crate::Error;

/// The result of a call that is already on its way. `.await` it, or block with [`Pending::wait`].
#[must_use = "it holds the only word of whether the call worked"]
pub struct Pending<T>(Pin<Box<dyn Future<Output = Result<T, Error>> + Send>>);

impl<T> Pending<T> {
    pub(crate) fn new(future: impl Future<Output = Result<T, Error>> + Send + 'static) -> Pending<T> {
        Pending(Box::pin(future))
    }

    /// Blocks until the result is here.
    pub fn wait(mut self) -> Result<T, Error> {
        loop {
            if let Some(result) = self.block(None) {
                return result;
            }
        }
    }

    /// Blocks until the result is here, or returns `None` at the deadline and can be called again.
    pub fn wait_until(&mut self, deadline: Instant) -> Option<Result<T, Error>> {
        self.block(Some(deadline))
    }

    fn block(&mut self, deadline: Option<Instant>) -> Option<Result<T, Error>> {
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        loop {
            if let Poll::Ready(result) = self.0.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Some(result);
            }
            match deadline {
                Some(deadline) => thread::park_timeout(deadline.checked_duration_since(Instant::now())?),
                None => thread::park(),
            }
        }
    }
}

impl<T: Send + 'static> Pending<T> {
    pub(crate) fn failed(error: Error) -> Pending<T> {
        Pending::new(std::future::ready(Err(error)))
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        Pending::new(async { self.await.map(convert) })
    }

    pub(crate) fn and_then<U>(self, next: impl FnOnce(T) -> Result<U, Error> + Send + 'static) -> Pending<U> {
        Pending::new(async { self.await.and_then(next) })
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.as_mut().poll(context)
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
