//! A scene, and its frames.

use std::sync::Arc;

use multiplane_proto::command::Kind;
use multiplane_proto::{Frame, FreeScene, Listing, ResetWorlds, SetLayer, SetScene, Sort};

use crate::connection::Connection;
use crate::{BatchOptions, Error, Pending, Rendered, Sheet, Sprites, View, ViewOptions};

#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SceneOptions(pub(crate) SetScene);

impl SceneOptions {
    pub fn new() -> SceneOptions {
        SceneOptions::default()
    }

    /// Makes a scene of many worlds. [`Rows::world`](crate::Rows::world) places each row, and a view
    /// then has a picture for each world.
    pub fn worlds(mut self, worlds: u32) -> Self {
        self.0.worlds = Some(worlds);
        self
    }

    /// Makes y grow upwards. Sprites stay upright.
    pub fn y_up(mut self, y_up: bool) -> Self {
        self.0.y_up = Some(y_up);
        self
    }
}

/// What a frame does to its scene's time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tick {
    /// The first is 0, and each later one is the last plus one.
    #[default]
    Next,
    At(u64),
    /// Leaves it as it is.
    Keep,
}

#[derive(Clone)]
pub struct Scene {
    pub(crate) connection: Arc<Connection>,
    pub(crate) id: u32,
}

impl Scene {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Makes a view, from options or just `(width, height)`.
    pub fn view(&self, options: impl Into<ViewOptions>) -> Pending<View> {
        let view = View { scene: self.clone(), id: self.connection.new_id() };
        self.connection.alone(self.id, options.into().into_command(view.id)).map(|()| view)
    }

    /// Makes an empty batch of sprites.
    pub fn sprites(&self, sheet: &Sheet, options: BatchOptions) -> Pending<Sprites> {
        let sprites = Sprites { scene: self.clone(), id: self.connection.new_id() };
        match sprites.command(options, sheet) {
            Ok(command) => self.connection.alone(self.id, command).map(|()| sprites),
            Err(error) => Pending::failed(error),
        }
    }

    /// Changes how a layer is ordered, whatever its batches asked for.
    pub fn sort_layer(&self, layer: i32, sort: Sort) -> Pending<()> {
        self.connection.alone(self.id, Kind::SetLayer(SetLayer { layer, sort: sort.into() }))
    }

    /// Queues a new start for some worlds: the next frame leaves their clocks at 0. With `clear`,
    /// their rows are also removed from every batch.
    pub fn reset(&self, worlds: &[u32], clear: bool) {
        self.connection.queue(
            self.id,
            self.id,
            Kind::ResetWorlds(ResetWorlds { worlds: worlds.to_vec(), clear }),
        );
    }

    /// Sends the queued changes, ends the tick and draws `views`.
    pub fn render(&self, views: &[&View]) -> Pending<Rendered> {
        self.render_at(Tick::Next, views)
    }

    /// As [`Scene::render`], with a say in the tick.
    pub fn render_at(&self, tick: Tick, views: &[&View]) -> Pending<Rendered> {
        self.frame(tick, views).map_or_else(Pending::failed, |frame| self.connection.frame(frame))
    }

    /// Sends the queued changes and ends the tick, drawing nothing.
    pub fn step(&self) -> Pending<Rendered> {
        self.render(&[])
    }

    /// As [`Scene::render`], in latest delivery: this resolves as soon as the frame has been sent.
    /// Its changes are never lost, but it is drawn only if no newer frame overtakes it. Images, and
    /// word of a rejection, come from [`Scene::latest`].
    pub fn offer(&self, views: &[&View]) -> Pending<()> {
        self.offer_at(Tick::Next, views)
    }

    /// As [`Scene::offer`], with a say in the tick.
    pub fn offer_at(&self, tick: Tick, views: &[&View]) -> Pending<()> {
        self.frame(tick, views).map_or_else(Pending::failed, |frame| self.connection.offer(frame))
    }

    /// Takes the newest answer to [`Scene::offer`], if one has come since the last call. If an
    /// offered frame was rejected since then, this first returns that error.
    pub fn latest(&self) -> Result<Option<Rendered>, Error> {
        self.connection.mailbox()?.take_latest(self.id)
    }

    /// As [`Scene::latest`], but waits for an answer.
    pub fn next_latest(&self) -> Pending<Rendered> {
        let scene = self.clone();
        Pending::new(async move {
            loop {
                let changed = scene.connection.mailbox()?.latest_changed.notified();
                match scene.latest()? {
                    Some(rendered) => return Ok(rendered),
                    None => changed.await,
                }
            }
        })
    }

    /// Sends the queued changes, and lists what the scene and its session then hold.
    pub fn list(&self) -> Pending<Listing> {
        let frame = Frame { scene: self.id, keep_tick: true, list: true, ..Frame::default() };
        self.connection.frame(frame).map(|rendered| rendered.listing.unwrap_or_default())
    }

    /// Frees the scene, with its views and batches.
    pub fn free(&self) -> Pending<()> {
        self.connection.free(self.id, self.id, Kind::FreeScene(FreeScene {}))
    }

    fn frame(&self, tick: Tick, views: &[&View]) -> Result<Frame, Error> {
        if views
            .iter()
            .any(|view| view.scene.id != self.id || !Arc::ptr_eq(&view.scene.connection, &self.connection))
        {
            return Err(Error::WrongHandle("a scene cannot draw another scene's view"));
        }
        Ok(Frame {
            scene: self.id,
            render: views.iter().map(|view| view.id).collect(),
            tick: if let Tick::At(tick) = tick { Some(tick) } else { None },
            keep_tick: tick == Tick::Keep,
            ..Frame::default()
        })
    }
}
