//! Columns whose values differ in length.

use multiplane_proto::columns::ListAttribute;
use multiplane_proto::{self as proto, Error, ErrorCode, limits};

use super::fields::not_finite;
use crate::state::{List, Lists};

pub(super) fn decode(attribute: ListAttribute, given: &proto::Lists, count: usize) -> Result<Lists, Error> {
    let (name, width) = (attribute.name(), attribute.width());
    let wrong_length = |rule| Error::new(ErrorCode::WrongLength, name, rule);
    let items = given.items.len() / width;
    if items * width != given.items.len() {
        return Err(wrong_length(format!(
            "{} bytes is not a whole number of items of {width}",
            given.items.len()
        )));
    }
    let Some(ends) = &given.ends else {
        return check(attribute, &given.items).map(|()| Lists::All(List::new(&given.items)));
    };
    if ends.len() != 4 * count {
        return Err(wrong_length(format!(
            "has {} bytes of ends, and needs {} for {count} rows: its length is {}",
            ends.len(),
            4 * count,
            ends.len() / 4
        )));
    }
    let mut start = 0;
    let list = |(row, &end): (usize, &[u8; 4])| {
        let end = u32::from_le_bytes(end) as usize;
        let bytes = given.items.get(start * width..end * width).ok_or_else(|| {
            wrong_length(format!(
                "its end, {end}, is not between the last row's, {start}, and the {items} items"
            ))
            .at_row(row)
        })?;
        start = end;
        check(attribute, bytes).map(|()| List::new(bytes)).map_err(|error| error.at_row(row))
    };
    let lists = ends.as_chunks().0.iter().enumerate().map(list).collect::<Result<_, _>>()?;
    if start != items {
        return Err(wrong_length(format!("has {items} items, and its rows end at {start}")));
    }
    Ok(Lists::Each(lists))
}

fn check(attribute: ListAttribute, bytes: &[u8]) -> Result<(), Error> {
    let (name, items) = (attribute.name(), (bytes.len() / attribute.width()) as u64);
    match attribute {
        ListAttribute::Text => {
            Error::check_limit(name, "bytes in a text", items, limits::TEXT_BYTES)?;
            let not_text = |error| Error::new(ErrorCode::OutOfRange, name, format!("is not UTF-8: {error}"));
            str::from_utf8(bytes).map(drop).map_err(not_text)
        }
        ListAttribute::Points => {
            Error::check_limit(name, "points in a row", items, limits::ROW_POINTS)?;
            let mut floats = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
            floats
                .find(|value| !value.is_finite())
                .map_or(Ok(()), |value| Err(not_finite(name, value.into())))
        }
        ListAttribute::Values => Error::check_limit(name, "texels in an image", items, limits::SHEET_TEXELS),
    }
}
