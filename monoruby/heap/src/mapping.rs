//! Anonymous memory from the kernel.

use std::io;
use std::ops::Range;

/// A private mapping that reads as zero until written. Ranges are page-aligned addresses inside it.
pub(crate) struct Mapping {
    start: usize,
    bytes: usize,
}

impl Mapping {
    /// Address space that cannot be touched until it is committed.
    pub fn inaccessible(bytes: usize) -> io::Result<Mapping> {
        Mapping::new(bytes, libc::PROT_NONE, 0)
    }

    /// Writable memory of which only the touched pages cost anything.
    pub fn sparse(bytes: usize) -> io::Result<Mapping> {
        Mapping::new(bytes, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_NORESERVE)
    }

    fn new(bytes: usize, protection: i32, flags: i32) -> io::Result<Mapping> {
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the kernel picks the address, so no existing memory is affected.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, protection, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Mapping { start: start as usize, bytes })
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    /// Makes a range writable, unless the kernel has no memory for it.
    #[must_use]
    pub fn commit(&self, range: Range<usize>) -> bool {
        // SAFETY: the range is ours, and only gains permissions.
        unsafe { libc::mprotect(self.pointer_to(&range), range.len(), libc::PROT_READ | libc::PROT_WRITE) == 0 }
    }

    /// Undoes `commit`, if the kernel can.
    ///
    /// # Safety
    /// Nothing in the range may be in use.
    pub unsafe fn decommit(&self, range: Range<usize>) {
        // SAFETY: the range is ours, and the caller no longer touches it.
        unsafe { libc::mprotect(self.pointer_to(&range), range.len(), libc::PROT_NONE) };
    }

    /// A hint, which a kernel without huge pages refuses harmlessly.
    pub fn prefer_huge_pages(&self, range: Range<usize>) {
        // SAFETY: the range is ours, and its contents do not change.
        unsafe { libc::madvise(self.pointer_to(&range), range.len(), libc::MADV_HUGEPAGE) };
    }

    /// Gives the pages back. If this succeeds, they read as zero again.
    ///
    /// # Safety
    /// Nothing in the range may be in use.
    #[must_use]
    pub unsafe fn discard(&self, range: Range<usize>) -> bool {
        // SAFETY: the range is ours, and the caller no longer needs its contents.
        unsafe { libc::madvise(self.pointer_to(&range), range.len(), libc::MADV_DONTNEED) == 0 }
    }

    fn pointer_to(&self, range: &Range<usize>) -> *mut libc::c_void {
        assert!(self.start <= range.start && range.end <= self.start + self.bytes);
        range.start as *mut libc::c_void
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is exactly what `new` mapped, and its owner is gone.
        unsafe { libc::munmap(self.start as *mut libc::c_void, self.bytes) };
    }
}

pub(crate) fn physical_memory() -> usize {
    // SAFETY: `sysconf` only reads system settings.
    let (pages, page_size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    (pages as usize).saturating_mul(page_size as usize)
}
