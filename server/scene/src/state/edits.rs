//! The commands on a scene's batches.

use multiplane_proto::columns::Attribute;
use multiplane_proto::{BatchKind, Error, ErrorCode, SetBatch, Sort, limits};

use super::meshes::{Materials, Meshes};
use super::references::check_column;
use super::scene::Sheets;
use super::style::foreign;
use super::{Batch, Column, Edit, Rows, Scene};
use crate::decode::{between, known, world_number};

impl Scene {
    pub fn set_batch(
        &mut self,
        set: SetBatch,
        sheets: &Sheets,
        meshes: &Meshes,
        materials: &Materials,
    ) -> Result<(), Error> {
        let old = self.batch_mut("id", set.id).ok().map(|batch| (batch.place, batch.kind));
        let given = known("kind", set.kind)?;
        let kind = old.map(|(_, kind)| kind).or(given).unwrap_or(BatchKind::Sprites);
        if given.is_some_and(|given| given != kind) {
            return Err(Error::new(
                ErrorCode::Conflict,
                "kind",
                format!("the batch is of {}, and that cannot change", kind.name()),
            ));
        }
        let place = self.place(old.map(|(place, _)| place), &set, sheets)?;
        match (kind, place.sheet) {
            (BatchKind::Sprites, None) => return Err(Error::missing("sheet")),
            (BatchKind::Sprites | BatchKind::Emitters, _) | (_, None) => {}
            _ => return Err(foreign("sheet", kind)),
        }
        if old.is_none() {
            self.batches.insert(set.id, Batch::new(kind, place, self.now.tick), "batches")?;
        }
        let batch = self.batch_mut("id", set.id)?;
        let asked = if set.group == Some(0) { Sort::Unspecified } else { batch.sort };
        (batch.place, batch.sort) = (place, known("sort", set.sort)?.unwrap_or(asked));
        batch.all_worlds = set.all_worlds.unwrap_or(batch.all_worlds);
        batch.dress(&set, meshes, materials)?;
        match batch.sort {
            Sort::Unspecified => Ok(()),
            sort => self.ask_for_order(place.layer, sort, set.sort != 0),
        }
    }

    pub(super) fn settle_batches(&mut self) {
        self.batches.for_each_changed(|_, batch| {
            batch.settle();
            batch.work = 0;
        });
    }

    pub fn free_batch(&mut self, id: u32) -> Result<(), Error> {
        self.settings.rows -= self.batch_mut("id", id)?.rows();
        self.batches.remove(id);
        Ok(())
    }

    /// With `sheets`, frames and clips are checked now, so that an error can name the command's own row.
    pub fn edit_rows(
        &mut self,
        id: u32,
        edit: Edit,
        mut rows: Rows,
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
        check_kind(batch.kind, &rows).map_err(|error| error.within("columns"))?;
        fill_in_scale(batch.kind, &mut rows);
        batch.pinned |=
            rows.has(Attribute::Position) && !batch.kind.is_3d() && batch.kind != BatchKind::Nodes;
        if let Some(sheet) = sheets.and_then(|sheets| sheets.of(&batch.place)) {
            for (attribute, column) in &rows.columns {
                check_column(sheet, *attribute, column, rows.count)
                    .map_err(|error| error.within("columns"))?;
            }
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
        let mut removed = Vec::new();
        match edit {
            Edit::Set => batch.set(rows),
            Edit::Overwrite(Some(column)) if rows.count != before => {
                let rule = format!("has {} rows, and the batch has {before}", rows.count);
                return Err(Error::new(ErrorCode::WrongLength, column, rule).within("columns"));
            }
            Edit::Overwrite(_) => batch.set(Rows { count: before, ..rows }),
            Edit::Append => batch.append(rows),
            Edit::Patch(select) => batch.patch(select, rows)?,
            Edit::Remove(select) => removed = batch.select(select)?,
        }
        self.doom(id, &removed);
        let batch = self.batch_mut("batch", id)?;
        if !removed.is_empty() {
            batch.forget(&removed);
        }
        let after = batch.rows();
        self.work += std::mem::take(&mut batch.work);
        self.settings.rows = self.settings.rows - before + after;
        Error::check_limit("count", "rows in a scene", self.settings.rows as u64, limits::SCENE_ROWS)
    }

    pub(super) fn batch_mut(&mut self, field: &str, id: u32) -> Result<&mut Batch, Error> {
        let batch = self.batches.get_mut(id).ok_or_else(|| Error::unknown(field, "batch", id))?;
        batch.touch(self.now);
        Ok(batch)
    }
}

/// Gives a scale with fewer than three elements its third, for the kinds that have one.
fn fill_in_scale(kind: BatchKind, rows: &mut Rows) {
    let scale = rows.get(Attribute::Scale).filter(|_| matches!(kind, BatchKind::Meshes | BatchKind::Nodes));
    let rest = match rows.scale_width {
        4 => scale.cloned(),
        8 => scale.map(|_| Column::uniform([1f32.to_bits(); 2])),
        _ => None,
    };
    rows.rests.extend(rest.map(|rest| (Attribute::Scale, rest)));
}

/// Fails if a command gives what a kind of batch cannot have.
fn check_kind(kind: BatchKind, rows: &Rows) -> Result<(), Error> {
    if let Some((attribute, _)) =
        rows.columns.iter().find(|(given, _)| kind.attributes().all(|own| own != *given))
    {
        return Err(foreign(attribute.layout().name, kind));
    } else if let Some((attribute, _)) = rows.lists.iter().find(|(given, _)| kind.list() != Some(*given)) {
        return Err(foreign(attribute.name(), kind));
    }
    let wrong_scale = match kind {
        BatchKind::Meshes => (rows.scale_width == 8).then_some("three"),
        BatchKind::Nodes => None,
        _ => (rows.scale_width == 12).then_some("two"),
    };
    if let Some(count) = wrong_scale {
        let rule =
            format!("the scale of {} is one f32 or {count}, not {} bytes", kind.name(), rows.scale_width);
        return Err(Error::new(ErrorCode::WrongLength, "scale", rule));
    }
    if let Some(column) = rows.get(Attribute::Intensity).filter(|_| kind == BatchKind::Lights)
        && let Some((row, bits)) = column.find(rows.count.max(1), |bits| f32::from_bits(bits) > 16.0)
    {
        between("intensity", f32::from_bits(bits).into(), 0.0, 16.0)
            .map_err(|error| error.at_row_unless(column.only_value().is_some(), row))?;
    }
    let Some(sizes) = rows.get(Attribute::Size).filter(|_| kind == BatchKind::Texts) else { return Ok(()) };
    sizes.find(rows.count.max(1), |bits| f32::from_bits(bits) > limits::TEXT_SIZE as f32).map_or(
        Ok(()),
        |(row, bits)| {
            Error::check_limit(
                "size",
                "units in a text's size",
                f32::from_bits(bits).ceil() as u64,
                limits::TEXT_SIZE,
            )
            .map_err(|error| error.at_row_unless(sizes.only_value().is_some(), row))
        },
    )
}
