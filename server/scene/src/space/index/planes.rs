//! Testing boxes against a volume.
//!
//! The tree and the scan both use this arithmetic, and rounding never turns an order round. So a box that holds another
//! passes if that does, and both find exactly the same.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::DVec4;

use super::anchor::{Anchor, FINE_GIVE, GIVE};
use super::block::{Block, FURTHEST, LANES, ones};
use crate::space::Volume;

/// A plane that is further away than this is brought here. All boxes that have a place are still on one side of it.
const HORIZON: f64 = FURTHEST as f64 * 1e3;

#[derive(Clone, Copy, Default)]
struct Plane {
    normal: [f32; 3],
    offset: f32,
    /// The sides of a block that make each box's corner which is furthest outside, and furthest inside.
    corners: [[usize; 3]; 2],
}

/// A volume, from the anchor, and grown by what rounding could lose.
pub(super) struct Planes {
    list: [Plane; Planes::MOST],
    count: usize,
}

impl Plane {
    fn new(plane: DVec4, volume: &Volume, Anchor(anchor): Anchor) -> Plane {
        let offset = plane.w + plane.truncate().dot(anchor - volume.origin);
        let fine = ((anchor.abs() + volume.origin.abs()).element_sum() + plane.w.abs()) * FINE_GIVE;
        let offset = offset + offset.abs() * f64::from(GIVE) + fine + f64::from(f32::MIN_POSITIVE);
        let normal = plane.truncate().as_vec3().to_array();
        let corner =
            |inner: bool| [0, 1, 2].map(|axis| axis + 3 * usize::from((normal[axis] > 0.0) == inner));
        let offset = if offset.is_nan() { HORIZON } else { offset.clamp(-HORIZON, HORIZON) };
        Plane { normal, offset: offset as f32, corners: [false, true].map(corner) }
    }
}

impl Planes {
    pub const MOST: usize = 6;

    pub fn new(volume: &Volume, anchor: Anchor) -> Planes {
        // With no planes, this one still leaves out the boxes that are nowhere.
        let mut list = [Plane::new(DVec4::new(1.0, 0.0, 0.0, f64::INFINITY), volume, anchor); Planes::MOST];
        let given = volume.planes().iter().filter(|plane| plane.truncate().length_squared() > 0.5);
        let count =
            list.iter_mut().zip(given).map(|(own, &plane)| *own = Plane::new(plane, volume, anchor)).count();
        Planes { list, count: count.max(1) }
    }

    /// A bit for each.
    pub fn all(&self) -> u8 {
        (1 << self.count) - 1
    }

    /// A bit for each box that is not wholly outside of any of some planes.
    #[inline(always)]
    pub fn touch<S: Simd, const N: usize>(&self, simd: S, planes: u8, blocks: &[Block; N]) -> u64 {
        self.pass(simd, planes, blocks, 1)
    }

    /// A bit for each box that is wholly inside of them all, or is nowhere.
    #[inline(always)]
    pub fn hold<S: Simd, const N: usize>(&self, simd: S, planes: u8, blocks: &[Block; N]) -> u64 {
        self.pass(simd, planes, blocks, 0)
    }

    #[inline(always)]
    fn pass<S: Simd, const N: usize>(&self, simd: S, planes: u8, blocks: &[Block; N], corner: usize) -> u64 {
        let mut least = [f32x8::splat(simd, 0.0); N];
        for plane in ones(planes).map(|plane| &self.list[plane]) {
            let sides = plane.corners[corner];
            for at in 0..N {
                let mut distance = f32x8::splat(simd, plane.offset);
                for (side, normal) in sides.into_iter().zip(plane.normal) {
                    distance = f32x8::from_slice(simd, &blocks[at].0[side.min(5)]).mul_add(normal, distance);
                }
                least[at] = least[at].min(distance);
            }
        }
        let mut bits = 0;
        for (at, least) in least.into_iter().enumerate() {
            bits |= least.simd_ge(0.0).to_bitmask() << (at * LANES);
        }
        bits
    }
}
