//! Reading the texels under a 4x4 block of pixels, or at the end of a row. This is where sampling spends its
//! time, and where instruction sets differ most.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

/// The side of a window, in texels.
pub(crate) const WINDOW: usize = 8;

/// Whether picking lanes out of a window is quicker than gathering them from memory. It takes a
/// permute over 32 lanes.
#[inline(always)]
pub(crate) fn has_windows<S: Simd>(simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return {
        _ = simd;
        false
    };
}

/// 8x8 texels in registers.
#[derive(Clone, Copy)]
pub(crate) struct Window<S: Simd>([u32x16<S>; 4]);

impl<S: Simd> Window<S> {
    /// Fails at the very end of a texture.
    #[inline(always)]
    pub fn load(simd: S, texels: &[u32], first: usize, stride: u16) -> Option<Self> {
        let stride = usize::from(stride);
        let texels = texels.get(first..)?.get(..(WINDOW - 1) * stride + WINDOW)?;
        let mut pairs = [u32x16::splat(simd, 0); 4];
        for (at, pair) in pairs.iter_mut().enumerate() {
            let upper = u32x8::from_slice(simd, &texels[2 * at * stride..][..WINDOW]);
            *pair = upper.combine(u32x8::from_slice(simd, &texels[(2 * at + 1) * stride..][..WINDOW]));
        }
        Some(Window(pairs))
    }

    /// `at` is `8 y + x`.
    #[inline(always)]
    pub fn pick(self, at: u32x16<S>) -> u32x16<S> {
        let [a, b, c, d] = self.0;
        #[cfg(target_arch = "x86_64")]
        if let Some(level) = at.simd.level().as_avx512() {
            let upper = x86::pick(level, a.into(), b.into(), at.into()).simd_into(at.simd);
            let lower = x86::pick(level, c.into(), d.into(), at.into()).simd_into(at.simd);
            return at.simd_lt(32).select(upper, lower);
        }
        u32x16::from_fn(at.simd, |lane| [a, b, c, d][at[lane] as usize / 16 % 4][at[lane] as usize % 16])
    }
}

/// `table[at % 16]`, lane by lane.
#[inline(always)]
pub(crate) fn look_up<S: Simd>(table: u32x16<S>, at: u32x16<S>) -> u32x16<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(level) = at.simd.level().as_avx512() {
        return x86::pick(level, table.into(), table.into(), at.into()).simd_into(at.simd);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(level) = at.simd.level().as_avx2() {
        let ((low, high), (first, second)) = (table.split(), at.split());
        let first: u32x8<S> = x86::pick_half(level, low.into(), high.into(), first.into()).simd_into(at.simd);
        return first.combine(x86::pick_half(level, low.into(), high.into(), second.into()));
    }
    table.swizzle_dyn(((at & 15) * 0x0404_0404 + 0x0302_0100).to_bytes())
}

/// The texel at each index, and the one after it.
#[inline(always)]
pub(crate) fn gather_pairs<S: Simd>(texels: &[u32], at: u32x16<S>) -> (u32x16<S>, u32x16<S>) {
    let pairs = gather_runs::<S, 2>(texels, at);
    let (low, high) = pairs.as_flattened().split_at(16);
    u32x16::from_slice(at.simd, low).deinterleave(u32x16::from_slice(at.simd, high))
}

#[inline(always)]
pub(crate) fn gather<S: Simd>(texels: &[u32], at: u32x16<S>) -> u32x16<S> {
    u32x16::from_slice(at.simd, gather_runs::<S, 1>(texels, at).as_flattened())
}

/// N texels from each index. One clamp of all lanes stands in for sixteen bounds checks.
#[inline(always)]
#[allow(unsafe_code, reason = "unchecked loads")]
fn gather_runs<S: Simd, const N: usize>(texels: &[u32], at: u32x16<S>) -> [[u32; N]; 16] {
    let last = texels.len().checked_sub(N).expect("a texture is padded");
    let mut runs = [[0; N]; 16];
    for (run, at) in runs.iter_mut().zip(at.min(last as u32).to_array()) {
        // SAFETY: `at` is at most `last`.
        *run = unsafe { texels.as_ptr().add(at as usize).cast::<[u32; N]>().read() };
    }
    runs
}

/// The first 16 texels, with zero for any that are missing. What follows a row of the scratch may be another
/// thread's.
#[inline(always)]
pub(crate) fn load_some<S: Simd>(simd: S, texels: &[u32]) -> u32x16<S> {
    if let Some(all) = texels.first_chunk() {
        return u32x16::load_array_ref(simd, all);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(level) = simd.level().as_avx2() {
        let (low, high) = texels.split_at(texels.len().min(8));
        return u32x8::simd_from(simd, x86::load_half(level, low)).combine(x86::load_half(level, high));
    }
    let mut lanes = [0; 16];
    copy_few(texels, &mut lanes[..texels.len()]);
    u32x16::load_array(simd, lanes)
}

/// Stores as many lanes as there is room for.
#[inline(always)]
pub(crate) fn store_some<S: Simd>(lanes: u32x16<S>, texels: &mut [u32]) {
    match texels.first_chunk_mut() {
        Some(all) => lanes.store_array(all),
        None => copy_few(&lanes.to_array()[..texels.len()], texels),
    }
}

/// Copies under 16 texels, in two moves that may overlap. A call of `memcpy` would spill every vector.
#[inline(always)]
fn copy_few(from: &[u32], to: &mut [u32]) {
    #[inline(always)]
    fn ends<const N: usize>(from: &[u32], to: &mut [u32]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    match from.len() {
        8.. => ends::<8>(from, to),
        4.. => ends::<4>(from, to),
        2.. => ends::<2>(from, to),
        1 => to[0] = from[0],
        0 => {}
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "a masked load")]
mod x86 {
    use std::arch::x86_64::*;

    fearless_simd::kernel!(
        /// Of at most 8 texels.
        #[inline(always)]
        pub fn load_half(level: Avx2, texels: &[u32]) -> __m256i {
            let (count, lanes) = (texels.len().min(8) as i32, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
            let wanted = _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lanes);
            // SAFETY: only the lanes that are in the slice are read.
            unsafe { _mm256_maskload_epi32(texels.as_ptr().cast(), wanted) }
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pick_half(level: Avx2, low: __m256i, high: __m256i, at: __m256i) -> __m256i {
            let low = _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(low, at));
            let high = _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(high, at));
            _mm256_castps_si256(_mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32::<28>(at))))
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pick(level: Avx512, low: __m512i, high: __m512i, at: __m512i) -> __m512i {
            _mm512_permutex2var_epi32(low, at, high)
        }
    );
}
