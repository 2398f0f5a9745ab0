//! Columns of sprite attributes.

use bytemuck::NoUninit;
use bytes::Bytes;
use multiplane_proto::columns::Attribute;
use multiplane_proto::selection::By;
use multiplane_proto::{Column, Columns, Selection, SetRows, column};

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

    /// States the number of rows, which is otherwise the length of `xy`.
    pub fn count(self, count: u32) -> Self {
        Rows { count: Some(count), ..self }
    }

    /// The position of the pivot.
    pub fn xy<'a>(self, xy: impl Into<Values<'a, [f32; 2]>>) -> Self {
        self.column(Attribute::Xy, xy.into())
    }

    /// A frame of the batch's sheet.
    pub fn frame<'a>(self, frame: impl Into<Values<'a, u32>>) -> Self {
        self.column(Attribute::Frame, frame.into())
    }

    /// Radians, clockwise.
    pub fn rotation<'a>(self, radians: impl Into<Values<'a, f32>>) -> Self {
        self.column(Attribute::Rotation, radians.into())
    }

    pub fn scale<'a>(self, scale: impl Into<Values<'a, f32>>) -> Self {
        self.column(Attribute::Scale, scale.into())
    }

    /// A scale for each axis.
    pub fn scale_xy<'a>(self, scale: impl Into<Values<'a, [f32; 2]>>) -> Self {
        self.column(Attribute::Scale, scale.into())
    }

    pub fn flip<'a>(self, flip: impl Into<Values<'a, Flip>>) -> Self {
        self.column(Attribute::Flip, flip.into())
    }

    /// Straight-alpha RGBA, which multiplies the texels.
    pub fn tint<'a>(self, rgba: impl Into<Values<'a, [u8; 4]>>) -> Self {
        self.column(Attribute::Tint, rgba.into())
    }

    pub fn visible<'a>(self, visible: impl Into<Values<'a, bool>>) -> Self {
        self.column(Attribute::Visible, visible.into())
    }

    /// The caller's own name for the row.
    pub fn id<'a>(self, id: impl Into<Values<'a, u32>>) -> Self {
        self.column(Attribute::Id, id.into())
    }

    /// The order in a layer sorted by key. A larger key is on top.
    pub fn key<'a>(self, key: impl Into<Values<'a, f32>>) -> Self {
        self.column(Attribute::Key, key.into())
    }

    /// The world that the row is in.
    pub fn world<'a>(self, world: impl Into<Values<'a, u32>>) -> Self {
        self.column(Attribute::World, world.into())
    }

    /// The height above the ground, which lifts the sprite.
    pub fn z<'a>(self, z: impl Into<Values<'a, f32>>) -> Self {
        self.column(Attribute::Z, z.into())
    }

    /// A clip of the sheet to play in place of the frame, or -1 for none. A row whose clip changes starts
    /// it at this tick, unless [`Rows::start`] is given too.
    pub fn clip<'a>(self, clip: impl Into<Values<'a, i32>>) -> Self {
        self.column(Attribute::Clip, clip.into())
    }

    /// The scene's tick at which the clip began.
    pub fn start<'a>(self, tick: impl Into<Values<'a, i64>>) -> Self {
        self.column(Attribute::Start, tick.into())
    }

    /// Makes the row, and any camera that follows it, jump to its place in this one tick.
    pub fn teleport<'a>(self, teleport: impl Into<Values<'a, bool>>) -> Self {
        self.column(Attribute::Teleport, teleport.into())
    }

    /// Any column, in any of the layouts that the protocol allows for it.
    pub fn column<T: NoUninit>(mut self, attribute: Attribute, values: Values<'_, T>) -> Self {
        if let Values::Each(values) = values {
            let length = Some(u32::try_from(values.len()).unwrap_or(u32::MAX));
            self.longest = self.longest.max(length);
            self.count = self.count.or(length.filter(|_| attribute == Attribute::Xy));
        }
        *self.columns.column_mut(attribute) = Some(values.into());
        self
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
