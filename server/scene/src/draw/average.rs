//! Shrinking an image by area, for the smaller copies of frames and for supersampled views.

use glam::Vec4;

/// Rows of pixels, each four bytes.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub pixels: &'a [[u8; 4]],
    pub stride: usize,
    pub size: [usize; 2],
}

/// The pixels of a longer line that each pixel of a shorter one covers.
struct Shares {
    /// For each short pixel, its first long one, and where its shares end.
    spans: Vec<(usize, usize)>,
    shares: Vec<f32>,
}

impl Shares {
    fn new(long: usize, short: usize) -> Shares {
        let mut shares = Vec::new();
        let span = |at: usize| {
            let (start, end) = (at * long, (at + 1) * long);
            let overlap = |of: usize| end.min((of + 1) * short) - start.max(of * short);
            shares.extend((start / short..end.div_ceil(short)).map(|of| overlap(of) as f32 / long as f32));
            (start / short, shares.len())
        };
        Shares { spans: (0..short).map(span).collect(), shares }
    }

    #[inline(always)]
    fn of(&self, at: usize) -> (usize, &[f32]) {
        let start = at.checked_sub(1).map_or(0, |before| self.spans[before].1);
        (self.spans[at].0, &self.shares[start..self.spans[at].1])
    }
}

pub(super) struct Averager {
    across: Shares,
    down: Shares,
    /// One row of the source's width.
    sums: Vec<[f32; 4]>,
}

impl Averager {
    pub fn new(from: [usize; 2], to: [usize; 2]) -> Averager {
        let [across, down] = [0, 1].map(|axis| Shares::new(from[axis], to[axis]));
        Averager { across, down, sums: vec![[0.0; 4]; from[0]] }
    }

    /// Fills row `y` of the result. With `straight`, colours count by their alpha.
    #[inline(always)]
    pub fn row(&mut self, source: Source, y: usize, straight: bool, out: &mut [u32]) {
        self.sums.fill([0.0; 4]);
        let (first, shares) = self.down.of(y);
        for (row, &share) in (first..).zip(shares) {
            let pixels = &source.pixels[row * source.stride..][..source.size[0]];
            if straight {
                for (sum, &[r, g, b, a]) in self.sums.iter_mut().zip(pixels) {
                    let color = Vec4::from([r, g, b, 1].map(f32::from)) * (share * f32::from(a));
                    *sum = (Vec4::from(*sum) + color).into();
                }
            } else {
                for (sum, &byte) in self.sums.as_flattened_mut().iter_mut().zip(pixels.as_flattened()) {
                    *sum += share * f32::from(byte);
                }
            }
        }
        for (x, out) in out.iter_mut().enumerate() {
            let (first, shares) = self.across.of(x);
            let add = |all, (&share, &sum): (&f32, &[f32; 4])| all + Vec4::from(sum) * share;
            let mut mean = shares.iter().zip(&self.sums[first..]).fold(Vec4::ZERO, add);
            if straight {
                mean = if mean.w < 0.5 { Vec4::ZERO } else { (mean / mean.w).with_w(mean.w) };
            }
            // Adding 2^23 leaves the nearest integer in the low bits.
            *out = u32::from_le_bytes((mean + 8_388_608.0).to_array().map(|sum| sum.to_bits() as u8));
        }
    }
}
