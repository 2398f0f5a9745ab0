//! What fonts, meshes and materials have in common: they belong to a session, and its scenes use them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use multiplane_proto::command::Kind;

use crate::connection::Connection;
use crate::{Error, Pending, Rendered, Scene};

#[derive(Clone)]
pub(crate) struct Asset {
    pub connection: Arc<Connection>,
    pub id: u32,
    /// The scenes that have used it.
    scenes: Arc<Mutex<BTreeSet<u32>>>,
}

impl Asset {
    pub fn new(connection: &Arc<Connection>) -> Asset {
        Asset { connection: Arc::clone(connection), id: connection.new_id(), scenes: Arc::default() }
    }

    /// Returns its id, for a command of that scene.
    pub fn use_in(&self, scene: &Scene, otherwise: &'static str) -> Result<u32, Error> {
        if !Arc::ptr_eq(&self.connection, &scene.connection) {
            return Err(Error::WrongHandle(otherwise));
        }
        self.lock(&self.scenes)?.insert(scene.id);
        Ok(self.id)
    }

    /// Sends a command that no scene's rows bear on.
    pub fn alone(&self, command: Kind) -> Pending<Rendered> {
        self.connection.alone(0, [command])
    }

    /// Sends a command behind the queued changes of the scenes that have used it.
    pub fn after_unsent(&self, command: Kind) -> Pending<Rendered> {
        let connection = Arc::clone(&self.connection);
        let send = move |scene| connection.after_unsent(scene, command);
        let scenes = self.lock(&self.scenes).map(|scenes| scenes.clone());
        scenes.map_or_else(Pending::failed, |scenes| self.connection.after_scenes(scenes, send))
    }

    /// Fails in a fork, where the lock may be held for good.
    pub fn lock<'a, T>(&self, state: &'a Mutex<T>) -> Result<MutexGuard<'a, T>, Error> {
        self.connection.mailbox()?;
        Ok(state.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
