//! Batches of sprites, nodes, shapes and all other rows.

use std::sync::{Arc, Mutex, PoisonError};

use multiplane_proto::command::Kind;
use multiplane_proto::{AppendRows, BatchKind, FreeBatch, PatchRows, RemoveRows, SetBatch, SetRows};

use crate::tentative::{Fate, Tentative};
use crate::{BatchOptions, Error, Material, Mesh, Pending, Rows, Scene, Select, Sheet, Style};

/// A table with a row for each thing of one kind. Changes to it are queued for the scene's next frame.
#[derive(Clone)]
pub struct Batch {
    pub(crate) scene: Scene,
    pub(crate) id: u32,
    kind: BatchKind,
    /// Whether it has ever been given a number of rows.
    counted: Arc<Mutex<Tentative<bool>>>,
}

/// A batch of sprites.
pub type Sprites = Batch;

impl Batch {
    pub(crate) fn new(scene: Scene, id: u32, kind: BatchKind, counted: bool) -> Batch {
        let mut known = Tentative::default();
        known.set(counted, &Fate::default());
        Batch { scene, id, kind, counted: Arc::new(Mutex::new(known)) }
    }

    pub fn kind(&self) -> BatchKind {
        self.kind
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// Replaces the columns given. [`Rows::count`] is the new number of rows, or else the length of `xy`,
    /// `position`, a slice of `points` or `values`, nodes' `id` or suns' `direction`. With none of these the batch
    /// keeps its rows, but one that is not of sprites and has never been given any gets as many as the columns have.
    pub fn set(&self, rows: Rows) {
        self.edit(|counted| {
            let count = rows.count_for(self.kind, !counted);
            (Kind::SetRows(SetRows { batch: self.id, count, columns: Some(rows.columns) }), count.is_some())
        });
    }

    /// Adds rows at the end: as many as the columns have, or one if they are all single values.
    pub fn append(&self, rows: Rows) {
        let count = rows.count.or(rows.longest).unwrap_or(1);
        let append = AppendRows { batch: self.id, count, columns: Some(rows.columns) };
        self.edit(|_| (Kind::AppendRows(append), true));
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

    /// Fails at once only if a font belongs to another session.
    pub fn style(&self, style: Style) -> Result<(), Error> {
        style.into_command(self).map(|command| command.into_iter().for_each(|command| self.queue(command)))
    }

    /// Draws the rows from another sheet.
    pub fn set_sheet(&self, sheet: &Sheet) -> Result<(), Error> {
        self.command(BatchOptions::new(), Some(sheet)).map(|command| self.queue(command))
    }

    /// Shows another mesh in each row.
    pub fn set_mesh(&self, mesh: &Mesh) -> Result<(), Error> {
        self.configure(BatchOptions::new().mesh(mesh, &self.scene)?);
        Ok(())
    }

    /// Puts a material in place of all of the mesh's own, or with `None` goes back to those.
    pub fn set_material(&self, material: Option<&Material>) -> Result<(), Error> {
        self.configure(BatchOptions::new().material(material, &self.scene)?);
        Ok(())
    }

    /// Fails while it is the source of a parallax layer. Nodes take along all that hangs from them, so the
    /// scene's queued changes are sent ahead of that.
    pub fn free(&self) -> Pending<()> {
        let free = Kind::FreeBatch(FreeBatch { id: self.id });
        match self.kind {
            BatchKind::Nodes => self.scene.connection.after_unsent(self.scene.id, free).map(drop),
            _ => self.scene.supersede(self.id, free),
        }
    }

    pub(crate) fn command(&self, options: BatchOptions, sheet: Option<&Sheet>) -> Result<Kind, Error> {
        let sheet = sheet.map(|sheet| sheet.use_in(&self.scene)).transpose()?;
        Ok(Kind::SetBatch(SetBatch { id: self.id, sheet, ..options.0 }))
    }

    fn queue(&self, change: Kind) {
        self.edit(|_| (change, false));
    }

    /// `change` is told whether the batch has been given a number of rows, and says whether it gives one.
    fn edit(&self, change: impl FnOnce(bool) -> (Kind, bool)) {
        self.scene.connection.queue(self.scene.id, |unsent| {
            let mut counted = self.counted.lock().unwrap_or_else(PoisonError::into_inner);
            let (change, counts) = change(counted.get());
            if counts {
                counted.set(true, &unsent.fate);
            }
            match (self.kind, &change) {
                // It removes rows of any batch, at once. Nodes that go in other ways do so as the frame ends.
                (BatchKind::Nodes, Kind::RemoveRows(_)) => unsent.push_unmerged(self.id, change),
                _ => unsent.push(self.id, change),
            }
        });
    }
}
