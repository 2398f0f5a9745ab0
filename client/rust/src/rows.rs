//! The columns of a change to a batch.

use bytemuck::NoUninit;
use bytes::Bytes;
use multiplane_proto::columns::{Attribute, ListAttribute};
use multiplane_proto::selection::By;
use multiplane_proto::{BatchKind, Column, Columns, Selection, SetRows, column};

use crate::Lists;

/// Mirrors a sprite about its pivot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit)]
#[repr(u8)]
pub enum Flip {
    #[default]
    None,
    /// Left and right.
    Horizontal,
    Vertical,
    Both,
}

/// Where a text's lines are in its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit)]
#[repr(u8)]
pub enum Align {
    #[default]
    Left,
    Center,
    Right,
    Justify,
}

/// Which rows of a batch to change.
#[derive(Clone, Copy, Debug)]
pub enum Select<'a> {
    Rows(&'a [u32]),
    /// Values of the `id` column. Each must be on exactly one row.
    Ids(&'a [u32]),
}

impl From<Select<'_>> for Selection {
    fn from(select: Select<'_>) -> Selection {
        let by = match select {
            Select::Rows(rows) => By::Rows(bytes_of(rows)),
            Select::Ids(ids) => By::Ids(bytes_of(ids)),
        };
        Selection { by: Some(by) }
    }
}

/// A column's values. Pass a slice, or a reference to a `Vec` or an array, for one value a row.
/// Pass a single value for all rows.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a, T> {
    All(T),
    Each(&'a [T]),
}

impl<T> Values<'_, T> {
    pub(crate) fn as_slice(&self) -> &[T] {
        match self {
            Values::All(value) => std::slice::from_ref(value),
            Values::Each(values) => values,
        }
    }
}

impl<T> From<T> for Values<'_, T> {
    fn from(value: T) -> Self {
        Values::All(value)
    }
}

impl<'a, T> From<&'a [T]> for Values<'a, T> {
    fn from(values: &'a [T]) -> Self {
        Values::Each(values)
    }
}

impl<'a, T> From<&'a Vec<T>> for Values<'a, T> {
    fn from(values: &'a Vec<T>) -> Self {
        Values::Each(values)
    }
}

impl<'a, T, const N: usize> From<&'a [T; N]> for Values<'a, T> {
    fn from(values: &'a [T; N]) -> Self {
        Values::Each(values)
    }
}

impl<T: NoUninit> From<Values<'_, T>> for Column {
    fn from(values: Values<'_, T>) -> Column {
        let values = match values {
            Values::All(value) => column::Values::All(bytes_of(&[value])),
            Values::Each(values) => column::Values::Each(bytes_of(values)),
        };
        Column { values: Some(values), width: size_of::<T>() as u32 }
    }
}

/// Some columns of a batch. The values are copied as they are added.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Rows {
    pub(crate) count: Option<u32>,
    /// The length of the longest column that has one value a row.
    pub(crate) longest: Option<u32>,
    pub(crate) columns: Box<Columns>,
}

impl Rows {
    pub fn new() -> Rows {
        Rows::default()
    }

    /// The number of rows that a batch of this kind has after [`Batch::set`](crate::Batch::set), unless it
    /// keeps its own.
    pub(crate) fn count_for(&self, kind: BatchKind, is_first: bool) -> Option<u32> {
        let Columns { xy, position, direction, to, id, text, points, values, .. } = &*self.columns;
        let id = id.as_ref().filter(|_| kind == BatchKind::Nodes);
        let direction = direction.as_ref().filter(|_| kind == BatchKind::Suns);
        let lists_rows = [points, values].into_iter().flatten().any(|lists| lists.ends.is_some())
            || id.or(direction).is_some_and(|column| matches!(column.values, Some(column::Values::Each(_))));
        // A colour or a width for all rows is not a row: it may be meant for those that are appended.
        // But a sun needs no place.
        let is_a_row = kind == BatchKind::Suns
            || [xy, position, to].into_iter().any(Option::is_some)
            || id.is_some()
            || [text, points, values].into_iter().any(Option::is_some);
        let counts = lists_rows || is_first && kind != BatchKind::Sprites;
        self.count.or(self.longest.or(is_a_row.then_some(1)).filter(|_| counts))
    }

    /// States the number of rows, which is otherwise the length of `xy` or `position`.
    pub fn count(self, count: u32) -> Self {
        Rows { count: Some(count), ..self }
    }

    /// Any column, in any of the layouts that the protocol allows for it.
    pub fn column<T: NoUninit>(mut self, attribute: Attribute, values: Values<'_, T>) -> Self {
        if let Values::Each(values) = values {
            let length = self.note(values.len());
            self.count =
                self.count.or(length.filter(|_| matches!(attribute, Attribute::Xy | Attribute::Position)));
        }
        *self.columns.column_mut(attribute) = Some(values.into());
        self
    }

    pub(crate) fn lists<T: NoUninit + Send>(mut self, attribute: ListAttribute, lists: Lists<T>) -> Self {
        if let Some(rows) = lists.rows() {
            self.note(rows);
        }
        *self.columns.lists_mut(attribute) = Some(lists.into());
        self
    }

    fn note(&mut self, length: usize) -> Option<u32> {
        let length = Some(u32::try_from(length).unwrap_or(u32::MAX));
        self.longest = self.longest.max(length);
        length
    }
}

/// For batch 0.
impl From<Rows> for SetRows {
    fn from(rows: Rows) -> SetRows {
        SetRows { batch: 0, count: rows.count, columns: Some(rows.columns) }
    }
}

pub(crate) fn bytes_of<T: NoUninit>(values: &[T]) -> Bytes {
    Bytes::copy_from_slice(bytemuck::cast_slice(values))
}
