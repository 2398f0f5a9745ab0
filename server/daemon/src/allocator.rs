//! Steering glibc's allocator. Elsewhere these do nothing.
#![allow(unsafe_code, reason = "calls into the C library")]

/// Keeps the allocator from handing each message's memory back to the kernel, which doubles the
/// time that an image takes to send.
pub(crate) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set numbers, under the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
    }
}

/// Hands back what has been freed between blocks that are still in use.
pub(crate) fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only free memory, under the allocator's lock.
    unsafe {
        libc::malloc_trim(0);
    }
}
