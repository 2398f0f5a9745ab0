//! A method of [`Rows`] for each column.

use multiplane_proto::columns::{Attribute, ListAttribute};

use crate::{Align, Flip, Lists, Rows, Values};

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $attribute:ident, $value:ty;)*) => {
        impl Rows {
            $($(#[$doc])*
            pub fn $name<'a>(self, $name: impl Into<Values<'a, $value>>) -> Self {
                self.column(Attribute::$attribute, $name.into())
            })*
        }
    };
}

columns! {
    /// The position of the pivot, in its parent's units.
    xy: Xy, [f32; 2];
    /// A frame of the batch's sheet.
    frame: Frame, u32;
    /// Radians, clockwise.
    rotation: Rotation, f32;
    scale: Scale, f32;
    /// A scale for each axis.
    scale_xy: Scale, [f32; 2];
    /// A scale for each axis of a mesh or a node.
    scale_xyz: Scale, [f32; 3];
    flip: Flip, Flip;
    /// Straight-alpha RGBA, which multiplies all that it draws. It is the colour of a light.
    tint: Tint, [u8; 4];
    visible: Visible, bool;
    /// The caller's own name for the row. A node needs one that is not 0.
    id: Id, u32;
    /// The order in a layer sorted by key. A larger key is on top.
    key: Key, f32;
    /// The world that the row is in.
    world: World, u32;
    /// The height above the ground, which lifts the row.
    z: Z, f32;
    /// A clip of the mesh, or of the sheet to play in place of the frame, or -1 for none. A row whose clip
    /// changes starts it at this tick, unless [`Rows::start`] is given too.
    clip: Clip, i32;
    /// The scene's tick at which the clip or the emitter began.
    start: Start, i64;
    /// Makes the row, and any camera that follows it, jump to its place in this one tick.
    teleport: Teleport, bool;
    /// The id of the node that it hangs from, or 0 for none.
    parent: Parent, u32;
    /// A layer, or [`NO_LAYER`](crate::NO_LAYER) to take that of its batch or its parent.
    layer: Layer, i32;
    /// A group from [`Scene::group`](crate::Scene::group), in place of a layer, or 0 for none.
    group: Group, u32;
    /// From 0 to 1: multiplies the alpha of each thing below a node.
    opacity: Opacity, f32;
    /// An id from [`Scene::effect`](crate::Scene::effect) for a node's subtree, or 0 for none.
    effect: Effect, u32;
    /// The size of a rectangle that a node's subtree is cut to. If it is negative there is none.
    crop: Crop, [f32; 2];
    /// The top left corner of that rectangle, from the node.
    crop_at: CropAt, [f32; 2];
    /// Of a rectangle, a bar, an arrow's head, a font or a heat map's cell.
    size: Size, f32;
    /// A width and a height.
    size_xy: Size, [f32; 2];
    /// The point of its box that is at `xy`, as a fraction.
    anchor: Anchor, [f32; 2];
    /// Of a circle, a light, a lamp's reach, or the corners of a box.
    radius: Radius, f32;
    /// Straight-alpha RGBA.
    fill: Fill, [u8; 4];
    /// The straight-alpha RGBA of a line or an outline.
    stroke: Stroke, [u8; 4];
    /// Of the stroke.
    width: Width, f32;
    /// The length of dashes and of the gaps between them.
    dash: Dash, f32;
    /// The length of dashes, and that of the gaps.
    dash_gap: Dash, [f32; 2];
    /// The far end of a line or an arrow, measured as `xy` is.
    to: To, [f32; 2];
    /// How full a bar is, from 0 to 1.
    value: Value, f32;
    /// The straight-alpha RGBA of the empty part of a bar.
    back: Back, [u8; 4];
    /// The width at which a text's lines wrap, or 0 for none.
    wrap: Wrap, f32;
    align: Align, Align;
    /// A heat map's columns and rows.
    cells: Cells, [u32; 2];
    /// The values at the two ends of the colour map. If they are equal, the grid's own are used.
    range: Range, [f32; 2];
    /// Multiplies a light, by at most 16. For a lamp it is candela, and for a sun lux.
    intensity: Intensity, f32;
    /// The angle that a light covers, about its x axis, or a lamp about its direction.
    cone: Cone, f32;
    /// The angle that it lights at all, and the angle that it lights fully.
    cone_soft: Cone, [f32; 2];
    /// How far a light is in front of normal maps, as a fraction of its radius.
    elevation: Elevation, f32;
    /// What an emitter's particles depend on.
    seed: Seed, u32;
    /// The scene's tick from which an emitter makes no more particles.
    stop: Stop, i64;
    /// How far an emitter moves in a tick, so that its particles make a trail.
    velocity: Velocity, [f32; 2];
    /// A point in 3D, in its parent's units. It pins a batch that is drawn in 2D, for good: each row is then
    /// drawn where the eye sees its point, with `xy` in pixels from there.
    position: Position, [f32; 3];
    /// A quaternion, `[x, y, z, w]`, of any length but 0.
    orientation: Orientation, [f32; 4];
    /// Where the light of a lamp or a sun goes.
    direction: Direction, [f32; 3];
}

impl Rows {
    /// Sets [`Rows::orientation`] to a turn about y, in radians: anticlockwise as seen from above.
    pub fn yaw<'a>(self, yaw: impl Into<Values<'a, f32>>) -> Self {
        let turn = |yaw: f32| {
            let (sin, cos) = (yaw / 2.0).sin_cos();
            [0.0, sin, 0.0, cos]
        };
        match yaw.into() {
            Values::All(yaw) => self.orientation(turn(yaw)),
            Values::Each(yaws) => self.orientation(&yaws.iter().copied().map(turn).collect::<Vec<_>>()),
        }
    }

    /// A `&str` for all rows, or a slice of strings.
    pub fn text(self, text: impl Into<Lists<u8>>) -> Self {
        self.lists(ListAttribute::Text, text.into())
    }

    /// The corners of a polyline or a polygon, from `xy`: a slice for all rows, or a slice of `Vec`s.
    pub fn points(self, points: impl Into<Lists<[f32; 2]>>) -> Self {
        self.lists(ListAttribute::Points, points.into())
    }

    /// A heat map's numbers, row by row: a slice for all rows, or a slice of `Vec`s. See [`Rows::cells`].
    pub fn values(self, values: impl Into<Lists<f32>>) -> Self {
        self.lists(ListAttribute::Values, values.into())
    }
}
