//! The drawing order: by y, and by row where y is equal.

/// Three passes of this many bits cover an `f32`, with counters that stay in the L1 cache.
const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

/// A stable radix sort that keeps its buffers between frames.
#[derive(Default)]
pub struct Order {
    /// Key and row.
    entries: Vec<[u32; 2]>,
    spare: Vec<[u32; 2]>,
}

impl Order {
    /// The rows of `xy`, back to front.
    pub fn sort(&mut self, xy: &[[f32; 2]]) -> impl Iterator<Item = usize> {
        self.entries.clear();
        self.entries.extend(xy.iter().zip(0..).map(|(&[_, y], row)| [key(y), row]));
        self.spare.resize(xy.len(), [0; 2]);
        for shift in (0..32).step_by(DIGIT_BITS) {
            let digit = |key: u32| (key >> shift) as usize % DIGITS;
            let mut next = [0_u32; DIGITS];
            for &[key, _] in &self.entries {
                next[digit(key)] += 1;
            }
            let mut total = 0;
            for count in &mut next {
                (*count, total) = (total, total + *count);
            }
            for &entry in &self.entries {
                let slot = &mut next[digit(entry[0])];
                self.spare[*slot as usize] = entry;
                *slot += 1;
            }
            std::mem::swap(&mut self.entries, &mut self.spare);
        }
        self.entries.iter().map(|&[_, row]| row as usize)
    }
}

/// An integer that orders as `y` does.
fn key(y: f32) -> u32 {
    // Adding zero turns -0 into 0, so that the two tie.
    let bits = (y + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

#[cfg(test)]
mod tests {
    use multiplane_workloads::{Kind, Workload};

    use super::*;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut order = Order::default();
        for kind in Kind::ALL {
            let mut xy = Workload::new(kind, 5000).xy;
            xy.extend([0.0, -0.0, -3.5, 0.0, -1e-9].map(|y| [0.0, y]));
            let mut rows: Vec<usize> = (0..xy.len()).collect();
            rows.sort_by(|&a, &b| xy[a][1].partial_cmp(&xy[b][1]).unwrap());
            assert!(order.sort(&xy).eq(rows));
        }
    }
}
