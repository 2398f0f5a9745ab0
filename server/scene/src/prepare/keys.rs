//! What quads are sorted by.

use std::hint::select_unpredictable;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Declared,
    Key,
    /// The layer holds only batches, with their origins at one height, so a row's own y is its key.
    Y,
    /// By the ground's y on the plane, which f32 may not hold exactly, and then perhaps by z.
    Depth {
        by_z: bool,
    },
}

/// The keys of each quad of a run, as integers in the order of their floats.
#[derive(Default)]
pub(super) struct Keys {
    pub rounded: Vec<u32>,
    /// With `Order::Depth`: what decides between keys that are equal once rounded.
    pub ties: Vec<u64>,
}

/// Negating, rather than inverting, makes -0 equal 0 and keeps a key's trailing zeros, which the radix
/// sort skips.
#[inline(always)]
fn ordered(key: f32) -> u32 {
    let magnitude = key.abs().to_bits();
    select_unpredictable(key < 0.0, (1 << 31) - magnitude, (1 << 31) + magnitude)
}

impl Keys {
    pub fn clear(&mut self, order: Order, rows: usize) {
        self.rounded.clear();
        self.ties.clear();
        self.rounded.reserve(rows);
        self.ties.reserve(if matches!(order, Order::Depth { .. }) { rows } else { 0 });
    }

    #[inline(always)]
    pub fn push(&mut self, key: f32) {
        self.rounded.push(ordered(key));
    }

    /// With a finite `limit`, it goes just under the tiles of that depth, which is less than its own.
    #[inline(always)]
    pub fn push_sprite(&mut self, depth: f64, limit: f64, z: f32) {
        let held_back = limit < f64::INFINITY;
        let rounded =
            f64::from_bits(select_unpredictable(held_back, limit.to_bits(), depth.to_bits())) as f32;
        self.push_both(
            ordered(rounded) - u32::from(held_back),
            ordered((depth - f64::from(rounded)) as f32),
            z,
        );
    }

    /// Under any sprite of the same depth.
    #[inline(always)]
    pub fn push_tile(&mut self, depth: f64, z: f32) {
        self.push_both(ordered(depth as f32), 0, z);
    }

    /// Under everything else.
    pub fn push_backdrop(&mut self, order: Order) {
        match order {
            Order::Declared => {}
            Order::Key | Order::Y => self.push(f32::NEG_INFINITY),
            Order::Depth { .. } => self.push_tile(f64::NEG_INFINITY, 0.0),
        }
    }

    #[inline(always)]
    fn push_both(&mut self, rounded: u32, rest: u32, z: f32) {
        self.rounded.push(rounded);
        self.ties.push(u64::from(rest) << 32 | u64::from(ordered(z)));
    }
}
