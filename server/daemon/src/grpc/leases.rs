//! Sessions for unary calls. Each lasts until it is closed, or has gone unused for its lease.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::OwnedMutexGuard;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep_until};
use tonic::Status;

use super::replies::Replies;
use crate::inlet::Inlet;

pub(super) struct Leased {
    pub inlet: Inlet,
    pub replies: Replies,
    /// The last frame and its payload, for `Read`.
    pub kept: Option<(u64, Bytes)>,
    lease: Duration,
    expiry: Instant,
}

/// A session, for the length of one call. Dropping it renews the lease.
pub(super) struct InUse(pub OwnedMutexGuard<Leased>);

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.expiry = Instant::now() + self.0.lease;
    }
}

/// Each session with the task that ends it when its lease runs out.
type Table = HashMap<String, (Arc<tokio::sync::Mutex<Leased>>, AbortHandle)>;

#[derive(Clone, Default)]
pub(super) struct Leases(Arc<Mutex<Table>>);

impl Leases {
    /// Returns the session's handle.
    pub fn open(&self, inlet: Inlet, replies: Replies, lease: Duration) -> String {
        let handle = uuid::Uuid::new_v4().simple().to_string();
        let leased = Leased { inlet, replies, kept: None, lease, expiry: Instant::now() + lease };
        let session = Arc::new(tokio::sync::Mutex::new(leased));
        let (leases, watched, name) = (self.clone(), Arc::clone(&session), handle.clone());
        let expire = tokio::spawn(async move {
            loop {
                // This waits for a call in progress, so a long frame cannot outlast the lease.
                let expiry = watched.lock().await.expiry;
                if expiry <= Instant::now() {
                    break;
                }
                sleep_until(expiry).await;
            }
            leases.table().remove(&name);
        });
        self.table().insert(handle.clone(), (session, expire.abort_handle()));
        handle
    }

    /// Calls on one session take turns.
    pub async fn get(&self, handle: &str) -> Result<InUse, Status> {
        let session = self.table().get(handle).map(|(session, _)| Arc::clone(session)).ok_or_else(unknown)?;
        Ok(InUse(session.lock_owned().await))
    }

    pub fn close(&self, handle: &str) -> Result<(), Status> {
        self.table().remove(handle).map(|(_, expire)| expire.abort()).ok_or_else(unknown)
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn unknown() -> Status {
    Status::not_found("there is no such session: it was never opened, was closed, or its lease ran out")
}
