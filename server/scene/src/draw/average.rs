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
    /// For each short pixel, its first long one, and the shares of that and the next `taps - 1`.
    firsts: Vec<usize>,
    shares: Vec<f32>,
    taps: usize,
}

impl Shares {
    fn new(long: usize, short: usize) -> Shares {
        let taps = (long.div_ceil(short) + usize::from(!long.is_multiple_of(short))).min(long);
        let firsts: Vec<_> = (0..short).map(|at| (at * long / short).min(long - taps)).collect();
        let shares = firsts.iter().enumerate().flat_map(|(at, &first)| {
            let overlap = move |of: usize| {
                ((at + 1) * long).min((of + 1) * short).saturating_sub((at * long).max(of * short))
            };
            (first..first + taps).map(move |of| overlap(of) as f32 / long as f32)
        });
        Shares { shares: shares.collect(), firsts, taps }
    }

    /// `taps` is this one's, passed so that it can be a constant.
    #[inline(always)]
    fn shrink(&self, taps: usize, long: &[[f32; 4]], short: &mut [[f32; 4]]) {
        for ((mean, &first), shares) in short.iter_mut().zip(&self.firsts).zip(self.shares.chunks_exact(taps))
        {
            let add = |all, (&share, &sum): (&f32, &[f32; 4])| all + Vec4::from(sum) * share;
            *mean = shares.iter().zip(&long[first..first + taps]).fold(Vec4::ZERO, add).into();
        }
    }
}

pub(super) struct Averager {
    across: Shares,
    down: Shares,
    /// One row of the source's width, and one of the result's.
    sums: Vec<[f32; 4]>,
    means: Vec<[f32; 4]>,
}

impl Averager {
    pub fn new(from: [usize; 2], to: [usize; 2]) -> Averager {
        let [across, down] = [0, 1].map(|axis| Shares::new(from[axis], to[axis]));
        Averager { across, down, sums: vec![[0.0; 4]; from[0]], means: vec![[0.0; 4]; to[0]] }
    }

    /// Fills row `y` of the result. With `straight`, colours count by their alpha.
    #[inline(always)]
    pub fn row(&mut self, source: Source, y: usize, straight: bool, out: &mut [u32]) {
        self.sums.fill([0.0; 4]);
        let Shares { firsts, shares, taps } = &self.down;
        for (row, &share) in (firsts[y]..).zip(&shares[y * taps..][..*taps]) {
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
        match self.across.taps {
            2 => self.across.shrink(2, &self.sums, &mut self.means),
            3 => self.across.shrink(3, &self.sums, &mut self.means),
            taps => self.across.shrink(taps, &self.sums, &mut self.means),
        }
        for mean in self.means.iter_mut().take_while(|_| straight) {
            *mean =
                if mean[3] < 0.5 { Vec4::ZERO } else { (Vec4::from(*mean) / mean[3]).with_w(mean[3]) }.into();
        }
        for (byte, mean) in bytemuck::cast_slice_mut::<_, u8>(out).iter_mut().zip(self.means.as_flattened()) {
            // Adding 2^23 leaves the nearest integer in the low bits.
            *byte = (mean + 8_388_608.0).to_bits() as u8;
        }
    }
}
