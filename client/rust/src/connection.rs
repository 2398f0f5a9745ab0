//! One session: its unsent changes, and the sending of frames.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::os::fd::RawFd;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use multiplane_proto::command::Kind;
use multiplane_proto::{Address, Command, Delivery, Frame, HandshakeResponse};
use tokio::sync::oneshot;

use crate::launch::Daemon;
use crate::link::{Link, Process};
use crate::mailbox::Mailbox;
use crate::size::check_size;
use crate::tentative::{Fate, Tentative};
use crate::unsent::Unsent;
use crate::{Error, Pending, Rendered, Transport};

pub(crate) struct Connection {
    pub handshake: HandshakeResponse,
    pub address: Address,
    pub transport: Transport,
    pub socket: RawFd,
    pub daemon_id: Option<u32>,
    mailbox: Arc<Mailbox>,
    ids: AtomicU32,
    owner: Process,
    /// `None` once the session is closed.
    state: Mutex<Option<State>>,
}

struct State {
    frames: u64,
    /// By scene.
    unsent: HashMap<u32, Unsent>,
    /// By scene: how far into its present tick it was last drawn.
    fractions: HashMap<u32, Tentative<Option<f64>>>,
    /// That of the frame which is being sent, if it matters.
    fate: Option<Fate>,
    link: Link,
    _daemon: Option<Daemon>,
}

impl Connection {
    /// Blocks until the session is open.
    pub fn open(address: Address, transport: Transport, daemon: Option<Daemon>) -> Result<Connection, Error> {
        let mailbox = Arc::default();
        let (link, handshake) = Link::connect(&address, transport, &mailbox)?;
        Ok(Connection {
            handshake,
            address,
            transport: link.transport(),
            socket: link.socket(),
            daemon_id: daemon.as_ref().map(Daemon::id),
            mailbox,
            ids: AtomicU32::new(1),
            owner: Process::current(),
            state: Mutex::new(Some(State {
                frames: 0,
                unsent: HashMap::new(),
                fractions: HashMap::new(),
                fate: None,
                link,
                _daemon: daemon,
            })),
        })
    }

    pub fn close(&self) {
        if let Ok(mailbox) = self.mailbox() {
            mailbox.end("it was closed");
            self.state.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
    }

    /// An id that nothing of any kind in this session has had.
    pub fn new_id(&self) -> u32 {
        self.new_ids(1)
    }

    /// The first of `count` such ids in a row.
    pub fn new_ids(&self, count: u32) -> u32 {
        self.ids.fetch_add(count, Ordering::Relaxed)
    }

    /// Takes back unused ids, if none has been given out since. A sim that loads a map for each episode
    /// would otherwise run out.
    pub fn return_ids(&self, ids: Range<u32>) {
        _ = self.ids.compare_exchange(ids.end, ids.start, Ordering::Relaxed, Ordering::Relaxed);
    }

    pub fn mailbox(&self) -> Result<&Mailbox, Error> {
        if self.owner.is_current() { Ok(&self.mailbox) } else { Err(Error::Forked) }
    }

    /// Queues a change for the scene's next frame, which reports it if the session is over.
    pub fn queue(&self, scene: u32, push: impl FnOnce(&mut Unsent)) {
        _ = self.with_state(|state| push(state.unsent.entry(scene).or_default()));
    }

    /// Sends commands in a transaction of their own, which no queued change can spoil.
    pub fn alone(
        self: &Arc<Self>,
        scene: u32,
        commands: impl IntoIterator<Item = Kind>,
    ) -> Pending<Rendered> {
        self.lockstep(|_| timeless(scene, commands.into_iter().map(Command::from).collect()))
    }

    /// As `alone`, for commands that free or replace `objects`. Their queued changes are dropped, unless
    /// the commands are rejected.
    pub fn supersede(
        self: &Arc<Self>,
        scene: u32,
        objects: RangeInclusive<u32>,
        commands: Vec<Command>,
    ) -> Pending<()> {
        let mut withdrawn = Vec::new();
        let sent = self.lockstep(|state| {
            withdrawn = state.unsent.get_mut(&scene).map_or_else(Vec::new, |unsent| unsent.withdraw(objects));
            timeless(scene, commands)
        });
        let connection = Arc::clone(self);
        Pending::new(async move {
            let result = sent.await;
            if matches!(result, Err(Error::Rejected(_))) && !withdrawn.is_empty() {
                connection.with_state(|state| state.unsent.entry(scene).or_default().reinstate(withdrawn))?;
            }
            result.map(drop)
        })
    }

    /// Drops the queued changes and the unread answers of a scene that is about to be freed.
    pub fn forget(&self, scene: u32) {
        _ = self.with_state(|state| {
            state.unsent.remove(&scene);
            state.fractions.remove(&scene);
            self.mailbox.forget(scene);
        });
    }

    /// Those of `scenes` that have queued changes.
    pub fn having_unsent(&self, scenes: impl Iterator<Item = u32>) -> Vec<u32> {
        self.with_state(|state| scenes.filter(|scene| state.unsent.contains_key(scene)).collect())
            .unwrap_or_default()
    }

    /// Sends a command in one transaction with the scene's queued changes. If that is rejected and
    /// none of them is named as the cause, they stay queued.
    pub fn after_unsent(self: &Arc<Self>, scene: u32, command: Kind) -> Pending<Rendered> {
        let (mut taken, mut own_field) = (Unsent::default(), String::new());
        let sent = self.lockstep(|state| {
            taken = state.unsent.remove(&scene).unwrap_or_default();
            let mut commands = taken.clone().into_commands();
            own_field = format!("commands[{}]", commands.len());
            commands.push(command.into());
            timeless(scene, commands)
        });
        let connection = Arc::clone(self);
        Pending::new(async move {
            let result = sent.await;
            let Err(Error::Rejected(error)) = &result else { return result };
            if error.field == "commands" || error.field.starts_with(&own_field) {
                connection.with_state(|state| state.unsent.entry(scene).or_default().restore(taken))?;
            } else {
                taken.fate.discard();
            }
            result
        })
    }

    /// Calls `send` with a scene whose queued changes it is to take along. A frame holds one scene's changes,
    /// so those of the other `scenes` must be accepted first.
    pub fn after_scenes<T: 'static>(
        self: &Arc<Self>,
        scenes: impl IntoIterator<Item = u32>,
        send: impl FnOnce(u32) -> Pending<T> + Send + 'static,
    ) -> Pending<T> {
        let mut scenes = self.having_unsent(scenes.into_iter());
        let last = scenes.pop().unwrap_or(0);
        if scenes.is_empty() {
            return send(last);
        }
        let connection = Arc::clone(self);
        Pending::new(async move {
            for scene in scenes {
                connection.frame(timeless(scene, Vec::new())).await?;
            }
            send(last).await
        })
    }

    /// Sends a question about the scene as it was last sent and drawn. Queued changes stay queued.
    pub fn ask(self: &Arc<Self>, frame: Frame) -> Pending<Rendered> {
        self.lockstep(|state| Frame {
            fraction: state.fractions.get(&frame.scene).and_then(Tentative::get),
            ..frame
        })
    }

    /// Sends a lockstep frame with its scene's queued changes.
    pub fn frame(self: &Arc<Self>, frame: Frame) -> Pending<Rendered> {
        self.lockstep(|state| state.with_unsent(frame))
    }

    /// Sends a latest frame with its scene's queued changes. It resolves once the frame has left.
    pub fn offer(self: &Arc<Self>, mut frame: Frame) -> Pending<()> {
        frame.set_delivery(Delivery::Latest);
        let (taken, left) = oneshot::channel();
        let scene = frame.scene;
        let sent = self.send(
            |state| state.with_unsent(frame),
            |_| {
                self.mailbox.expect_latest(scene);
                Some(taken)
            },
        );
        let connection = Arc::clone(self);
        Pending::new(async move {
            sent?;
            let left = left.await.is_ok() && !connection.mailbox.has_ended();
            if left { Ok(()) } else { Err(connection.mailbox.why_ended()) }
        })
    }

    fn lockstep(self: &Arc<Self>, frame: impl FnOnce(&mut State) -> Frame) -> Pending<Rendered> {
        let (answer, answered) = oneshot::channel();
        let sent = self.send(frame, |number| {
            self.mailbox.expect(number, answer);
            None
        });
        let connection = Arc::clone(self);
        Pending::new(async move {
            sent?;
            answered.await.unwrap_or_else(|_| Err(connection.mailbox.why_ended()))
        })
    }

    /// `numbered` is given the frame's number before it leaves, and says who to tell once it has.
    /// The lock is held throughout, so that frames leave in the order of their numbers.
    fn send(
        &self,
        frame: impl FnOnce(&mut State) -> Frame,
        numbered: impl FnOnce(u64) -> Option<oneshot::Sender<()>>,
    ) -> Result<(), Error> {
        self.with_state(|state| {
            let frame = frame(state);
            let fate = state.fate.take();
            if let Err(error) = check_size(&frame, &self.handshake.limits.unwrap_or_default()) {
                fate.inspect(Fate::discard);
                return Err(Error::Rejected(error));
            }
            state.frames += 1;
            if let Some(fate) = fate {
                self.mailbox.watch(state.frames, fate);
            }
            state.link.send((frame, numbered(state.frames)));
            Ok(())
        })?
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> T) -> Result<T, Error> {
        let mailbox = self.mailbox()?;
        self.state
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()
            .map(work)
            .ok_or_else(|| mailbox.why_ended())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if !self.owner.is_current() {
            std::mem::forget(self.state.get_mut().unwrap_or_else(PoisonError::into_inner).take());
        }
    }
}

/// A frame that leaves the scene's time as it is.
pub(crate) fn timeless(scene: u32, commands: Vec<Command>) -> Frame {
    Frame { scene, commands, keep_tick: true, ..Frame::default() }
}

impl State {
    fn with_unsent(&mut self, frame: Frame) -> Frame {
        let unsent = self.unsent.remove(&frame.scene).unwrap_or_default();
        if !frame.keep_tick || !frame.render.is_empty() {
            self.fractions.entry(frame.scene).or_default().set(frame.fraction, &unsent.fate);
        }
        self.fate = unsent.fate.matters().then(|| unsent.fate.clone());
        Frame { commands: unsent.into_commands(), ..frame }
    }
}
