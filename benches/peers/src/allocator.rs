//! Steering glibc's allocator.

/// llvmpipe frees its bins after every frame. If they go back to the kernel, the next frame has to
/// fault them in again.
pub fn keep_freed_memory() {
    // SAFETY: these only set thresholds, under the allocator's lock.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 30);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
    }
}
