//! Hiding the wait for memory.

/// Starts to bring a value's first cache line in. What another thread wrote, or the last frame, is
/// over a hundred nanoseconds away, which is longer than a small quad takes to make or to draw.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(level) = fearless_simd::Level::baseline().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(level: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        line(level, value.cast());
    }
    _ = value;
}
