//! Everything that one session holds, and the transaction on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use multiplane_proto::columns::Attribute;
use multiplane_proto::{Error, ErrorCode, SetBatch, limits};

use super::scene::{Scene, Sheets};
use super::{Batch, Sheet};
use crate::decode::{Change, Transaction};

/// A session's sheets and scenes.
pub struct Stage {
    pub(crate) sheets: Sheets,
    pub(crate) scenes: BTreeMap<u32, Scene>,
    /// Rows and cameras in all scenes, as of the last transaction.
    size: u64,
}

/// What a transaction did to the existence of its scene.
#[derive(Default)]
struct Life {
    made: bool,
    freed: bool,
}

impl Default for Stage {
    fn default() -> Stage {
        Stage { sheets: Sheets::default(), scenes: BTreeMap::from([(0, Scene::default())]), size: 0 }
    }
}

impl Stage {
    /// Applies a transaction and then calls `then`, which may look at the result. If either fails,
    /// the stage is as it was.
    pub fn apply<T>(
        &mut self,
        transaction: Transaction,
        then: impl FnOnce(&Stage) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let id = transaction.scene;
        let mut life = Life::default();
        let size_of = |stage: &Stage| stage.scenes.get(&id).map_or(0, |scene| scene.settings.size());
        let elsewhere = self.size - size_of(self);
        let result = self.run(transaction, &mut life).and_then(|()| {
            Error::check_limit(
                "commands",
                "rows and cameras in a session",
                elsewhere + size_of(self),
                limits::SESSION_ROWS,
            )?;
            then(self)
        });
        let keep = result.is_ok();
        self.sheets.finish(keep);
        let gone = if keep { life.freed } else { life.made };
        if gone {
            self.scenes.remove(&id);
        } else if let Some(scene) = self.scenes.get_mut(&id) {
            scene.finish(keep);
        }
        self.size = elsewhere + size_of(self);
        result
    }

    /// A scene's tick: 0 until a frame has ended one.
    pub fn tick(&self, scene: u32) -> u64 {
        self.scenes.get(&scene).and_then(|scene| scene.settings.tick).unwrap_or(0)
    }

    pub fn has_view(&self, scene: u32, view: u32) -> bool {
        self.scenes.get(&scene).is_some_and(|scene| scene.views.get(view).is_some())
    }

    pub(crate) fn scene(&self, id: u32) -> Result<&Scene, Error> {
        self.scenes.get(&id).ok_or_else(|| Error::unknown("scene", "scene", id))
    }

    fn run(&mut self, transaction: Transaction, life: &mut Life) -> Result<(), Error> {
        let Transaction { scene: id, changes, render, tick, .. } = transaction;
        let makes_it = changes.iter().any(|(_, change)| matches!(change, Change::SetScene(_)));
        if makes_it && !self.scenes.contains_key(&id) {
            Error::check_limit("scene", "scenes", self.scenes.len() as u64 + 1, limits::OBJECTS)?;
            self.scenes.insert(id, Scene::default());
            life.made = true;
        }
        let scene = self.scenes.get_mut(&id).ok_or_else(|| Error::unknown("scene", "scene", id))?;
        let changes_sheets = |change: &Change| {
            matches!(change, Change::SetSheet(..) | Change::SetBatch(SetBatch { sheet: Some(_), .. }))
        };
        let last_of_sheets = changes.iter().rposition(|(_, change)| changes_sheets(change));
        for (at, (name, change)) in changes.into_iter().enumerate() {
            change_one(scene, &mut self.sheets, change, Some(at) > last_of_sheets, life)
                .and_then(|()| {
                    Error::check_limit(
                        "",
                        "rows touched by one frame's commands",
                        scene.work as u64,
                        limits::FRAME_ROWS,
                    )
                })
                .map_err(|error| error.within(format_args!("commands[{at}].{name}")))?;
        }
        if life.freed && (id == 0 || !render.is_empty()) {
            let rule = if id == 0 {
                "scene 0 cannot be freed"
            } else {
                "a frame cannot draw the scene that it frees"
            };
            return Err(Error::new(ErrorCode::Conflict, "scene", rule));
        }
        scene.end_frame(tick);

        if let Some(at) = render.iter().position(|&view| scene.views.get(view).is_none()) {
            return Err(Error::unknown("render", "view", render[at]).at_row(at));
        }
        self.check_sheets(id, life.freed)
    }

    /// Checks that every row names a frame that exists, which preparing relies on. This comes last,
    /// so that one frame can change a sheet and its users in either order.
    fn check_sheets(&self, id: u32, freed: bool) -> Result<(), Error> {
        if self.sheets.changes().next().is_some() {
            let texels = self.sheets.iter().map(|(_, sheet)| sheet.texels()).sum();
            Error::check_limit("commands", "texels in a session", texels, limits::SESSION_TEXELS)?;
        }
        let frames = |sheet: Option<&Arc<Sheet>>| sheet.map_or(0, |sheet| sheet.frames.len());
        let shrunk = |(_, before, after)| frames(after) < frames(before) || after.is_none();
        let any_shrunk = self.sheets.changes().any(shrunk);
        let check = |scene: u32, batch_id: u32, batch: &Batch| {
            let checked = match self.sheets.get(batch.sheet) {
                Some(sheet) => sheet.check_frames("commands", batch.column(Attribute::Frame), batch.rows()),
                None => Err(Error::new(
                    ErrorCode::Conflict,
                    "commands",
                    format!("sheet {} is in use, and cannot be freed", batch.sheet),
                )),
            };
            checked.map_err(|error| Error {
                rule: format!("in batch {batch_id} of scene {scene}, {}", error.rule),
                ..error
            })
        };
        if any_shrunk {
            for (&scene_id, scene) in self.scenes.iter().filter(|&(&other, _)| !(freed && other == id)) {
                scene.batches.iter().try_for_each(|(batch_id, batch)| check(scene_id, batch_id, batch))?;
            }
        }
        let mut changed = self.scene(id)?.batches.changes().filter(|_| !freed);
        changed.try_for_each(|(batch_id, _, batch)| batch.map_or(Ok(()), |batch| check(id, batch_id, batch)))
    }
}

/// `sheets_final` says that no later command changes which frames a batch has.
fn change_one(
    scene: &mut Scene,
    sheets: &mut Sheets,
    change: Change,
    sheets_final: bool,
    life: &mut Life,
) -> Result<(), Error> {
    match change {
        _ if life.freed => {
            return Err(Error::new(ErrorCode::Conflict, "", "no command may follow `free_scene`"));
        }
        Change::SetScene(set) => scene.set(set)?,
        Change::ResetWorlds(reset) => scene.reset_worlds(reset)?,
        Change::FreeScene => life.freed = true,
        Change::SetSheet(id, sheet) => sheets.insert(id, sheet, "sheets")?,
        Change::FreeSheet(id) if sheets.remove(id) => {}
        Change::FreeSheet(id) => return Err(Error::unknown("id", "sheet", id)),
        Change::SetView(set) => scene.set_view(set)?,
        Change::FreeView(id) => scene.free_view(id)?,
        Change::SetCamera(set) => scene.set_camera(set)?,
        Change::SetCameras(view, columns) => scene.set_cameras(view, &columns)?,
        Change::SetLayer(set) => scene.set_layer(set)?,
        Change::SetBatch(set) => scene.set_batch(set, sheets)?,
        Change::FreeBatch(id) => scene.free_batch(id)?,
        Change::Rows(id, edit, rows) => scene.edit_rows(id, edit, rows, sheets_final.then_some(sheets))?,
    }
    Ok(())
}
