//! What a quad whose paint is a light has besides its shape. `light.wgsl` reads it too.

use bytemuck::{Pod, Zeroable};

/// The shape's u runs along the light's axis and v across it, both from its centre and within 2^29 of 0.
/// Shifted right by the shape's shift, they are 65536 at its radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Light {
    /// How far the light is to the right and down, for each radius of u and then of v. Its height counts as
    /// [`Light::HEIGHT`], and none is more than 32 times that.
    pub toward: [[i32; 2]; 2],
    /// The bearing at which its cone is dark, and the bearings that it takes to fade. With no fade it has no cone.
    pub dark: i32,
    pub fade: i32,
    /// 2^31 over the fade, rounded up.
    pub slope: u32,
    /// Its colour is the quad's tint shifted left by this, which is 0 to 4.
    pub gain: u32,
}

impl Light {
    pub const HEIGHT: i32 = 1 << 10;
    /// A bearing stands in for the angle from the axis. It is `|v| / (|u| + |v|)` up to a right angle, and two
    /// minus that beyond, with this many bits of fraction.
    pub const BEARING_BITS: u32 = 19;
}
