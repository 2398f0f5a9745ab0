//! Checks that all that a scene names exists, which preparing relies on. They come last in a
//! transaction, so that one frame can change a sheet and its users in either order.

use std::sync::Arc;

use multiplane_proto::columns::Attribute;
use multiplane_proto::{BatchKind, Error, ErrorCode, limits};

use super::scene::Sheets;
use super::sheet::past_the_last;
use super::{Batch, Chunk, Column, LIST, Named, Scene, Sheet, Stage, check_frame};

impl Stage {
    /// `id` is the transaction's scene, and `freed` says that it is going.
    pub(super) fn check_references(&self, id: u32, freed: bool) -> Result<(), Error> {
        let sheets = &self.sheets;
        if sheets.changes().next().is_some() {
            let texels = sheets.iter().map(|(_, sheet)| sheet.texels()).sum();
            Error::check_limit("commands", "texels in a session", texels, limits::SESSION_TEXELS)?;
        }
        let any_replaced = sheets.changes().any(|(_, before, _)| before.is_some());
        let shrunk = |(_, before, after): (_, Option<&Arc<Sheet>>, Option<&Arc<Sheet>>)| {
            before.is_some_and(|was| {
                after.is_none_or(|is| is.frames.len() < was.frames.len() || is.clips.len() < was.clips.len())
            })
        };
        let any_shrunk = sheets.changes().any(shrunk);
        if self.fonts.changes().next().is_some() {
            let bytes = self.fonts.iter().map(|(_, font)| font.bytes()).sum();
            Error::check_limit("commands", "bytes of fonts in a session", bytes, limits::SESSION_FONT_BYTES)?;
        }
        let font_freed = self.fonts.changes().any(|(.., after)| after.is_none());
        let mesh_replaced = self.check_mesh_bytes()?;
        let scenes = if any_replaced || font_freed || mesh_replaced {
            self.scenes.range(..)
        } else {
            self.scenes.range(id..=id)
        };
        for (&number, scene) in scenes.filter(|&(&other, _)| !(freed && other == id)) {
            let checked = scene
                .check_references(sheets, any_replaced, any_shrunk)
                .map_err(|(what, id, error)| (format!("{what} {id}"), error));
            checked
                .and_then(|()| scene.check_batches(self, font_freed, mesh_replaced))
                .and_then(|()| scene.check_masks(sheets, any_shrunk))
                .map_err(|(what, error)| Error {
                    field: "commands".into(),
                    rule: format!("in {what} of scene {number}, {}", error.rule),
                    ..error
                })?;
        }
        Ok(())
    }
}

/// An error, and what it is in.
type Fault = (String, Error);

pub(super) fn in_use(what: &str) -> Error {
    Error::new(ErrorCode::Conflict, "", format!("{what} is in use, and cannot be freed"))
}

impl Scene {
    /// An error comes with the kind and the id of what it is in.
    fn check_references(
        &self,
        sheets: &Sheets,
        any_replaced: bool,
        any_shrunk: bool,
    ) -> Result<(), (&'static str, u32, Error)> {
        let sheet = |id: u32| sheets.get(id).ok_or_else(|| in_use(&format!("sheet {id}")));

        let changed = self.batches.changes().filter_map(|(id, _, batch)| Some((id, batch?)));
        for (id, batch) in changed.chain(self.batches.iter().take_while(|_| any_shrunk)) {
            batch
                .place
                .sheet
                .map_or(Ok(()), |id| check_batch(sheet(id)?, batch))
                .map_err(|error| ("batch", id, error))?;
        }

        let check_chunk = |id: u32, chunk: Option<&Arc<Chunk>>| {
            let Some(own) = self.tilemaps.get(id).and_then(|tilemap| tilemap.place.sheet) else {
                return Ok(());
            };
            let frames = sheet(own).map_err(|error| ("tilemap", id, error))?.frames.len();
            match chunk.map_or(-1, |chunk| chunk.last_tile()) {
                last if last < frames as i32 => Ok(()),
                last => Err(("tilemap", id, past_the_last("", "frame", last as u32, frames))),
            }
        };
        self.chunks.changes().try_for_each(|(key, _, chunk)| check_chunk(key.tilemap, chunk))?;
        let resheeted = self.tilemaps.changes().filter(|(_, before, after)| {
            before.map(|map| map.place.sheet) != after.map(|map| map.place.sheet)
        });
        for id in resheeted
            .map(|(id, ..)| id)
            .chain(self.tilemaps.iter().map(|(id, _)| id).take_while(|_| any_shrunk))
        {
            check_chunk(id, None)?;
            self.chunks_of(id, None).try_for_each(|(_, chunk)| check_chunk(id, Some(chunk)))?;
        }

        let any_freed = self.batches.changes().any(|(.., after)| after.is_none())
            || self.tilemaps.changes().any(|(.., after)| after.is_none())
            || sheets.changes().any(|(.., after)| after.is_none());
        for (id, parallax) in self.parallaxes.iter().take_while(|_| any_replaced || any_freed) {
            let freed = |error: Error| {
                if error.code() == ErrorCode::UnknownId { in_use("its source") } else { error }
            };
            self.check_source(&parallax.set, sheets).map_err(|error| ("parallax layer", id, freed(error)))?;
        }
        Ok(())
    }

    /// All of them are checked if a font has been freed, or a mesh or a material freed or replaced.
    fn check_batches(&self, stage: &Stage, font_freed: bool, mesh_replaced: bool) -> Result<(), Fault> {
        let all = font_freed || mesh_replaced || self.groups.changes().any(|(.., after)| after.is_none());
        let changed = self.batches.changes().filter_map(|(id, _, batch)| Some((id, batch?)));
        for (id, batch) in changed.chain(self.batches.iter().take_while(|_| all)) {
            let mut own_fonts = batch.style.iter().flat_map(|style| style.fonts());
            let checked = match (
                own_fonts.find(|&&font| font_freed && stage.fonts.get(font).is_none()),
                batch.place.named,
            ) {
                (Some(font), _) => Err(in_use(&format!("font {font}"))),
                (None, Named::Group(group)) => self.layer_of_group("", group).map(drop),
                _ => Ok(()),
            };
            checked
                .and_then(|()| check_grids(batch))
                .and_then(|()| stage.check_meshes(batch))
                .map_err(|error| (format!("batch {id}"), error))?;
        }
        Ok(())
    }

    fn check_masks(&self, sheets: &Sheets, any_shrunk: bool) -> Result<(), Fault> {
        let changed = self.effects.changes().filter_map(|(owner, _, effect)| Some((owner, effect?)));
        for (owner, effect) in changed.chain(self.effects.iter().take_while(|_| any_shrunk)) {
            let Some((id, frame)) = effect.mask.as_ref().and_then(|mask| Some((mask.sheet?, mask.frame)))
            else {
                continue;
            };
            let was_there = sheets.changes().any(|(sheet, before, _)| sheet == id && before.is_some());
            let absent =
                || if was_there { in_use(&format!("sheet {id}")) } else { Error::unknown("", "sheet", id) };
            let checked = sheets
                .get(id)
                .ok_or_else(absent)
                .and_then(|sheet| check_frame("", frame, sheet.frames.len()));
            checked.map_err(|error| (format!("the mask of {owner}"), error))?;
        }
        Ok(())
    }
}

/// Fails if a heat map has more or fewer values than cells.
fn check_grids(batch: &Batch) -> Result<(), Error> {
    (0..batch.rows()).take_while(|_| batch.kind == BatchKind::Heatmaps).try_for_each(|row| {
        let [columns, rows] = batch.column(Attribute::Cells).get(row).map(u64::from);
        let values = batch.lists[batch.columns[LIST].get(row)[0] as usize].values().len();
        if columns * rows != values as u64 {
            let rule = format!("a grid of {columns}x{rows} cells has {values} values");
            return Err(Error::new(ErrorCode::WrongLength, "", rule).at_row(row));
        }
        Error::check_limit("", "cells along a grid's side", columns.max(rows), limits::SHEET_SIDE)
            .map_err(|error| error.at_row(row))
    })
}

fn check_batch(sheet: &Sheet, batch: &Batch) -> Result<(), Error> {
    [Attribute::Frame, Attribute::Clip]
        .into_iter()
        .try_for_each(|attribute| check_column(sheet, attribute, batch.column(attribute), batch.rows()))
}

/// Fails if one of `rows` rows names a frame or a clip that the sheet lacks.
pub(super) fn check_column(
    sheet: &Sheet,
    attribute: Attribute,
    column: &Column,
    rows: usize,
) -> Result<(), Error> {
    // Adding one makes a clip of -1, which is none, the least.
    let (count, lift) = match attribute {
        Attribute::Frame => (sheet.frames.len(), 0),
        Attribute::Clip => (sheet.clips.len(), 1),
        _ => return Ok(()),
    };
    let name = attribute.layout().name;
    column.find(rows, |number| number.wrapping_add(lift) >= count as u32 + lift).map_or(
        Ok(()),
        |(row, number)| {
            Err(past_the_last(name, name, number, count).at_row_unless(column.only_value().is_some(), row))
        },
    )
}
