//! A scene, and its frames.

use std::sync::Arc;

use multiplane_proto::command::Kind;
use multiplane_proto::{Culling, Frame, FreeScene, Isometric, Listing, ResetWorlds, SetScene};

use crate::connection::{Connection, timeless};
use crate::map_sheets::{MapSheets, release};
use crate::{
    Error, Lens, Map, MapOptions, Parallax, ParallaxOptions, Pending, Rendered, Sheet, Source, Tilemap,
    TilemapOptions, Tiles, View, ViewOptions,
};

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

    /// Makes (x, y) the ground, one unit to a tile that is drawn this large, and z the height.
    pub fn isometric(mut self, tile_width: f64, tile_height: f64) -> Self {
        let isometric = self.0.isometric.get_or_insert_default();
        (isometric.tile_width, isometric.tile_height) = (Some(tile_width), Some(tile_height));
        self
    }

    /// How far one unit of z lifts, in an isometric scene. The default is the tile's height.
    pub fn z_height(mut self, z_height: f64) -> Self {
        self.0.isometric =
            Some(Isometric { z_height: Some(z_height), ..self.0.isometric.unwrap_or_default() });
        self
    }

    /// Ticks to a second, for clips that are timed in milliseconds. The default is 60.
    pub fn tick_rate(mut self, tick_rate: f64) -> Self {
        self.0.tick_rate = Some(tick_rate);
        self
    }

    /// Remembers the previous tick, so that [`Tick::fraction`] can draw between ticks.
    pub fn interpolate(mut self, interpolate: bool) -> Self {
        self.0.interpolate = Some(interpolate);
        self
    }

    /// How it finds the meshes and lamps that are in view. The pictures are the same.
    pub fn culling(mut self, culling: Culling) -> Self {
        self.0.set_culling(culling);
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

impl Tick {
    /// Draws the scene this far, from 0 to 1, along the way from its previous tick to its present one.
    pub fn fraction(self, fraction: f64) -> Moment {
        Moment { tick: self, fraction: Some(fraction) }
    }
}

/// A [`Tick`], and how far into it to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    pub tick: Tick,
    pub fraction: Option<f64>,
}

impl From<Tick> for Moment {
    fn from(tick: Tick) -> Moment {
        Moment { tick, fraction: None }
    }
}

#[derive(Clone)]
pub struct Scene {
    pub(crate) connection: Arc<Connection>,
    pub(crate) id: u32,
    pub(crate) map_sheets: Arc<MapSheets>,
}

impl Scene {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Makes a view, from options or just `(width, height)`.
    pub fn view(&self, options: impl Into<ViewOptions>) -> Pending<View> {
        let view = View { scene: self.clone(), id: self.connection.new_id() };
        self.connection.alone(self.id, [options.into().into_command(view.id)]).map(|_| view)
    }

    /// Makes an empty tilemap.
    pub fn tilemap(&self, sheet: &Sheet, options: TilemapOptions) -> Pending<Tilemap> {
        let tilemap = Tilemap { scene: self.clone(), id: self.connection.new_id() };
        self.make(tilemap.command(options, sheet), None, tilemap)
    }

    /// As [`Scene::tilemap`] and [`Tilemap::set`] in one transaction, so that it is made whole or not at all.
    pub fn filled_tilemap(
        &self,
        sheet: &Sheet,
        options: TilemapOptions,
        at: [i32; 2],
        size: [u32; 2],
        tiles: Tiles,
    ) -> Pending<Tilemap> {
        let tilemap = Tilemap { scene: self.clone(), id: self.connection.new_id() };
        self.make(tilemap.command(options, sheet), tilemap.fill(at, size, tiles, false), tilemap)
    }

    /// Loads a map made with Tiled. If that is rejected, the scene is as it was.
    pub fn load(&self, options: MapOptions) -> Pending<Map> {
        Map::load(self.clone(), options)
    }

    /// Makes a parallax layer of a `&Sheet`, a `&Tilemap`, a `&Sprites` or any other [`Source`].
    pub fn parallax<'a>(&self, source: impl Into<Source<'a>>, options: ParallaxOptions) -> Pending<Parallax> {
        let parallax = Parallax { scene: self.clone(), id: self.connection.new_id() };
        parallax.replace(source, options).map(|()| parallax)
    }

    /// Queues a change of the settings that are given, such as the tick rate.
    pub fn configure(&self, options: SceneOptions) {
        self.queue(self.id, Kind::SetScene(options.0));
    }

    /// Queues any command of the protocol, as it is. The caller must keep its ids apart from those of
    /// handles, which count up from 1.
    pub fn command(&self, command: Kind) {
        self.connection.queue(self.id, |unsent| unsent.push_unmerged(self.id, command));
    }

    /// Queues a new start for some worlds: the next frame leaves their clocks at 0. With `clear`,
    /// their rows are also removed from every batch that is not in all worlds.
    pub fn reset(&self, worlds: &[u32], clear: bool) {
        self.queue(self.id, Kind::ResetWorlds(ResetWorlds { worlds: worlds.to_vec(), clear }));
    }

    /// Sends the queued changes, ends the tick and draws `views`.
    pub fn render(&self, views: &[&View]) -> Pending<Rendered> {
        self.render_at(Tick::Next, views)
    }

    /// As [`Scene::render`], with a say in the tick and the fraction.
    pub fn render_at(&self, moment: impl Into<Moment>, views: &[&View]) -> Pending<Rendered> {
        self.frame(moment.into(), views).map_or_else(Pending::failed, |frame| self.connection.frame(frame))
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

    /// As [`Scene::offer`], with a say in the tick and the fraction.
    pub fn offer_at(&self, moment: impl Into<Moment>, views: &[&View]) -> Pending<()> {
        self.frame(moment.into(), views).map_or_else(Pending::failed, |frame| self.connection.offer(frame))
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
        let frame = Frame { list: true, ..timeless(self.id, Vec::new()) };
        self.connection.frame(frame).map(|rendered| rendered.listing.unwrap_or_default())
    }

    /// Frees the scene, with all that it holds, and those of its maps' sheets that no other scene uses.
    pub fn free(&self) -> Pending<()> {
        self.connection.forget(self.id);
        let freed = self.connection.alone(self.id, [Kind::FreeScene(FreeScene {})]);
        let sheets = self.map_sheets().ok().and_then(|mut sheets| sheets.take());
        let released = release(&sheets.unwrap_or_default());
        Pending::new(async { freed.await.and(released.await) })
    }

    pub(crate) fn queue(&self, object: u32, change: Kind) {
        self.connection.queue(self.id, |unsent| unsent.push(object, change));
    }

    /// Frees or replaces an object at once. Its queued changes are dropped, unless that is rejected.
    pub(crate) fn supersede(&self, object: u32, command: Kind) -> Pending<()> {
        self.connection.supersede(self.id, object..=object, vec![command.into()])
    }

    /// Sends the queued changes, and finds a view's cameras. The listing is empty unless it is asked for.
    pub(crate) fn locate(&self, view: &View, list: bool) -> Pending<(Vec<Lens>, Listing)> {
        if let Err(error) = self.check_same(&view.scene, "the view belongs to another scene") {
            return Pending::failed(error);
        }
        let frame = Frame { list, locate: vec![view.id], ..timeless(self.id, Vec::new()) };
        self.connection.frame(frame).map(|rendered| {
            (rendered.located.iter().flat_map(Lens::all).collect(), rendered.listing.unwrap_or_default())
        })
    }

    pub(crate) fn check_same(&self, other: &Scene, otherwise: &'static str) -> Result<(), Error> {
        let same = self.id == other.id && Arc::ptr_eq(&self.connection, &other.connection);
        if same { Ok(()) } else { Err(Error::WrongHandle(otherwise)) }
    }

    pub(crate) fn make<T: Send + 'static>(
        &self,
        command: Result<Kind, Error>,
        then: Option<Kind>,
        handle: T,
    ) -> Pending<T> {
        command.map_or_else(Pending::failed, |command| {
            self.connection.alone(self.id, [command].into_iter().chain(then)).map(|_| handle)
        })
    }

    fn frame(&self, Moment { tick, fraction }: Moment, views: &[&View]) -> Result<Frame, Error> {
        for view in views {
            self.check_same(&view.scene, "a scene cannot draw another scene's view")?;
        }
        Ok(Frame {
            scene: self.id,
            render: views.iter().map(|view| view.id).collect(),
            tick: if let Tick::At(tick) = tick { Some(tick) } else { None },
            keep_tick: tick == Tick::Keep,
            fraction,
            ..Frame::default()
        })
    }
}
