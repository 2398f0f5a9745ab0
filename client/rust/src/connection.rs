//! One session: its unsent changes, and the sending of frames.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use multiplane_proto::command::Kind;
use multiplane_proto::{self as proto, Address, Command, Delivery, Frame, HandshakeResponse, Limits};
use tokio::sync::oneshot;

use crate::grpc::Link;
use crate::launch::Daemon;
use crate::mailbox::Mailbox;
use crate::{Error, Pending, Rendered};

pub(crate) struct Connection {
    pub handshake: HandshakeResponse,
    pub address: Address,
    pub mailbox: Arc<Mailbox>,
    state: Mutex<State>,
    link: Link,
    pub daemon: Option<Daemon>,
}

#[derive(Default)]
struct State {
    ids: u32,
    frames: u64,
    /// By scene, each with the id of the view or batch that it changes.
    unsent: HashMap<u32, Vec<(u32, Command)>>,
}

impl Connection {
    /// Blocks until the session is open.
    pub fn open(address: Address, daemon: Option<Daemon>) -> Result<Connection, Error> {
        let mailbox = Arc::default();
        let (link, handshake) = Link::connect(&address, Arc::clone(&mailbox))?;
        Ok(Connection { handshake, address, mailbox, state: Mutex::default(), link, daemon })
    }

    /// An id that nothing of any kind in this session has had.
    pub fn new_id(&self) -> u32 {
        let mut state = self.state();
        state.ids += 1;
        state.ids
    }

    /// Queues a change to `object` for the scene's next frame.
    pub fn queue(&self, scene: u32, object: u32, change: Kind) {
        self.state().unsent.entry(scene).or_default().push((object, change.into()));
    }

    /// Sends one command in a transaction of its own, which no queued change can spoil.
    pub fn alone(self: &Arc<Self>, scene: u32, command: Kind) -> Pending<()> {
        let frame = Frame { scene, commands: vec![command.into()], keep_tick: true, ..Frame::default() };
        self.send(self.state(), frame).map(drop)
    }

    /// As `alone`, for a command that frees `object`, whose queued changes are dropped. If the
    /// object is the scene, all are.
    pub fn free(self: &Arc<Self>, scene: u32, object: u32, command: Kind) -> Pending<()> {
        if object == scene {
            self.state().unsent.remove(&scene);
            self.mailbox.forget(scene);
        } else if let Some(unsent) = self.state().unsent.get_mut(&scene) {
            unsent.retain(|(changed, _)| *changed != object);
        }
        self.alone(scene, command)
    }

    /// As `alone`, but after every scene's queued changes, which a change to a sheet may rely on.
    pub fn after_unsent(self: &Arc<Self>, command: Kind) -> Pending<()> {
        let scenes: Vec<u32> = self.state().unsent.keys().copied().collect();
        let flush = |scene| self.frame(Frame { scene, keep_tick: true, ..Frame::default() });
        let flushes: Vec<_> = scenes.into_iter().map(flush).collect();
        let last = self.alone(0, command);
        Pending::new(async {
            for flush in flushes {
                flush.await?;
            }
            last.await
        })
    }

    /// Sends a lockstep frame with its scene's queued changes.
    pub fn frame(self: &Arc<Self>, mut frame: Frame) -> Pending<Rendered> {
        let mut state = self.state();
        frame.commands = state.take_unsent(frame.scene);
        self.send(state, frame)
    }

    /// Sends a latest frame with its scene's queued changes. It resolves once the frame has left.
    pub fn offer(self: &Arc<Self>, mut frame: Frame) -> Pending<()> {
        let mut state = self.state();
        frame.commands = state.take_unsent(frame.scene);
        frame.set_delivery(Delivery::Latest);
        if let Err(error) = check_size(&frame, &self.handshake.limits.unwrap_or_default()) {
            return Pending::failed(Error::Rejected(error));
        }
        state.frames += 1;
        let (taken, left) = oneshot::channel();
        self.link.send(frame, Some(taken));
        let connection = Arc::clone(self);
        Pending::new(async move { left.await.map_err(|_| connection.mailbox.why_ended()) })
    }

    /// The lock is held throughout, so that frames leave in the order of their numbers.
    fn send(self: &Arc<Self>, mut state: MutexGuard<'_, State>, frame: Frame) -> Pending<Rendered> {
        if let Err(error) = check_size(&frame, &self.handshake.limits.unwrap_or_default()) {
            return Pending::failed(Error::Rejected(error));
        }
        state.frames += 1;
        let answer = self.mailbox.expect(state.frames);
        self.link.send(frame, None);
        let connection = Arc::clone(self);
        Pending::new(async move { answer.await.unwrap_or_else(|_| Err(connection.mailbox.why_ended())) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn take_unsent(&mut self, scene: u32) -> Vec<Command> {
        self.unsent.remove(&scene).unwrap_or_default().into_iter().map(|(_, command)| command).collect()
    }
}

/// The daemon would end the session for these, so they are made into ordinary rejections.
fn check_size(frame: &Frame, limits: &Limits) -> Result<(), proto::Error> {
    let inner = |command: &Command| match &command.kind {
        Some(Kind::SetSheet(set)) => set.frames.len(),
        Some(Kind::SetView(set)) => set.layers.as_ref().map_or(0, |choice| choice.layers.len()),
        _ => 0,
    };
    let items = frame.render.len() + frame.commands.iter().map(|command| 1 + inner(command)).sum::<usize>();
    proto::Error::check_limit("commands", "items in a message", items as u64, limits.message_items)?;
    let bytes = prost::encoding::message::encoded_len(1, frame);
    proto::Error::check_limit("commands", "bytes in a message", bytes as u64, limits.message_bytes)
}
