//! The one primitive. These structs are also read by `composite.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::Region;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Blend {
    Normal,
    Additive,
    Multiply,
    Screen,
    /// Multiplies what is below, and leaves its alpha as it is: for a light layer.
    Light = 5,
}

/// Where a quad's colour comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Paint {
    /// One texel to a pixel, over all of the bounds. It has no shape.
    Copy,
    /// As `Copy`, with the texels running right to left.
    MirroredCopy,
    Nearest,
    Linear,
    /// An anti-aliased shape or a heat map, of some [`Form`](super::Form).
    Figure,
    /// A [`Light`](super::Light), which follows the shape and its edges. It has no texture, and marks no id.
    Light = 5,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Quad {
    /// Left, top, right and bottom, in pixels. Nothing outside is drawn, so this is also the clip.
    /// It is never empty and never leaves the image.
    pub bounds: [u16; 4],
    /// Premultiplied RGBA, up to 65535.
    pub tint: [u16; 4],
    /// The index of a texel: for a copy, the one at the top left of the bounds, and otherwise the
    /// one at u = v = 0.
    pub texel: u32,
    pub id: u32,
    /// From a texel to the one below it. It is negative in a copy that is upside down.
    pub stride: i16,
    /// An index into the list's textures.
    pub texture: u16,
    /// An index into the run's shapes.
    pub shape: u16,
    /// A [`Blend`], or [`Quad::SOLID`].
    pub(crate) blend: u8,
    pub(crate) paint: u8,
}

/// A pixel (x, y), counted from the top left of the bounds, is inside if `a x + b y + c >= 0`.
/// The fill rule is part of `c`. `|a| + |b|` is below 2^23.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Edge {
    pub a: i32,
    pub b: i32,
    pub c: i64,
}

/// The affine map from a quad's pixels to texels. Unless the quad fills its bounds, the next two places in
/// its run's shapes hold its four edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Shape {
    /// `[a, b, c]`: at pixel (x, y) of the bounds, u is `a x + b y + c`, wrapping at 32 bits.
    pub u: [i32; 3],
    pub v: [i32; 3],
    /// The last column and row of texels. Coordinates are clamped between zero and these, unless
    /// they repeat.
    pub last: [u16; 2],
    /// Bits 0 to 4: the bits of fraction in u and v, 16 to 27. Bit 5: whether edges follow. Bits 6 and 7:
    /// whether u and v repeat. Above those, the outline.
    pub(crate) shift_and_outline: u32,
}

const _: () = assert!(size_of::<Quad>() == 32 && size_of::<Shape>() == 32);

impl Quad {
    /// The normal blend, in a quad that is solid.
    pub(crate) const SOLID: u8 = 4;

    #[inline]
    pub fn blend(&self) -> Blend {
        match self.blend {
            1 => Blend::Additive,
            2 => Blend::Multiply,
            3 => Blend::Screen,
            5 => Blend::Light,
            _ => Blend::Normal,
        }
    }

    /// With the texels of a region.
    #[inline(always)]
    pub(crate) fn of(self, region: &Region) -> Quad {
        Quad { texel: region.texel, stride: region.size[0] as i16, ..self }
    }

    /// Whether it is a copy, or upright with the nearest texels, and those simply replace what is under them.
    /// A compositor may use this to skip work; it never changes a pixel.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.blend == Quad::SOLID
    }

    #[inline]
    pub fn paint(&self) -> Paint {
        match self.paint {
            0 => Paint::Copy,
            1 => Paint::MirroredCopy,
            2 => Paint::Nearest,
            4 => Paint::Figure,
            5 => Paint::Light,
            _ => Paint::Linear,
        }
    }
}

impl Shape {
    #[inline]
    pub fn shift(&self) -> u32 {
        self.shift_and_outline & 0x1f
    }

    #[inline]
    pub fn has_edges(&self) -> bool {
        self.shift_and_outline & 0x20 != 0
    }

    /// Whether u and v repeat. One that does is a fraction of the texels, with 2^32 for all of them.
    #[inline]
    pub fn repeats(&self) -> [bool; 2] {
        [self.shift_and_outline & 0x40 != 0, self.shift_and_outline & 0x80 != 0]
    }

    /// An index into the texture's outlines.
    #[inline]
    pub fn outline(&self) -> usize {
        self.shift_and_outline as usize >> 8
    }

    /// The shift that turns u or v into a cell of the outline.
    #[inline]
    pub fn cell_shift(&self) -> u32 {
        self.shift().max(26)
    }

    /// The most bits of fraction that a region of this size leaves room for, with a few texels to
    /// spare on each side.
    pub(crate) fn shift_for(width: u32, height: u32) -> u32 {
        (30 - width.max(height).next_power_of_two().ilog2()).min(27)
    }
}
