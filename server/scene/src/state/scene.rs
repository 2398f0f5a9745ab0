//! A scene's views, layers and batches, and the commands on them.

use std::sync::Arc;

use multiplane_proto::columns::Attribute;
use multiplane_proto::{Error, ErrorCode, SetBatch, SetCamera, SetLayer, SetView, Sort, limits};

use super::table::Table;
use super::{Batch, Edit, Rows, Sheet, View};
use crate::decode::{known, layer_number, point};

pub(crate) type Sheets = Table<u32, Arc<Sheet>>;

#[derive(Default)]
pub(crate) struct Scene {
    pub settings: Settings,
    /// The settings when the transaction began.
    before: Settings,
    pub views: Table<u32, View>,
    pub layers: Table<i32, Sort>,
    pub batches: Table<u32, Batch>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    /// `None` until a frame has ended a tick.
    pub tick: Option<u64>,
    pub y_up: bool,
    batches_made: u64,
    rows: usize,
}

impl Scene {
    pub fn set_view(&mut self, set: SetView) -> Result<(), Error> {
        if self.views.get(set.id).is_none() {
            self.views.insert(set.id, View::new(&set)?, "views")?;
        }
        self.view_mut("id", set.id)?.set(set)
    }

    pub fn free_view(&mut self, id: u32) -> Result<(), Error> {
        if self.views.remove(id) { Ok(()) } else { Err(Error::unknown("id", "view", id)) }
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

    pub fn edit_rows(&mut self, id: u32, edit: Edit, rows: Rows, sheets: &Sheets) -> Result<(), Error> {
        let batch = self.batch_mut("batch", id)?;
        if let (Some(frames), Some(sheet)) = (rows.get(Attribute::Frame), sheets.get(batch.sheet)) {
            sheet.check_frames("columns.frame", frames, rows.count)?;
        }
        let before = batch.rows();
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
        self.settings.rows = self.settings.rows - before + after;
        Error::check_limit("count", "rows in a scene", self.settings.rows as u64, limits::SCENE_ROWS)
    }

    pub fn sort(&self, layer: i32) -> Sort {
        self.layers.get(layer).copied().unwrap_or(Sort::None)
    }

    /// Ends the transaction, keeping its changes or taking them back.
    pub fn finish(&mut self, keep: bool) {
        self.settings = if keep { self.settings } else { self.before };
        self.before = self.settings;
        self.views.finish(keep);
        self.layers.finish(keep);
        self.batches.finish(keep);
    }

    /// The batches of a layer that asked for an order other than `sort`.
    fn dissenters(&self, layer: i32, sort: Sort) -> Vec<u32> {
        if self.sort(layer) == sort {
            return Vec::new();
        }
        let dissents =
            |batch: &Batch| batch.layer == layer && ![Sort::Unspecified, sort].contains(&batch.sort);
        self.batches.iter().filter(|(_, batch)| dissents(batch)).map(|(id, _)| id).collect()
    }

    fn view_mut(&mut self, field: &str, id: u32) -> Result<&mut View, Error> {
        self.views.get_mut(id).ok_or_else(|| Error::unknown(field, "view", id))
    }

    fn batch_mut(&mut self, field: &str, id: u32) -> Result<&mut Batch, Error> {
        self.batches.get_mut(id).ok_or_else(|| Error::unknown(field, "batch", id))
    }
}
