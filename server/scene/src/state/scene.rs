//! A scene's views, layers and batches, and the commands on them.

use std::sync::Arc;

use multiplane_proto::columns::Attribute;
use multiplane_proto::{
    Error, ErrorCode, ResetWorlds, SetBatch, SetCamera, SetLayer, SetScene, SetView, Sort, limits,
};

use super::table::Table;
use super::{Batch, Edit, Rows, Sheet, View};
use crate::decode::{CameraColumns, Tick, known, layer_number, point, world_number};

pub(crate) type Sheets = Table<u32, Arc<Sheet>>;

#[derive(Default)]
pub(crate) struct Scene {
    pub settings: Settings,
    /// The settings when the transaction began.
    before: Settings,
    pub views: Table<u32, View>,
    pub layers: Table<i32, Sort>,
    pub batches: Table<u32, Batch>,
    /// The tick at which each world that has been reset was last. It is `None` until that frame ends.
    starts: Table<u32, Option<u64>>,
    /// The rows, cameras and batches that this transaction's commands have looked at.
    pub work: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// `None` until a frame has ended a tick.
    pub tick: Option<u64>,
    pub y_up: bool,
    pub worlds: u32,
    batches_made: u64,
    rows: usize,
    cameras: usize,
}

impl Settings {
    /// What the scene counts for against its session's limit.
    pub fn size(&self) -> u64 {
        (self.rows + self.cameras) as u64
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { tick: None, y_up: false, worlds: 1, batches_made: 0, rows: 0, cameras: 0 }
    }
}

impl Scene {
    pub fn set(&mut self, set: SetScene) -> Result<(), Error> {
        self.settings.y_up = set.y_up.unwrap_or(self.settings.y_up);
        let Some(worlds) = set.worlds.filter(|&worlds| worlds != self.settings.worlds) else { return Ok(()) };
        if worlds == 0 {
            return Err(Error::new(ErrorCode::OutOfRange, "worlds", "a scene needs at least one world"));
        }
        if self.views.len() + self.batches.len() > 0 {
            return Err(Error::new(
                ErrorCode::Conflict,
                "worlds",
                "cannot change once the scene has views or batches",
            ));
        }
        self.settings.worlds = worlds;
        Error::check_limit("worlds", "worlds", worlds.into(), limits::OBJECTS)
    }

    pub fn reset_worlds(&mut self, ResetWorlds { mut worlds, clear }: ResetWorlds) -> Result<(), Error> {
        for (at, &world) in worlds.iter().enumerate() {
            world_number("worlds", world, self.settings.worlds).map_err(|error| error.at_row(at))?;
            self.starts.insert(world, None, "worlds")?;
        }
        worlds.sort_unstable();
        worlds.dedup();
        let batches: Vec<u32> = self.batches.iter().map(|(id, _)| id).take_while(|_| clear).collect();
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
    pub fn end_frame(&mut self, tick: Tick) {
        self.batches.for_each_changed(|batch| {
            batch.settle();
            batch.work = 0;
        });
        self.settings.tick = match tick {
            Tick::Keep => self.settings.tick,
            Tick::At(tick) => Some(tick),
            Tick::Next => Some(self.settings.tick.map_or(0, |tick| tick.wrapping_add(1))),
        };
        // A frame that keeps the tick must not use up a reset world's tick 0.
        let first = self.settings.tick.map(|now| now.saturating_add(matches!(tick, Tick::Keep).into()));
        self.starts.for_each_changed(|start| *start = first);
    }

    pub fn world_tick(&self, world: u32) -> u64 {
        self.settings.tick.unwrap_or(0).saturating_sub(self.starts.get(world).copied().flatten().unwrap_or(0))
    }

    pub fn set_view(&mut self, set: SetView) -> Result<(), Error> {
        let (before, worlds) = (self.views.get(set.id).map(|view| view.cameras.len()), self.settings.worlds);
        if before.is_none() {
            self.views.insert(set.id, View::new(&set, worlds)?, "views")?;
        }
        let view = self.view_mut("id", set.id)?;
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
        self.view_mut("view", view)?.set_cameras(columns)
    }

    pub fn set_camera(&mut self, set: SetCamera) -> Result<(), Error> {
        let camera = set.camera.ok_or(Error::missing("camera"))?;
        self.view_mut("view", set.view)?.set_camera(camera).map_err(|error| error.within("camera"))
    }

    /// This overrides what the layer's batches asked for.
    pub fn set_layer(&mut self, set: SetLayer) -> Result<(), Error> {
        let layer = layer_number("layer", set.layer)?;
        let Some(sort) = known("sort", set.sort)? else { return Ok(()) };
        for id in self.dissenters(layer, sort) {
            self.batch_mut("layer", id)?.sort = Sort::Unspecified;
        }
        self.layers.insert(layer, sort, "layers")
    }

    pub fn set_batch(&mut self, set: SetBatch, sheets: &Sheets) -> Result<(), Error> {
        if let Some(sheet) = set.sheet.filter(|&sheet| sheets.get(sheet).is_none()) {
            return Err(Error::unknown("sheet", "sheet", sheet));
        }
        if self.batches.get(set.id).is_none() {
            self.settings.batches_made += 1;
            let batch = Batch::new(self.settings.batches_made, set.sheet.ok_or(Error::missing("sheet"))?);
            self.batches.insert(set.id, batch, "batches")?;
        }
        let batch = self.batch_mut("id", set.id)?;
        batch.sheet = set.sheet.unwrap_or(batch.sheet);
        batch.layer = layer_number("layer", set.layer.unwrap_or(batch.layer))?;
        batch.sort = known("sort", set.sort)?.unwrap_or(batch.sort);
        batch.blend = known("blend", set.blend)?.unwrap_or(batch.blend);
        batch.origin = set.origin.map_or(Ok(batch.origin), |origin| point("origin", origin))?;
        batch.visible = set.visible.unwrap_or(batch.visible);

        let (layer, sort) = (batch.layer, batch.sort);
        if sort == Sort::Unspecified {
            return Ok(());
        }
        // A batch that only moves brings its order along, but may not overturn one that was set.
        if set.sort == 0 && self.layers.get(layer).is_some_and(|&order| order != sort) {
            let (theirs, ours) = (self.sort(layer).as_str_name(), sort.as_str_name());
            let rule = format!(
                "layer {layer} is ordered by {theirs}, and this batch asked for {ours}: give `sort` too"
            );
            return Err(Error::new(ErrorCode::Conflict, "layer", rule));
        }
        if let Some(other) = self.dissenters(layer, sort).first() {
            let (theirs, ours) = (self.sort(layer).as_str_name(), sort.as_str_name());
            let rule =
                format!("batch {other} orders layer {layer} by {theirs}, so this one cannot ask for {ours}");
            return Err(Error::new(ErrorCode::Conflict, "sort", rule));
        }
        self.layers.insert(layer, sort, "layers")
    }

    pub fn free_batch(&mut self, id: u32) -> Result<(), Error> {
        self.settings.rows -= self.batch_mut("id", id)?.rows();
        self.batches.remove(id);
        Ok(())
    }

    /// With `sheets`, frames are checked now, so that an error can name the command's own row.
    pub fn edit_rows(
        &mut self,
        id: u32,
        edit: Edit,
        rows: Rows,
        sheets: Option<&Sheets>,
    ) -> Result<(), Error> {
        let worlds = self.settings.worlds;
        // A value for all rows is checked even if there are none, since later rows inherit it.
        if let Some(column) = rows.get(Attribute::World)
            && let Some((row, world)) = column.find(rows.count.max(1), |world| world >= worlds)
        {
            let all = column.only_value().is_some();
            world_number("columns.world", world, worlds).map_err(|error| error.at_row_unless(all, row))?;
        }
        let batch = self.batch_mut("batch", id)?;
        if let (Some(frames), Some(sheet)) =
            (rows.get(Attribute::Frame), sheets.and_then(|sheets| sheets.get(batch.sheet)))
        {
            sheet.check_frames("columns.frame", frames, rows.count)?;
        }
        let before = batch.rows();
        let adds_rows = matches!(edit, Edit::Append) && rows.count > 0
            || matches!(edit, Edit::Set) && rows.count > before;
        if adds_rows
            && worlds > 1
            && rows.get(Attribute::World).is_none()
            && batch.column(Attribute::World).only_value().is_none()
        {
            let rule = "must be given for new rows, since the batch's rows have worlds of their own";
            return Err(Error::new(ErrorCode::Missing, "columns.world", rule));
        }
        match edit {
            Edit::Set => batch.set(rows),
            Edit::Overwrite(Some(column)) if rows.count != before => {
                let rule = format!("has {} rows, and the batch has {before}", rows.count);
                return Err(Error::new(ErrorCode::WrongLength, column, rule).within("columns"));
            }
            Edit::Overwrite(_) => batch.set(Rows { count: before, ..rows }),
            Edit::Append => batch.append(&rows),
            Edit::Patch(select) => batch.patch(select, &rows)?,
            Edit::Remove(select) => batch.remove(select)?,
        }
        let after = batch.rows();
        self.work += std::mem::take(&mut batch.work);
        self.settings.rows = self.settings.rows - before + after;
        Error::check_limit("count", "rows in a scene", self.settings.rows as u64, limits::SCENE_ROWS)
    }

    pub fn sort(&self, layer: i32) -> Sort {
        self.layers.get(layer).copied().unwrap_or(Sort::None)
    }

    /// Ends the transaction, keeping its changes or taking them back.
    pub fn finish(&mut self, keep: bool) {
        self.settings = if keep { self.settings } else { self.before };
        (self.before, self.work) = (self.settings, 0);
        self.views.finish(keep);
        self.layers.finish(keep);
        self.batches.finish(keep);
        self.starts.finish(keep);
    }

    /// The batches of a layer that asked for an order other than `sort`.
    fn dissenters(&mut self, layer: i32, sort: Sort) -> Vec<u32> {
        if self.sort(layer) == sort {
            return Vec::new();
        }
        self.work += self.batches.len();
        let dissents =
            |batch: &Batch| batch.layer == layer && ![Sort::Unspecified, sort].contains(&batch.sort);
        self.batches.iter().filter(|(_, batch)| dissents(batch)).map(|(id, _)| id).collect()
    }

    fn view_mut(&mut self, field: &str, id: u32) -> Result<&mut View, Error> {
        let view = self.views.get_mut(id).ok_or_else(|| Error::unknown(field, "view", id))?;
        self.work += view.cameras.len();
        Ok(view)
    }

    fn batch_mut(&mut self, field: &str, id: u32) -> Result<&mut Batch, Error> {
        self.batches.get_mut(id).ok_or_else(|| Error::unknown(field, "batch", id))
    }
}
