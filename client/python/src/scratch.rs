//! Memory for narrowed values. Fresh pages cost several times as much as narrowing a column into
//! them, so each thread uses one buffer again and again.

use std::cell::Cell;
use std::marker::PhantomData;

use bytemuck::Pod;
use bytes::Bytes;

/// Enough for the positions of two million sprites. A larger buffer is most likely for one sheet.
const KEPT_WORDS: usize = 2 << 20;

thread_local! {
    static SPARE: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

pub struct Scratch<T> {
    words: Vec<u64>,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Scratch<T> {
    /// Its values are left over from any earlier use.
    pub fn new(length: usize) -> Scratch<T> {
        let mut words = SPARE.take();
        words.resize(words.len().max((length * size_of::<T>()).div_ceil(8)), 0);
        Scratch { words, length, element: PhantomData }
    }

    pub fn values(&self) -> &[T] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.length]
    }

    /// A buffer that is too large to be used again is given away, and any other is copied.
    pub fn into_bytes(mut self) -> Bytes {
        if self.words.len() <= KEPT_WORDS {
            return Bytes::copy_from_slice(bytemuck::cast_slice(self.values()));
        }
        Bytes::from_owner(Words(std::mem::take(&mut self.words))).slice(..self.length * size_of::<T>())
    }
}

/// Aligned numbers, as the owner of some `Bytes`.
pub struct Words<T>(pub Vec<T>);

impl<T: Pod> AsRef<[u8]> for Words<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        if self.words.len() <= KEPT_WORDS {
            SPARE.set(std::mem::take(&mut self.words));
        }
    }
}
