//! The columns of batches and tilemaps as tables, so that code can loop over them, and the other packed
//! layouts of the protocol.

use bytemuck::{Pod, Zeroable};

use crate::{BatchKind, Column, Columns, Lists, TileColumns};

/// Declares [`Attribute`], and ties each to its layout and its field of [`Columns`].
macro_rules! attributes {
    ($($variant:ident $field:ident: $element:expr, $widths:expr, $default:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Attribute {
            $($variant),*
        }

        impl Attribute {
            pub const ALL: [Attribute; [$(Attribute::$variant),*].len()] = [$(Attribute::$variant),*];

            pub const fn layout(self) -> Layout {
                use Element::*;
                match self {
                    $(Attribute::$variant => {
                        Layout { name: stringify!($field), element: $element, widths: &$widths, default: $default }
                    })*
                }
            }
        }

        impl Columns {
            pub fn column_mut(&mut self, attribute: Attribute) -> &mut Option<Column> {
                match attribute {
                    $(Attribute::$variant => &mut self.$field),*
                }
            }
        }
    };
}

/// In the `layer` column.
pub const NO_LAYER: i32 = i16::MIN as i32;
const ANY: Element = Element::Integer(u32::MAX);
const LENGTH: Element = Element::Between(0.0, f32::MAX);
const ONE: u32 = 1f32.to_bits();
const BLACK: u32 = u32::from_le_bytes([0, 0, 0, 255]);

attributes! {
    Xy xy: Float, [8], 0;
    Frame frame: ANY, [4, 2, 1], 0;
    Rotation rotation: Float, [4], 0;
    Scale scale: Float, [4, 8, 12], ONE;
    Flip flip: Integer(3), [1], 0;
    Tint tint: ANY, [4], u32::MAX;
    Visible visible: Integer(1), [1], 1;
    Id id: ANY, [4], 0;
    Key key: Float, [4], 0;
    World world: ANY, [4, 2, 1], 0;
    Z z: Float, [4], 0;
    Clip clip: Index, [4], u32::MAX;
    Start start: Tick, [8], 0;
    Teleport teleport: Integer(1), [1], 0;
    Parent parent: ANY, [4], 0;
    Layer layer: Layer, [4, 2], NO_LAYER as u32;
    Group group: ANY, [4], 0;
    Opacity opacity: Between(0.0, 1.0), [4], ONE;
    Effect effect: ANY, [4], 0;
    Crop crop: Float, [8], (-1f32).to_bits();
    CropAt crop_at: Float, [8], 0;
    Size size: LENGTH, [4, 8], ONE;
    Anchor anchor: Float, [8], 0.5f32.to_bits();
    Radius radius: LENGTH, [4], 0;
    Fill fill: ANY, [4], u32::MAX;
    Stroke stroke: ANY, [4], BLACK;
    Width width: LENGTH, [4], 0;
    Dash dash: LENGTH, [4, 8], 0;
    To to: Float, [8], 0;
    Value value: Float, [4], ONE;
    Back back: ANY, [4], u32::from_le_bytes([0, 0, 0, 160]);
    Wrap wrap: LENGTH, [4], 0;
    Align align: Integer(3), [1], 0;
    Cells cells: ANY, [8], 0;
    Range range: Float, [8], 0;
    Intensity intensity: LENGTH, [4], ONE;
    Cone cone: LENGTH, [4, 8], std::f32::consts::TAU.to_bits();
    Elevation elevation: LENGTH, [4], 0.25f32.to_bits();
    Seed seed: ANY, [4], 0;
    Stop stop: Tick, [8], i32::MAX as u32;
    Velocity velocity: Float, [8], 0;
    Position position: Float, [12], 0;
    Orientation orientation: NotZero, [16], 0;
    Direction direction: NotZero, [12], 0;
}

/// A column whose values differ in length. No kind of batch has more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListAttribute {
    Text,
    Points,
    Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileAttribute {
    Tile,
    Flip,
    Z,
    Tint,
}

/// What the values of a column are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    /// Finite f32s.
    Float,
    /// Finite f32s, of which a value has at least one that is not 0.
    NotZero,
    /// f32s from one of these to the other.
    Between(f32, f32),
    /// Unsigned integers, at most this.
    Integer(u32),
    /// One signed integer: a place in a list, or -1 for none.
    Index,
    /// One signed integer: a layer, or [`NO_LAYER`].
    Layer,
    /// One i64.
    Tick,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub name: &'static str,
    pub element: Element,
    /// The widths that a value may have, in bytes. The first is the default.
    pub widths: &'static [u32],
    /// The bits of each element of a value that was never set, but see [`BatchKind::default_of`].
    pub default: u32,
}

impl Layout {
    /// The width that a column states, or else the default.
    pub fn width(&self, column: &Column) -> u32 {
        if column.width == 0 { self.widths[0] } else { column.width }
    }
}

impl ListAttribute {
    pub const ALL: [ListAttribute; 3] = [ListAttribute::Text, ListAttribute::Points, ListAttribute::Values];

    pub const fn name(self) -> &'static str {
        ["text", "points", "values"][self as usize]
    }

    /// Bytes in an item.
    pub const fn width(self) -> usize {
        [1, 8, 4][self as usize]
    }
}

impl BatchKind {
    /// As in the SDKs, such as "circles".
    pub fn name(self) -> String {
        self.as_str_name().trim_start_matches("BATCH_KIND_").to_lowercase()
    }

    /// Its columns, but for [`BatchKind::list`].
    pub fn attributes(self) -> impl Iterator<Item = Attribute> + Clone {
        use Attribute::*;
        let own: &[Attribute] = match self {
            BatchKind::Unspecified | BatchKind::Sprites => &[Frame, Flip, Clip, Start],
            BatchKind::Nodes => &[Orientation, Opacity, Effect, Crop, CropAt],
            BatchKind::Circles => &[Radius, Fill, Stroke, Width, Dash],
            BatchKind::Rectangles => &[Size, Anchor, Radius, Fill, Stroke, Width, Dash],
            BatchKind::Lines => &[To, Stroke, Width, Dash],
            BatchKind::Arrows => &[To, Size, Stroke, Width, Dash],
            BatchKind::Polylines => &[Stroke, Width, Dash],
            BatchKind::Polygons => &[Fill, Stroke, Width, Dash],
            BatchKind::Bars => &[Size, Anchor, Radius, Value, Fill, Back, Stroke, Width],
            BatchKind::Texts => &[Size, Anchor, Wrap, Align, Fill, Stroke, Width],
            BatchKind::Heatmaps => &[Cells, Size, Anchor, Range],
            BatchKind::Lights => &[Radius, Intensity, Cone, Elevation],
            BatchKind::Emitters => &[Seed, Start, Stop, Velocity, Frame],
            BatchKind::Meshes => &[Position, Orientation, Scale, Clip, Start],
            BatchKind::Lamps => &[Position, Radius, Intensity, Cone, Direction],
            BatchKind::Suns => &[Intensity, Direction],
        };
        let flat: &[Attribute] =
            if self.is_3d() { &[] } else { &[Xy, Z, Rotation, Scale, Key, Layer, Group, Position] };
        flat.iter().chain(&[Tint, Visible, Id, World, Teleport, Parent]).chain(own).copied()
    }

    pub fn is_3d(self) -> bool {
        matches!(self, BatchKind::Meshes | BatchKind::Lamps | BatchKind::Suns)
    }

    pub fn list(self) -> Option<ListAttribute> {
        match self {
            BatchKind::Texts => Some(ListAttribute::Text),
            BatchKind::Polylines | BatchKind::Polygons => Some(ListAttribute::Points),
            BatchKind::Heatmaps => Some(ListAttribute::Values),
            _ => None,
        }
    }

    /// The bits of a value that was never set. One with fewer than four elements is followed by its last.
    pub fn default_of(self, attribute: Attribute) -> [u32; 4] {
        use BatchKind::*;
        let floats = match (self, attribute) {
            (Bars, Attribute::Size) => [32.0, 4.0, 4.0, 4.0],
            (Texts, Attribute::Size) => [16.0; 4],
            (Arrows, Attribute::Size) | (Heatmaps, Attribute::Anchor) => [0.0; 4],
            (Circles, Attribute::Radius) | (Lines | Arrows | Polylines, Attribute::Width) => [1.0; 4],
            (Lights, Attribute::Radius) => [100.0; 4],
            (Lamps, Attribute::Radius | Attribute::Intensity) => [10.0; 4],
            (Suns, Attribute::Intensity) => [2.5; 4],
            (Suns, Attribute::Direction) => [-1.0, -3.0, -2.0, -2.0],
            (_, Attribute::Direction) => [0.0, -1.0, 0.0, 0.0],
            (_, Attribute::Orientation) => [0.0, 0.0, 0.0, 1.0],
            (Lines | Arrows | Polylines, Attribute::Stroke) => return [u32::MAX; 4],
            _ => return [attribute.layout().default; 4],
        };
        floats.map(f32::to_bits)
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
    pub fn lists_mut(&mut self, attribute: ListAttribute) -> &mut Option<Lists> {
        match attribute {
            ListAttribute::Text => &mut self.text,
            ListAttribute::Points => &mut self.points,
            ListAttribute::Values => &mut self.values,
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

/// One camera in `Image.eyes`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawnEye {
    pub position: [f64; 3],
    /// x, y, z and w.
    pub orientation: [f64; 4],
    /// fx and fy, and cx and cy.
    pub focal: [f64; 2],
    pub principal: [f64; 2],
    pub near: f64,
    pub far: f64,
    /// 1 or 0.
    pub orthographic: f64,
}
