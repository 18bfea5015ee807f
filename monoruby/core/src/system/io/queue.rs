//! Bytes that wait between a program and a descriptor.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use crate::system::os::checked;

/// An emptied queue keeps this much room.
const KEPT_CAPACITY: usize = 128 * 1024;

#[derive(Default)]
pub struct Queue {
    bytes: Vec<u8>,
    start: usize,
    /// How many bytes have ever left, by which a thread that waited learns what the others did meanwhile.
    passed: u64,
}

impl Queue {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len() - self.start
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn passed(&self) -> u64 {
        self.passed
    }

    /// What `passed` will be once all that is here has left.
    pub fn end(&self) -> u64 {
        self.passed + self.len() as u64
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
        self.passed += count as u64;
        if self.is_empty() {
            self.start = 0;
            self.bytes.clear();
            self.bytes.shrink_to(KEPT_CAPACITY);
        }
    }

    pub fn clear(&mut self) {
        self.consume(self.len());
    }

    #[inline]
    fn reserve(&mut self, extra: usize) -> io::Result<()> {
        if self.bytes.capacity() - self.bytes.len() >= extra {
            return Ok(());
        }
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.try_reserve(extra).map_err(|_| io::Error::from_raw_os_error(libc::ENOMEM))
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.reserve(bytes.len()).map(|()| self.bytes.extend_from_slice(bytes))
    }

    pub fn push_front(&mut self, bytes: &[u8]) {
        let start = self.start.saturating_sub(bytes.len());
        self.bytes.splice(start..self.start, bytes.iter().copied());
        self.start = start;
        self.passed += 1;
    }

    /// Takes back what is left of the bytes that came in between two values of `end`, unless others came after them.
    pub fn retract(&mut self, from: u64, to: u64) {
        if self.end() == to {
            self.bytes.truncate(self.start + from.saturating_sub(self.passed) as usize);
        }
    }

    /// Adds up to `most` bytes with one `read`.
    pub fn read_from(&mut self, file: &File, most: usize) -> io::Result<usize> {
        self.reserve(most)?;
        let room = self.bytes.spare_capacity_mut().as_mut_ptr();
        // SAFETY: there is room for `most` bytes, and the call initialises as many as it reports.
        unsafe {
            let count = checked(libc::read(file.as_raw_fd(), room.cast(), most))? as usize;
            self.bytes.set_len(self.bytes.len() + count);
            Ok(count)
        }
    }
}
