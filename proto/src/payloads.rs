//! Memory for payloads on their way through a socket. Fresh pages from the kernel cost more than
//! drawing or copying an image, so buffers are used again, and large ones have huge pages.

use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use memmap2::MmapMut;

/// One can be filled while one is read.
const SPARE: usize = 2;
const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Default)]
pub struct PayloadPool(Arc<Mutex<Vec<MmapMut>>>);

/// It goes back to its pool when it is dropped.
pub struct Payload {
    memory: Option<MmapMut>,
    length: usize,
    pool: PayloadPool,
}

impl PayloadPool {
    /// Its bytes are left over from any earlier payload of this pool.
    pub fn take(&self, length: usize) -> io::Result<Payload> {
        let capacity = length.next_multiple_of(if length >= HUGE_PAGE { HUGE_PAGE } else { 4096 });
        let spare = self.0.lock().ok().and_then(|mut spare| {
            let fits = spare.iter().position(|memory| (capacity..=2 * capacity).contains(&memory.len()));
            fits.map(|at| spare.remove(at))
        });
        let memory = spare.map_or_else(|| map(capacity), Ok)?;
        Ok(Payload { memory: Some(memory), length, pool: self.clone() })
    }
}

fn map(bytes: usize) -> io::Result<MmapMut> {
    let memory = MmapMut::map_anon(bytes)?;
    #[cfg(target_os = "linux")]
    if bytes >= HUGE_PAGE {
        _ = memory.advise(memmap2::Advice::HugePage);
    }
    Ok(memory)
}

impl Deref for Payload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.memory.as_ref().map_or(&[], |memory| &memory[..self.length])
    }
}

impl DerefMut for Payload {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.memory.as_mut().map_or(&mut [], |memory| &mut memory[..self.length])
    }
}

impl AsRef<[u8]> for Payload {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        // In a fork, the lock may be held by a thread that is not there.
        if let Ok(mut spare) = self.pool.0.try_lock() {
            spare.splice(..0, self.memory.take());
            spare.truncate(SPARE);
        }
    }
}
