//! Boxes in f32, measured from the index's anchor, and stored eight at a time for SIMD.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::space::Bounds;

pub(super) const LANES: usize = 8;
/// A box that reaches further from the anchor than this is stored as [`EVERYWHERE`].
pub(super) const FURTHEST: f32 = 1e30;
/// It stands for infinity, which would give NaN with a plane that is parallel to an axis. Sums of a few dozen are finite.
const BEYOND: f32 = 1e36;
/// Every volume touches the first, and none the second.
pub(super) const EVERYWHERE: Bounds = Bounds { least: Vec3::splat(-BEYOND), most: Vec3::splat(BEYOND) };
pub(super) const NOWHERE: Bounds = Bounds { least: Vec3::splat(BEYOND), most: Vec3::splat(-BEYOND) };

/// The least x, y and z of eight boxes, and then the most.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [[f32; LANES]; 6]);

impl Block {
    pub const EMPTY: Block = {
        let (least, most) = ([BEYOND; LANES], [-BEYOND; LANES]);
        Block([least, least, least, most, most, most])
    };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Bounds {
        let corner = |at: usize| Vec3::new(self.0[at][lane], self.0[at + 1][lane], self.0[at + 2][lane]);
        Bounds { least: corner(0), most: corner(3) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, Bounds { least, most }: Bounds) {
        for (side, value) in self.0.iter_mut().zip([least.x, least.y, least.z, most.x, most.y, most.z]) {
            side[lane] = value;
        }
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn ones(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits: u64 = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Starts to bring in all of a value.
#[inline(always)]
pub(super) fn prefetch_all<T>(value: &T) {
    for offset in (0..size_of::<T>()).step_by(64) {
        crate::draw::prefetch(std::ptr::from_ref(value).wrapping_byte_add(offset));
    }
}
