//! The instruction sets that the kernel is compiled for.

use fearless_simd::Level;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    pub fn best() -> SimdLevel {
        SimdLevel(Level::new())
    }

    /// Best first.
    pub fn available() -> Vec<SimdLevel> {
        let best = Level::new();
        let mut levels = vec![SimdLevel(best)];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)]
                .into_iter()
                .flatten()
                .map(SimdLevel),
        );
        levels.push(SimdLevel(Level::baseline()));
        levels.dedup_by_key(|level| level.name());
        levels
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "portable",
        }
    }
}
