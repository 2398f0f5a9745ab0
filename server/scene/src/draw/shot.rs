//! The 3D of a DrawList. Each *shot* is one eye's picture of some meshes. A rasteriser draws all of them into the start of
//! the scratch before any job runs, and quads then copy them like any other surface.
//!
//! Everything is in the eye's own space, where it looks along -z, so nothing is large however far the world is from
//! its origin.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};

use super::{Area, Geometry, Material};

/// The stride of a shot's area is a multiple of this many texels, as adapters need for copying rows.
pub const ROW_ALIGNMENT: u32 = 64;

/// Ranges are of these lists.
#[derive(Default)]
pub struct Shots {
    pub all: Vec<Shot>,
    pub draws: Vec<Draw>,
    pub instances: Vec<Instance>,
    /// From a skinned geometry to its instance's own space, before that one's `rows`.
    pub joints: Vec<Rows>,
    pub lamps: Vec<Lamp>,
    pub suns: Vec<Sun>,
    pub cascades: Vec<Cascade>,
    /// Their areas lie within this many texels from the start of the scratch.
    pub texels: usize,
}

#[derive(Clone, Default)]
pub struct Shot {
    /// Of the whole picture, which its projection fills.
    pub size: [u32; 2],
    /// The part of it that is wanted starts at this pixel, and has the size of `area`. Its pixels are those that the
    /// whole would have. With neither colours nor ids, the area is not in the scratch.
    pub corner: [u32; 2],
    pub area: Area,
    /// Whether the area gets premultiplied sRGB RGBA8, on nothing. Without colours a shot has no lights and no cascades.
    pub colors: bool,
    /// Whether it gets ids, with the list's `no_id` where there is no mesh.
    pub ids: bool,
    /// Where in the output the whole picture's depths go, as f32 with no padding: -z, or infinity.
    pub depth: Option<usize>,
    /// Ids and depths are drawn this many pixels to the right and down.
    pub id_shift: Vec2,
    /// For its colours: 1 or 4.
    pub samples: u32,
    /// To wgpu's clip space, with a depth of 1 at the near plane and 0 at the far one, which in perspective may be at
    /// infinity. It may be off centre, and turned about the line of sight, but is never mirrored.
    pub projection: Mat4,
    pub orthographic: bool,
    /// The least and the most -z that anything in view has. Both are finite.
    pub depths: [f32; 2],
    /// The world's up, and the ambient light from above and from below, with the exposure in it.
    pub up: Vec3,
    pub ambient: [Vec3; 2],
    /// It is in all lights already, and multiplies what materials give off.
    pub exposure: f32,
    /// Those that are not blended, and then the others, to be drawn in this order.
    pub draws: Range<usize>,
    /// Lamps that light nothing in view change no pixel.
    pub lamps: Range<usize>,
    /// If not, its scene has none, in view or out of it.
    pub may_have_lamps: bool,
    /// If there are cascades, they are the first one's.
    pub suns: Range<usize>,
    pub cascades: Range<usize>,
    /// The side of each cascade's map.
    pub shadow_size: u32,
}

/// Some instances of a geometry, from near to far unless they are blended.
#[derive(Clone)]
pub struct Draw {
    pub geometry: Arc<Geometry>,
    pub material: Arc<Material>,
    pub instances: Range<u32>,
    /// Their fronts are clockwise.
    pub mirrored: bool,
    /// By the material, or by their tints.
    pub blended: bool,
    pub skinned: bool,
}

/// The first three rows of an affine matrix.
pub type Rows = [[f32; 4]; 3];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub rows: Rows,
    /// Straight-alpha sRGB, as in the `tint` column. Its alpha is never 0.
    pub tint: u32,
    pub id: u32,
    /// Its first among the joints, if it is skinned.
    pub joints: u32,
    /// Roughly how much of its picture or shadow map it covers, from 0 to 1, for telling what it costs.
    pub cover: f32,
}

/// At a distance d it gives `color (1 - (d / radius)^4)^2 / d^2`, times the square of
/// `(cos - cone[0]) cone[1]` held between 0 and 1, where `cos` is of the angle from its direction.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lamp {
    pub position: Vec3,
    pub radius: f32,
    pub color: Vec3,
    pub(crate) padding: [f32; 4],
    pub direction: Vec3,
    pub cone: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Sun {
    /// Where its light goes, one unit long.
    pub direction: Vec3,
    pub color: Vec3,
}

/// A shadow map, for what is no deeper than `far` and is in no earlier one.
#[derive(Clone)]
pub struct Cascade {
    pub far: f32,
    /// Orthographic, to wgpu's clip space, with a depth of 1 nearest to the sun. All that is in view is between
    /// 0 and 1. Casters may not be, and their depths must be clamped.
    pub projection: Mat4,
    /// The side of a texel, in metres.
    pub texel: f32,
    /// Left, top, right and bottom of the texels that are needed: those within [`SHADOW_REACH`] of what is in view.
    pub window: [u32; 4],
    /// The casters. A fragment casts if the id image would have it, and its tint is at least half opaque.
    pub draws: Range<usize>,
}

/// The furthest from a point's own texel, in texels, that biasing and filtering may look.
pub const SHADOW_REACH: u32 = 6;

const _: () = assert!(size_of::<Instance>() == 64 && size_of::<Lamp>() == 64);

impl Shots {
    pub(crate) fn clear(&mut self) {
        self.all.clear();
        self.draws.clear();
        self.instances.clear();
        self.joints.clear();
        self.lamps.clear();
        self.suns.clear();
        self.cascades.clear();
        self.texels = 0;
    }

    pub(crate) fn weight(&self) -> usize {
        size_of_val(&self.instances[..]) + size_of_val(&self.joints[..]) + size_of_val(&self.lamps[..])
    }
}
