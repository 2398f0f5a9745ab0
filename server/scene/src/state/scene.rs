//! A scene, and the commands on its settings and views.

use std::sync::{Arc, Mutex};

use glam::DVec2;
use multiplane_proto::{
    Culling, Error, ErrorCode, ResetWorlds, SetCamera, SetEffect, SetLayerCamera, SetLighting, SetScene,
    SetView, limits,
};

use super::settled::Orders;
use super::stage::new_version;
use super::table::Table;
use super::{
    Batch, Chunks, Clock, Ground, Layer, Links, Moment, Name, Owner, Parallax, Past, Sheet, Tilemap,
    Transforms, Tree, View,
};
use crate::decode::{CameraColumns, Tick, known, positive, world_number};
use crate::space::{Index, Places};

pub(crate) type Sheets = Table<u32, Arc<Sheet>>;

#[derive(Default)]
pub(crate) struct Scene {
    pub settings: Settings,
    /// The settings when the transaction began.
    before: Settings,
    pub views: Table<u32, View>,
    pub layers: Table<i32, Layer>,
    pub batches: Table<u32, Batch>,
    pub tilemaps: Table<u32, Tilemap>,
    pub chunks: Chunks,
    pub parallaxes: Table<u32, Parallax>,
    pub groups: Table<u32, i32>,
    pub effects: Table<Owner, Arc<SetEffect>>,
    pub layer_cameras: Table<i32, Arc<SetLayerCamera>>,
    pub(super) lighting: Table<(), Arc<SetLighting>>,
    pub tree: Arc<Tree>,
    /// The tree when the transaction began, if it has changed.
    pub(super) tree_before: Option<Arc<Tree>>,
    /// Of the batches that need them.
    pub links: Table<u32, Arc<Links>>,
    /// Nodes that have gone, and may still have something hanging from them.
    pub(super) doomed: Vec<Name>,
    /// What drawing has worked out, and keeps for the next frame.
    pub(super) transforms: Mutex<Transforms>,
    pub(super) orders: Mutex<Orders>,
    pub places: Mutex<Places>,
    pub index: Mutex<Index>,
    /// The tick at which each world that has been reset was last.
    pub(super) starts: Table<u32, u64>,
    /// When this transaction's changes happen.
    pub now: Moment,
    /// The rows, cells, cameras and batches that this transaction's commands have looked at.
    pub work: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub clock: Clock,
    pub ground: Ground,
    pub worlds: u32,
    /// Never unspecified.
    pub culling: Culling,
    /// Batches that are 3D or pinned.
    pub spatial: usize,
    /// Whether anything may be waiting for the next tick to start.
    pub(super) waiting: bool,
    /// Batches, tilemaps and parallax layers, ever.
    made: u64,
    pub(super) rows: usize,
    cameras: usize,
    pub(super) list_bytes: u64,
    /// It changes with all that can change a picture, but for cameras and time. No two scenes share one, except 0.
    pub version: u64,
    /// It changes when a layer is fixed to the screen or let go.
    pub(super) screens: u64,
}

impl Settings {
    /// What the scene counts for against its session's limit.
    pub fn size(&self) -> u64 {
        (self.rows + self.cameras) as u64
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            clock: Clock::START,
            ground: Ground::FLAT,
            worlds: 1,
            culling: Culling::Auto,
            spatial: 0,
            waiting: false,
            made: 0,
            rows: 0,
            cameras: 0,
            list_bytes: 0,
            version: 0,
            screens: 0,
        }
    }
}

impl Scene {
    pub fn set(&mut self, set: SetScene) -> Result<(), Error> {
        let Settings { clock, ground, culling, .. } = &mut self.settings;
        *culling = known("culling", set.culling)?.unwrap_or(*culling);
        clock.rate = positive("tick_rate", set.tick_rate.unwrap_or(clock.rate))?;
        clock.interpolate = set.interpolate.unwrap_or(clock.interpolate);
        self.now.interpolate = clock.interpolate;
        let y_up = set.y_up.unwrap_or(ground.is_y_up());
        let isometric = set.isometric.or(ground.message());
        let wanted = match isometric {
            Some(_) if y_up => {
                return Err(Error::new(ErrorCode::Conflict, "y_up", "an isometric scene cannot have y up"));
            }
            Some(isometric) => Ground::new(isometric).map_err(|error| error.within("isometric"))?,
            None if y_up => Ground::Y_UP,
            None => Ground::FLAT,
        };
        let holds_any = self.views.len()
            + self.batches.len()
            + self.tilemaps.len()
            + self.parallaxes.len()
            + self.effects.len()
            + self.layer_cameras.len()
            + self.lighting.len()
            > 0;
        let too_late = |field| {
            Err(Error::new(ErrorCode::Conflict, field, "cannot change once the scene holds anything"))
        };
        if holds_any && wanted.isometric && wanted != *ground {
            return too_late("isometric");
        }
        *ground = wanted;
        let Some(worlds) = set.worlds.filter(|&worlds| worlds != self.settings.worlds) else { return Ok(()) };
        if worlds == 0 {
            return Err(Error::new(ErrorCode::OutOfRange, "worlds", "a scene needs at least one world"));
        }
        if holds_any {
            return too_late("worlds");
        }
        self.settings.worlds = worlds;
        Error::check_limit("worlds", "worlds", worlds.into(), limits::OBJECTS)
    }

    pub fn reset_worlds(&mut self, ResetWorlds { mut worlds, clear }: ResetWorlds) -> Result<(), Error> {
        for (at, &world) in worlds.iter().enumerate() {
            world_number("worlds", world, self.settings.worlds).map_err(|error| error.at_row(at))?;
            self.starts.insert(world, self.now.tick, "worlds")?;
        }
        worlds.sort_unstable();
        worlds.dedup();
        let batches: Vec<u32> = self
            .batches
            .iter()
            .take_while(|_| clear)
            .filter(|(_, batch)| !batch.all_worlds)
            .map(|(id, _)| id)
            .collect();
        for id in batches {
            let batch = self.batch_mut("worlds", id)?;
            let before = batch.rows();
            batch.clear_worlds(&worlds);
            let (after, work) = (batch.rows(), std::mem::take(&mut batch.work));
            self.settings.rows -= before - after;
            self.work += work + 1;
        }
        Ok(())
    }

    /// The last step of a transaction's changes.
    pub fn end_frame(&mut self, tick: Tick, fraction: f64) -> Result<(), Error> {
        self.remove_doomed().map_err(|error| error.within("commands"))?;
        self.settle_batches();
        self.link()?;
        self.check_nesting()?;
        for (_, before, after) in self.batches.changes() {
            let bytes = |batch: Option<&Batch>| batch.map_or(0, |batch| batch.list_bytes);
            self.settings.list_bytes = self.settings.list_bytes + bytes(after) - bytes(before);
            let spatial = |batch: Option<&Batch>| usize::from(batch.is_some_and(Batch::is_spatial));
            self.settings.spatial = self.settings.spatial + spatial(after) - spatial(before);
            if before.zip(after).is_none_or(|(before, after)| !before.has_the_rows_of(after)) {
                self.settings.version = new_version();
            }
        }
        self.tidy_chunks();
        let ticks = self.settings.clock.end_frame(tick, fraction)?;
        self.follow(ticks)
    }

    /// The tick at which a world was last reset, or 0.
    pub fn world_start(&self, world: u32) -> u64 {
        self.starts.get(world).copied().unwrap_or(0)
    }

    pub fn was_reset(&self, world: u32) -> bool {
        self.starts.get(world).is_some()
    }

    /// What something in a world was at the previous tick, and the slot of that, if it is drawn on its way
    /// from there.
    pub fn gliding_from<'a, T>(&self, past: &'a Past<T>, world: u32) -> Option<(&'a T, usize)> {
        let just_reset = || self.starts.get(world).is_some_and(|&start| start >= self.settings.clock.tick());
        past.gliding_from(&self.settings.clock).filter(|_| !just_reset())
    }

    /// Where a point that has been moved to `is` is drawn.
    pub fn glided(&self, past: &Past<DVec2>, is: DVec2, world: u32) -> DVec2 {
        self.gliding_from(past, world).map_or(is, |(&was, _)| was + (is - was) * self.settings.clock.fraction)
    }

    pub fn world_tick(&self, world: u32) -> u64 {
        self.settings.clock.tick().saturating_sub(self.world_start(world))
    }

    /// Counts work against the transaction's limit.
    pub fn charge(&mut self, work: usize) -> Result<(), Error> {
        self.work += work;
        Error::check_limit("", "rows touched by one frame's commands", self.work as u64, limits::FRAME_ROWS)
    }

    pub fn next_serial(&mut self) -> u64 {
        self.settings.made += 1;
        self.settings.made
    }

    pub fn set_view(&mut self, set: SetView) -> Result<(), Error> {
        let (before, worlds) = (self.views.get(set.id).map(|view| view.cameras.len()), self.settings.worlds);
        if before.is_none() {
            self.views.insert(set.id, View::new(&set, worlds, self.now)?, "views")?;
        }
        let view = self.all_cameras("id", set.id)?;
        view.set(set, worlds)?;
        let after = view.cameras.len();
        self.settings.cameras = self.settings.cameras - before.unwrap_or(0) + after;
        Error::check_limit("cameras", "cameras in a scene", self.settings.cameras as u64, limits::SCENE_ROWS)
    }

    pub fn free_view(&mut self, id: u32) -> Result<(), Error> {
        self.settings.cameras -= self.view_mut("id", id)?.cameras.len();
        self.views.remove(id);
        Ok(())
    }

    pub fn set_cameras(&mut self, view: u32, columns: &CameraColumns) -> Result<(), Error> {
        self.all_cameras("view", view)?.set_cameras(columns)
    }

    pub fn set_camera(&mut self, set: SetCamera) -> Result<(), Error> {
        let camera = set.camera.ok_or(Error::missing("camera"))?;
        self.all_cameras("view", set.view)?.set_camera(camera).map_err(|error| error.within("camera"))
    }

    /// Ends the transaction, keeping its changes or taking them back.
    pub fn finish(&mut self, keep: bool) {
        self.settings = if keep { self.settings } else { self.before };
        (self.before, self.work) = (self.settings, 0);
        self.tidy_orders();
        self.views.finish(keep);
        self.layers.finish(keep);
        self.batches.finish(keep);
        self.tilemaps.finish(keep);
        self.chunks.finish(keep);
        self.parallaxes.finish(keep);
        self.starts.finish(keep);
        self.groups.finish(keep);
        self.effects.finish(keep);
        self.layer_cameras.finish(keep);
        self.lighting.finish(keep);
        self.links.finish(keep);
        if self.settings.spatial == 0 {
            self.index = Mutex::default();
        }
        self.doomed.clear();
        if let Some(before) = self.tree_before.take().filter(|_| !keep) {
            self.tree = before;
        }
    }

    pub(super) fn view_mut(&mut self, field: &str, id: u32) -> Result<&mut View, Error> {
        let view = self.views.get_mut(id).ok_or_else(|| Error::unknown(field, "view", id))?;
        view.was.keep(self.now, || Arc::clone(&view.cameras));
        view.eyes_were.keep(self.now, || Arc::clone(&view.eyes));
        Ok(view)
    }

    /// As `view_mut`, for a command that visits every camera.
    pub(super) fn all_cameras(&mut self, field: &str, id: u32) -> Result<&mut View, Error> {
        self.work += self.views.get(id).map_or(0, |view| view.cameras.len());
        self.view_mut(field, id)
    }
}
