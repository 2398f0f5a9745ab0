//! Columns and selections.

use multiplane_proto::column::Values;
use multiplane_proto::columns::{Attribute, Element, Layout};
use multiplane_proto::selection::By;
use multiplane_proto::{self as proto, Columns, Error, ErrorCode, SetRows, limits};

use super::Change;
use super::fields::not_finite;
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
    let mut rows = Rows { count, columns: Vec::new() };
    let Some(mut columns) = columns else { return Ok(rows) };
    for attribute in Attribute::ALL {
        if let Some(column) = columns.column_mut(attribute).take() {
            let column =
                decode_column(attribute.layout(), column, count).map_err(|error| error.within("columns"))?;
            rows.columns.push((attribute, column));
        }
    }
    Ok(rows)
}

fn decode_column(layout: Layout, column: proto::Column, count: usize) -> Result<Column, Error> {
    let wrong_length = |rule| Err(Error::new(ErrorCode::WrongLength, layout.name, rule));
    let width = layout.width(&column);
    if !layout.widths.contains(&width) {
        return wrong_length(format!("the width is {width} bytes, and must be one of {:?}", layout.widths));
    }
    let (bytes, values, uniform) = match column.values {
        Some(Values::Each(bytes)) => (bytes, count, false),
        Some(Values::All(bytes)) => (bytes, 1, true),
        None => return Err(Error::new(ErrorCode::Missing, layout.name, "needs either `each` or `all`")),
    };
    let expected = values * width as usize;
    if bytes.len() != expected {
        let what = if uniform { "one value for all rows".to_owned() } else { format!("{count} rows") };
        return wrong_length(format!(
            "has {} bytes, and needs {expected} for {what} of width {width}",
            bytes.len()
        ));
    }
    let column = Column::from_bytes(&bytes, width as usize);
    let fault = match layout.element {
        Element::Float => column.find(values, |bits| !f32::from_bits(bits).is_finite()).map(|(row, bits)| {
            not_finite(layout.name, f32::from_bits(bits).into()).at_row_unless(uniform, row)
        }),
        Element::Integer(most) => column.find(values, |value| value > most).map(|(row, value)| {
            Error::new(ErrorCode::OutOfRange, layout.name, format!("{value} is not between 0 and {most}"))
                .at_row_unless(uniform, row)
        }),
    };
    fault.map_or_else(|| Ok(if uniform { Column::uniform(column.get(0)) } else { column }), Err)
}
