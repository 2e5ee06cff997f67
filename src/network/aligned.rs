use std::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;

/// Numbers that start on a cache line. A vector that straddles two lines takes twice as long to load.
#[derive(Default)]
pub struct Aligned<T> {
    store: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(length: usize) -> Self {
        let mut store = vec![T::default(); length + CACHE_LINE];
        let start = store.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        store.truncate(start + length);
        Self { store, start }
    }

    /// The first `length` numbers, as scratch space: they may be zeros, or what was left there.
    pub fn at_least(&mut self, length: usize) -> &mut [T] {
        if self.len() < length {
            *self = Self::zeros(length);
        }
        &mut self[..length]
    }
}

impl<T: Copy + Default> From<&[T]> for Aligned<T> {
    fn from(values: &[T]) -> Self {
        let mut copy = Self::zeros(values.len());
        copy.copy_from_slice(values);
        copy
    }
}

impl<T: Copy + Default> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        Self::from(&**self)
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.store[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.store[self.start..]
    }
}
