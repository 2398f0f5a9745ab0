//! Sorting floats as integers.

use std::hint::select_unpredictable;

/// Negating, rather than inverting, makes -0 equal 0 and keeps a key's trailing zeros, which the radix
/// sort skips.
#[inline(always)]
pub(crate) fn ordered(key: f32) -> u32 {
    let magnitude = key.abs().to_bits();
    select_unpredictable(key < 0.0, (1 << 31) - magnitude, (1 << 31) + magnitude)
}
