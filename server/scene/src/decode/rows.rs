//! Columns and selections.

use multiplane_proto::column::Values;
use multiplane_proto::columns::{Attribute, ListAttribute};
use multiplane_proto::selection::By;
use multiplane_proto::{self as proto, Columns, Error, ErrorCode, SetRows, limits};

use super::{Change, Packed, lists};
use crate::state::{Column, Edit, Rows, Selection};

pub(super) fn set(SetRows { batch, count, mut columns }: SetRows) -> Result<Change, Error> {
    if let Some(count) = count {
        return counted(batch, Edit::Set, count, columns);
    }
    let first_length = Attribute::ALL.into_iter().find_map(|attribute| {
        let (layout, column) = (attribute.layout(), columns.as_mut()?.column_mut(attribute).as_ref()?);
        let Some(Values::Each(bytes)) = &column.values else { return None };
        Some((layout.name, bytes.len() as u32 / layout.width(column)))
    });
    let first_length = first_length.or_else(|| {
        let ends = |attribute: ListAttribute| {
            Some((
                attribute.name(),
                columns.as_mut()?.lists_mut(attribute).as_ref()?.ends.as_ref()?.len() as u32 / 4,
            ))
        };
        ListAttribute::ALL.into_iter().find_map(ends)
    });
    counted(
        batch,
        Edit::Overwrite(first_length.map(|(name, _)| name)),
        first_length.map_or(1, |(_, count)| count),
        columns,
    )
}

/// A command that states its row count.
pub(super) fn counted(
    batch: u32,
    edit: Edit,
    count: u32,
    columns: Option<Box<Columns>>,
) -> Result<Change, Error> {
    Error::check_limit("count", "rows in a scene", count.into(), limits::SCENE_ROWS)?;
    Ok(Change::Rows(batch, edit, decode_rows(count as usize, columns)?))
}

/// A command that selects its rows.
pub(super) fn selected(
    batch: u32,
    edit: fn(Selection) -> Edit,
    select: Option<proto::Selection>,
    columns: Option<Box<Columns>>,
) -> Result<Change, Error> {
    let (field, bytes, selection): (_, _, fn(_) -> _) = match select.and_then(|select| select.by) {
        Some(By::Rows(bytes)) => ("select.rows", bytes, Selection::Rows),
        Some(By::Ids(bytes)) => ("select.ids", bytes, Selection::Ids),
        None => return Err(Error::missing("select")),
    };
    let (words, []) = bytes.as_chunks() else {
        let rule = format!("{} bytes is not a whole number of u32s", bytes.len());
        return Err(Error::new(ErrorCode::WrongLength, field, rule));
    };
    Error::check_limit(field, "rows in a scene", words.len() as u64, limits::SCENE_ROWS)?;
    let selection = selection(words.iter().map(|&word| u32::from_le_bytes(word)).collect());
    Ok(Change::Rows(batch, edit(selection), decode_rows(words.len(), columns)?))
}

fn decode_rows(count: usize, columns: Option<Box<Columns>>) -> Result<Rows, Error> {
    let mut rows = Rows { count, columns: Vec::new(), rests: Vec::new(), scale_width: 0, lists: Vec::new() };
    let Some(mut columns) = columns else { return Ok(rows) };
    for attribute in Attribute::ALL {
        if let Some(column) = columns.column_mut(attribute).take() {
            let packed =
                Packed::new(attribute.layout(), column, count).map_err(|error| error.within("columns"))?;
            let (column, rest) = Column::unpack(&packed);
            rows.columns.push((attribute, column));
            rows.rests.extend(rest.map(|rest| (attribute, rest)));
            if attribute == Attribute::Scale {
                rows.scale_width = packed.width;
            }
        }
    }
    for attribute in ListAttribute::ALL {
        if let Some(given) = columns.lists_mut(attribute) {
            rows.lists.push((
                attribute,
                lists::decode(attribute, given, count).map_err(|error| error.within("columns"))?,
            ));
        }
    }
    Ok(rows)
}
