//! The columns of batches and tilemaps as tables, so that code can loop over them, and the other packed
//! layouts of the protocol.

use bytemuck::{Pod, Zeroable};

use crate::{Column, Columns, TileColumns};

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
    Z,
    Clip,
    Start,
    Teleport,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileAttribute {
    Tile,
    Flip,
    Z,
    Tint,
}

/// What the values of a column are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// Finite f32s.
    Float,
    /// One unsigned integer, at most this.
    Integer(u32),
    /// One signed integer: a place in a list, or -1 for none.
    Index,
    /// One i64.
    Tick,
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
    pub const ALL: [Attribute; 14] = {
        use Attribute::*;
        [Xy, Frame, Rotation, Scale, Flip, Tint, Visible, Id, Key, World, Z, Clip, Start, Teleport]
    };

    pub const fn layout(self) -> Layout {
        use Element::{Float, Index, Integer, Tick};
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
            Attribute::Z => ("z", Float, &[4], 0),
            Attribute::Clip => ("clip", Index, &[4], u32::MAX),
            Attribute::Start => ("start", Tick, &[8], 0),
            Attribute::Teleport => ("teleport", Integer(1), &[1], 0),
        };
        Layout { name, element, widths, default }
    }
}

impl TileAttribute {
    pub const ALL: [TileAttribute; 4] =
        [TileAttribute::Tile, TileAttribute::Flip, TileAttribute::Z, TileAttribute::Tint];

    pub const fn layout(self) -> Layout {
        match self {
            TileAttribute::Tile => Layout { name: "tile", widths: &[4, 2], ..Attribute::Clip.layout() },
            TileAttribute::Flip => Layout { element: Element::Integer(15), ..Attribute::Flip.layout() },
            TileAttribute::Z => Attribute::Z.layout(),
            TileAttribute::Tint => Attribute::Tint.layout(),
        }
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
            Attribute::Z => &mut self.z,
            Attribute::Clip => &mut self.clip,
            Attribute::Start => &mut self.start,
            Attribute::Teleport => &mut self.teleport,
        }
    }
}

impl TileColumns {
    pub fn column_mut(&mut self, attribute: TileAttribute) -> &mut Option<Column> {
        match attribute {
            TileAttribute::Tile => &mut self.tile,
            TileAttribute::Flip => &mut self.flip,
            TileAttribute::Z => &mut self.z,
            TileAttribute::Tint => &mut self.tint,
        }
    }
}

/// One camera in `Image.cameras`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawnCamera {
    pub center: [f64; 2],
    /// Across and down.
    pub zoom: [f64; 2],
    pub rotation: f64,
    /// The clock of the world that it looks at.
    pub tick: u64,
}
