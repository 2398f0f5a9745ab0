//! The columns of a sprite batch as a table, so that code can loop over them, and the other packed
//! layouts of the protocol.

use bytemuck::{Pod, Zeroable};

use crate::{Column, Columns};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Xy,
    Frame,
    Rotation,
    Scale,
    Flip,
    Tint,
    Visible,
    Id,
    Key,
    World,
}

/// What the values of a column are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// Finite f32s.
    Float,
    /// One unsigned integer, at most this.
    Integer(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub name: &'static str,
    pub element: Element,
    /// The widths that a value may have, in bytes. The first is the default.
    pub widths: &'static [u32],
    /// The bits of each element of a value that was never set.
    pub default: u32,
}

impl Layout {
    /// The width that a column states, or else the default.
    pub fn width(&self, column: &Column) -> u32 {
        if column.width == 0 { self.widths[0] } else { column.width }
    }
}

impl Attribute {
    pub const ALL: [Attribute; 10] = {
        use Attribute::*;
        [Xy, Frame, Rotation, Scale, Flip, Tint, Visible, Id, Key, World]
    };

    pub const fn layout(self) -> Layout {
        use Element::{Float, Integer};
        let (name, element, widths, default): (_, _, &[u32], _) = match self {
            Attribute::Xy => ("xy", Float, &[8], 0),
            Attribute::Frame => ("frame", Integer(u32::MAX), &[4, 2, 1], 0),
            Attribute::Rotation => ("rotation", Float, &[4], 0),
            Attribute::Scale => ("scale", Float, &[4, 8], 1f32.to_bits()),
            Attribute::Flip => ("flip", Integer(3), &[1], 0),
            Attribute::Tint => ("tint", Integer(u32::MAX), &[4], u32::MAX),
            Attribute::Visible => ("visible", Integer(1), &[1], 1),
            Attribute::Id => ("id", Integer(u32::MAX), &[4], 0),
            Attribute::Key => ("key", Float, &[4], 0),
            Attribute::World => ("world", Integer(u32::MAX), &[4, 2, 1], 0),
        };
        Layout { name, element, widths, default }
    }
}

impl Columns {
    pub fn column_mut(&mut self, attribute: Attribute) -> &mut Option<Column> {
        match attribute {
            Attribute::Xy => &mut self.xy,
            Attribute::Frame => &mut self.frame,
            Attribute::Rotation => &mut self.rotation,
            Attribute::Scale => &mut self.scale,
            Attribute::Flip => &mut self.flip,
            Attribute::Tint => &mut self.tint,
            Attribute::Visible => &mut self.visible,
            Attribute::Id => &mut self.id,
            Attribute::Key => &mut self.key,
            Attribute::World => &mut self.world,
        }
    }
}

/// One camera in `Image.cameras`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawnCamera {
    pub center: [f64; 2],
    pub zoom: f64,
    pub rotation: f64,
    /// The clock of the world that it looks at.
    pub tick: u64,
}
