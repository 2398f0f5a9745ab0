//! Batches of sprites.

use multiplane_proto::command::Kind;
use multiplane_proto::{AppendRows, Blend, FreeBatch, PatchRows, RemoveRows, SetBatch, SetRows, Sort};

use crate::{Error, Pending, Rows, Scene, Select, Sheet};

/// What is not set stays as it is. A new batch is on layer 0, with the normal blend.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct BatchOptions(SetBatch);

impl BatchOptions {
    pub fn new() -> BatchOptions {
        BatchOptions::default()
    }

    /// From -512 to 511. Higher layers are on top.
    pub fn layer(mut self, layer: i32) -> Self {
        self.0.layer = Some(layer);
        self
    }

    /// Sets the order of the batch's whole layer. Two batches of a layer may not disagree.
    pub fn sort(mut self, sort: Sort) -> Self {
        self.0.set_sort(sort);
        self
    }

    pub fn blend(mut self, blend: Blend) -> Self {
        self.0.set_blend(blend);
        self
    }

    /// Added to every row's position. Keep it near the sprites when they are far from (0, 0).
    pub fn origin(mut self, x: f64, y: f64) -> Self {
        self.0.origin = Some([x, y].into());
        self
    }

    pub fn visible(mut self, visible: bool) -> Self {
        self.0.visible = Some(visible);
        self
    }

    /// Puts its origin and positions on the scene's plane, whatever the scene's axes. z lifts by one unit.
    pub fn plane(mut self, plane: bool) -> Self {
        self.0.plane = Some(plane);
        self
    }

    /// Moves its picture on the plane, and not its place in the order.
    pub fn shift(mut self, x: f64, y: f64) -> Self {
        self.0.shift = Some([x, y].into());
        self
    }

    /// Puts its rows in every world, whatever their `world`. [`Scene::reset`] does not remove them.
    pub fn all_worlds(mut self, all_worlds: bool) -> Self {
        self.0.all_worlds = Some(all_worlds);
        self
    }
}

/// A table with a row for each sprite. Changes to it are queued for the scene's next frame.
#[derive(Clone)]
pub struct Sprites {
    pub(crate) scene: Scene,
    pub(crate) id: u32,
}

impl Sprites {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Replaces the columns given. The length of `xy`, or else [`Rows::count`], is the new number
    /// of rows. With neither, the batch keeps its rows.
    pub fn set(&self, rows: Rows) {
        self.queue(Kind::SetRows(SetRows { batch: self.id, ..rows.into() }));
    }

    /// Adds rows at the end: as many as the columns have, or one if they are all single values.
    pub fn append(&self, rows: Rows) {
        let count = rows.count.or(rows.longest).unwrap_or(1);
        self.queue(Kind::AppendRows(AppendRows { batch: self.id, count, columns: Some(rows.columns) }));
    }

    /// Changes the columns given, in the rows selected.
    pub fn patch(&self, select: Select, rows: Rows) {
        self.queue(Kind::PatchRows(PatchRows {
            batch: self.id,
            select: Some(select.into()),
            columns: Some(rows.columns),
        }));
    }

    /// The other rows keep their order, and close up.
    pub fn remove(&self, select: Select) {
        self.queue(Kind::RemoveRows(RemoveRows { batch: self.id, select: Some(select.into()) }));
    }

    pub fn configure(&self, options: BatchOptions) {
        self.queue(Kind::SetBatch(SetBatch { id: self.id, ..options.0 }));
    }

    /// Draws the rows from another sheet.
    pub fn set_sheet(&self, sheet: &Sheet) -> Result<(), Error> {
        self.command(BatchOptions::new(), sheet).map(|command| self.queue(command))
    }

    /// Fails while it is the source of a parallax layer.
    pub fn free(&self) -> Pending<()> {
        self.scene.supersede(self.id, Kind::FreeBatch(FreeBatch { id: self.id }))
    }

    pub(crate) fn command(&self, options: BatchOptions, sheet: &Sheet) -> Result<Kind, Error> {
        Ok(Kind::SetBatch(SetBatch { id: self.id, sheet: Some(sheet.use_in(&self.scene)?), ..options.0 }))
    }

    fn queue(&self, change: Kind) {
        self.scene.queue(self.id, change);
    }
}
