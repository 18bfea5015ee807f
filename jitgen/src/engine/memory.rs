//! Code memory: one private mapping with a cap, never writable and executable at once.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

const ALIGNMENT: usize = 64;

pub struct CodeMemory {
    page_size: usize,
    /// Each free range's start and length. Neighbours are joined.
    free: BTreeMap<usize, usize>,
}

fn protect(range: &Range<usize>, protection: libc::c_int) -> io::Result<()> {
    // SAFETY: the range is whole pages of our own mapping, and no code runs from it until this thread returns there.
    match unsafe { libc::mprotect(range.start as *mut libc::c_void, range.len(), protection) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

impl CodeMemory {
    /// Reserves addresses only. The mapping lasts as long as the process.
    pub fn new(capacity: usize) -> io::Result<CodeMemory> {
        let capacity = capacity.next_multiple_of(ALIGNMENT);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), capacity, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: this only reads a setting.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        Ok(CodeMemory { page_size, free: BTreeMap::from([(start as usize, capacity)]) })
    }

    /// Copies code in and makes it executable. `None` if there is no room.
    pub fn add(&mut self, bytes: &[u8]) -> Option<&'static [u8]> {
        let size = bytes.len().next_multiple_of(ALIGNMENT);
        let (&start, &room) = self.free.iter().find(|(_, room)| **room >= size)?;
        let pages = start / self.page_size * self.page_size..(start + size).next_multiple_of(self.page_size);
        protect(&pages, libc::PROT_READ | libc::PROT_WRITE).ok()?;
        // SAFETY: the range is free, and now writable.
        let code = unsafe { std::slice::from_raw_parts_mut(start as *mut u8, bytes.len()) };
        code.copy_from_slice(bytes);
        protect(&pages, libc::PROT_READ | libc::PROT_EXEC)
            .expect("other code on these pages must be able to run again");
        self.free.remove(&start);
        if room > size {
            self.free.insert(start + size, room - size);
        }
        Some(code)
    }

    /// Nothing may run or read `code` after this.
    pub fn release(&mut self, code: &[u8]) {
        let (mut start, mut size) = (code.as_ptr() as usize, code.len().next_multiple_of(ALIGNMENT));
        size += self.free.remove(&(start + size)).unwrap_or(0);
        if let Some((&before, &room)) =
            self.free.range(..start).next_back().filter(|(before, room)| **before + **room == start)
        {
            (start, size) = (before, size + room);
        }
        self.free.insert(start, size);
    }
}
