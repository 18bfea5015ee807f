//! A file descriptor with its buffers. Nothing here knows Ruby.
//!
//! Invariant: a stream never holds input and output for the same position at once. Reading flushes first, and
//! writing gives back what was read ahead.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsRawFd, IntoRawFd, RawFd};
use std::rc::{Rc, Weak};

use crate::system::os::checked;

const BUFFER_SIZE: usize = 32 * 1024;

pub type SharedStream = Rc<RefCell<Stream>>;

#[derive(Default)]
pub struct Stream {
    /// `None` once it is closed.
    pub file: Option<File>,
    pub readable: bool,
    pub writable: bool,
    /// Whether every write goes straight to the descriptor.
    pub sync: bool,
    /// Whether a terminal is watching, so that output should not wait either.
    pub interactive: bool,
    /// Whether the descriptor is left open when the stream is dropped.
    pub borrowed: bool,
    output: Vec<u8>,
    input: Vec<u8>,
    consumed: usize,
}

thread_local! {
    /// Outside the VM, so that a process can flush them whatever state that is in.
    static STREAMS: RefCell<Vec<Weak<RefCell<Stream>>>> = const { RefCell::new(Vec::new()) };
}

/// Writes out what every stream has buffered, and returns the first error.
pub fn flush_all() -> io::Result<()> {
    let streams = STREAMS.with_borrow(|streams| streams.iter().filter_map(Weak::upgrade).collect::<Vec<_>>());
    let results = streams.iter().filter_map(|stream| Some(stream.try_borrow_mut().ok()?.flush_fully()));
    results.fold(Ok(()), io::Result::and)
}

impl Stream {
    pub fn share(self) -> SharedStream {
        let shared = Rc::new(RefCell::new(self));
        STREAMS.with_borrow_mut(|streams| {
            if streams.len() == streams.capacity() {
                streams.retain(|stream| stream.strong_count() > 0);
                streams.reserve(streams.len());
            }
            streams.push(Rc::downgrade(&shared));
        });
        shared
    }

    pub fn file(&self) -> io::Result<&File> {
        self.file.as_ref().ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF))
    }

    /// Buffers output, and says whether it is time to flush.
    pub fn buffer(&mut self, bytes: &[u8]) -> io::Result<bool> {
        self.unread_ahead();
        self.output.try_reserve(bytes.len()).map_err(|_| io::Error::from_raw_os_error(libc::ENOMEM))?;
        self.output.extend_from_slice(bytes);
        Ok(self.sync || self.interactive || self.output.len() >= BUFFER_SIZE)
    }

    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// If a signal interrupts it, what is not yet written stays in the buffer.
    pub fn flush(&mut self) -> io::Result<()> {
        while self.has_output() {
            match blocking(self.file()?, libc::POLLOUT, |mut file| file.write(&self.output)) {
                Ok(count) => drop(self.output.drain(..count)),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => return Err(error),
                Err(error) => {
                    self.output.clear();
                    return Err(error);
                }
            }
        }
        self.output.shrink_to(2 * BUFFER_SIZE);
        Ok(())
    }

    fn flush_fully(&mut self) -> io::Result<()> {
        loop {
            match self.flush() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }

    /// What has been read ahead.
    pub fn input(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    pub fn consume(&mut self, count: usize) {
        self.consumed += count;
    }

    /// Adds to the input, and returns false at the end of the file.
    pub fn fill(&mut self) -> io::Result<bool> {
        self.flush()?;
        self.input.drain(..std::mem::take(&mut self.consumed));
        self.input.try_reserve(BUFFER_SIZE).map_err(|_| io::Error::from_raw_os_error(libc::ENOMEM))?;
        let mut input = std::mem::take(&mut self.input);
        let start = input.len();
        input.resize(start + BUFFER_SIZE, 0);
        let count =
            self.file().and_then(|file| blocking(file, libc::POLLIN, |mut file| file.read(&mut input[start..])));
        input.truncate(start + count.as_ref().unwrap_or(&0));
        self.input = input;
        Ok(count? > 0)
    }

    pub fn push_back(&mut self, bytes: &[u8]) {
        let start = self.consumed.saturating_sub(bytes.len());
        self.input.splice(start..self.consumed, bytes.iter().copied());
        self.consumed = start;
    }

    /// Moves the descriptor back to where the program has read up to. A pipe keeps its input instead.
    pub fn unread_ahead(&mut self) {
        if !self.input().is_empty() {
            _ = self.seek(SeekFrom::Current(0));
        }
    }

    pub fn position(&mut self) -> io::Result<i64> {
        self.flush()?;
        Ok(self.file()?.stream_position()? as i64 - self.input().len() as i64)
    }

    pub fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        let target = match target {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(self.input().len() as i64)),
            other => other,
        };
        let position = self.file()?.seek(target)?;
        self.consumed = self.input.len();
        Ok(position)
    }

    /// The standard descriptors stay open, so that a later `open` cannot take their numbers.
    pub fn close(&mut self) -> io::Result<()> {
        let flushed = self.flush_fully();
        (self.input, self.consumed) = (Vec::new(), 0);
        match self.file.take().map(File::into_raw_fd) {
            Some(descriptor @ 3..) if !self.borrowed => {
                // SAFETY: the stream owned the descriptor, and has given it up.
                flushed.and(checked(unsafe { libc::close(descriptor) }).map(drop))
            }
            _ => flushed,
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        _ = self.close();
    }
}

/// Runs a read or a write, and waits for `events` if the descriptor is non-blocking and not ready.
fn blocking(file: &File, events: i16, mut transfer: impl FnMut(&File) -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match transfer(file) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                wait(&mut [request(file.as_raw_fd(), events)], -1)?
            }
            result => return result,
        };
    }
}

pub fn request(fd: RawFd, events: i16) -> libc::pollfd {
    libc::pollfd { fd, events, revents: 0 }
}

/// Whether any request became ready in time. A negative time is for ever.
pub fn wait(requests: &mut [libc::pollfd], milliseconds: i32) -> io::Result<bool> {
    // SAFETY: the pointer and the length are a slice's.
    Ok(checked(unsafe { libc::poll(requests.as_mut_ptr(), requests.len() as libc::nfds_t, milliseconds) })? > 0)
}
