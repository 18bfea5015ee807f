//! A file descriptor with its buffers. Nothing here calls Ruby or switches threads.
//!
//! A transfer that is *wary* never sleeps in the kernel, even on a blocking descriptor: it fails with `WouldBlock`, and
//! its caller waits. That costs two more system calls, so it is asked for only when something else could use the time.
//!
//! Invariant: a file's stream never holds input and output at once. Reading flushes first, and writing gives back what
//! was read ahead.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsRawFd, IntoRawFd, RawFd};
use std::rc::{Rc, Weak};
use std::time::Duration;

use monoruby_vm::Encoding;

use super::queue::Queue;
use crate::system::os::checked;

pub const BUFFER_SIZE: usize = 32 * 1024;

pub type SharedStream = Rc<RefCell<Stream>>;

#[derive(Default)]
pub struct Stream {
    /// `None` until it is opened, and once it is closed.
    file: Option<File>,
    pub was_opened: bool,
    pub readable: bool,
    pub writable: bool,
    /// Whether every write goes straight to the descriptor.
    pub sync: bool,
    /// Whether the descriptor is left open when the stream is closed.
    pub borrowed: bool,
    pub timeout: Option<Duration>,
    pub text: TextSettings,
    pub line_number: i64,
    pub input: Queue,
    pub output: Queue,
    /// How many threads are waiting for `output` to drain.
    pub flushers: usize,
    /// Whether the program has been told that `output` cannot be written.
    pub reported_failure: bool,
    is_regular: Cell<Option<bool>>,
    is_terminal: Cell<Option<bool>>,
}

#[derive(Clone, Copy, Default)]
pub struct TextSettings {
    pub external: Option<Encoding>,
    /// Whether all text goes through `IO#__decode_input`.
    pub decodes: bool,
    /// Whether all text goes through `IO#__encode_output`, and not only that in another encoding.
    pub encodes: bool,
}

thread_local! {
    /// Outside the VM, so that a process can flush them whatever state that is in.
    static STREAMS: RefCell<Vec<Weak<RefCell<Stream>>>> = const { RefCell::new(Vec::new()) };
}

/// Visits every stream, and returns the first error.
fn for_each_stream(visit: impl Fn(&mut Stream) -> io::Result<()>) -> io::Result<()> {
    let streams = STREAMS.with_borrow(|streams| streams.iter().filter_map(Weak::upgrade).collect::<Vec<_>>());
    let results = streams.iter().filter_map(|stream| Some(visit(&mut *stream.try_borrow_mut().ok()?)));
    results.fold(Ok(()), io::Result::and)
}

/// Writes out what every stream has buffered. It waits only for the standard streams, since this process may itself be
/// the reader of another.
pub fn flush_all() -> io::Result<()> {
    for_each_stream(|stream| stream.drain(stream.descriptor() <= 2))
}

/// As [`flush_all`], for a process that will not get another chance.
pub fn drain_all() -> io::Result<()> {
    for_each_stream(|stream| stream.drain(true))
}

/// For the child of a `fork`: what is still buffered is its parent's to write.
pub fn forget_output() {
    _ = for_each_stream(|stream| {
        stream.output.clear();
        stream.flushers = 0;
        Ok(())
    });
}

impl Stream {
    pub fn new_shared() -> SharedStream {
        let shared = SharedStream::default();
        STREAMS.with_borrow_mut(|streams| {
            if streams.len() == streams.capacity() {
                streams.retain(|stream| stream.strong_count() > 0);
                streams.reserve(streams.len());
            }
            streams.push(Rc::downgrade(&shared));
        });
        shared
    }

    pub fn open(&mut self, file: File, readable: bool, writable: bool) {
        (self.was_opened, self.sync, self.borrowed) = (true, file.as_raw_fd() == 2, false);
        self.file = Some(file);
        self.restart(readable, writable);
    }

    /// Forgets what was known of the file, now that the descriptor refers to another.
    pub fn restart(&mut self, readable: bool, writable: bool) {
        (self.readable, self.writable) = (readable, writable);
        (self.is_regular, self.is_terminal) = Default::default();
        self.input.clear();
    }

    #[inline]
    pub fn descriptor(&self) -> RawFd {
        self.file.as_ref().map_or(-1, File::as_raw_fd)
    }

    pub fn file(&self) -> io::Result<&File> {
        self.file.as_ref().ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF))
    }

    #[inline]
    fn remembered(&self, answer: &Cell<Option<bool>>, ask: fn(&File) -> bool) -> bool {
        answer.get().unwrap_or_else(|| {
            answer.set(Some(self.file.as_ref().is_some_and(ask)));
            answer.get() == Some(true)
        })
    }

    pub fn is_regular(&self) -> bool {
        self.remembered(&self.is_regular, |file| file.metadata().is_ok_and(|it| it.is_file()))
    }

    /// How many bytes the program has yet to read, if it is a regular file.
    pub fn bytes_left(&self) -> io::Result<Option<i64>> {
        if self.is_regular.get() == Some(false) {
            return Ok(None);
        }
        let metadata = self.file()?.metadata()?;
        self.is_regular.set(Some(metadata.is_file()));
        Ok(metadata.is_file().then(|| self.position().map_or(0, |position| metadata.len() as i64 - position)))
    }

    /// Whether output should be written at once, because the program asked for that or a terminal is watching.
    #[inline]
    pub fn is_unbuffered(&self) -> bool {
        self.sync || self.remembered(&self.is_terminal, File::is_terminal)
    }

    /// Fails with `WouldBlock` if a transfer would sleep. Otherwise it says whether a large one still could.
    pub fn check_ready(&self, events: i16) -> io::Result<bool> {
        if self.is_regular() || is_nonblocking(self.descriptor())? {
            return Ok(false);
        }
        if poll_one(self.descriptor(), events, 0)? { Ok(true) } else { Err(io::ErrorKind::WouldBlock.into()) }
    }

    /// Adds up to `most` bytes to the input, and none at the end of the file.
    pub fn fill(&mut self, most: usize, wary: bool) -> io::Result<usize> {
        if wary {
            self.check_ready(libc::POLLIN)?;
        }
        match &self.file {
            Some(file) => self.input.read_from(file, most),
            None => self.file().map(|_| 0),
        }
    }

    /// One `write`, past the buffer.
    pub fn write_once(&self, bytes: &[u8], wary: bool) -> io::Result<usize> {
        // A blocking pipe that is ready is sure to take only this much.
        let most = if wary && self.check_ready(libc::POLLOUT)? { libc::PIPE_BUF } else { usize::MAX };
        self.file()?.write(&bytes[..bytes.len().min(most)])
    }

    /// Writes some of the output. If that fails, all of it stays.
    pub fn flush_some(&mut self, wary: bool) -> io::Result<()> {
        let count = self.write_once(self.output.bytes(), wary)?;
        self.output.consume(count);
        self.reported_failure = false;
        Ok(())
    }

    /// Writes the output with no help from the VM, unless a thread is already waiting to.
    pub fn drain(&mut self, waits: bool) -> io::Result<()> {
        while !self.output.is_empty() && self.flushers == 0 && !self.reported_failure {
            match self.flush_some(!waits) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && waits => {
                    _ = poll_one(self.descriptor(), libc::POLLOUT, -1);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => result?,
            }
        }
        Ok(())
    }

    /// Moves a file's descriptor back to where the program has read up to. A pipe keeps its input instead.
    #[inline]
    pub fn unread_ahead(&mut self) {
        if !self.input.is_empty() && self.is_regular() {
            _ = self.seek(0, libc::SEEK_CUR);
        }
    }

    fn move_descriptor(&self, offset: i64, whence: i32) -> io::Result<i64> {
        // SAFETY: it takes no pointer.
        checked(unsafe { libc::lseek(self.descriptor(), offset, whence) })
    }

    pub fn position(&self) -> io::Result<i64> {
        Ok(self.move_descriptor(0, libc::SEEK_CUR)? - self.input.len() as i64)
    }

    pub fn seek(&mut self, offset: i64, whence: i32) -> io::Result<i64> {
        let unread = if whence == libc::SEEK_CUR { self.input.len() as i64 } else { 0 };
        let position = self.move_descriptor(offset.saturating_sub(unread), whence)?;
        self.input.clear();
        Ok(position)
    }

    /// Drops both buffers. The standard descriptors stay open, so that a later `open` cannot take their numbers.
    pub fn close(&mut self) -> io::Result<()> {
        (self.input, self.output) = Default::default();
        match self.file.take().map(File::into_raw_fd) {
            // SAFETY: the stream owned the descriptor, and has given it up.
            Some(descriptor @ 3..) if !self.borrowed => checked(unsafe { libc::close(descriptor) }).map(drop),
            _ => Ok(()),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        _ = self.drain(true);
        _ = self.close();
    }
}

fn status_flags(descriptor: RawFd) -> io::Result<i32> {
    // SAFETY: the command takes no argument.
    checked(unsafe { libc::fcntl(descriptor, libc::F_GETFL) })
}

pub fn is_nonblocking(descriptor: RawFd) -> io::Result<bool> {
    Ok(status_flags(descriptor)? & libc::O_NONBLOCK != 0)
}

/// It is async-signal-safe.
pub fn set_nonblocking(descriptor: RawFd, nonblocking: bool) -> io::Result<()> {
    let flags = status_flags(descriptor)?;
    if (flags & libc::O_NONBLOCK != 0) != nonblocking {
        // SAFETY: the command takes a number.
        checked(unsafe { libc::fcntl(descriptor, libc::F_SETFL, flags ^ libc::O_NONBLOCK) })?;
    }
    Ok(())
}

pub fn request(fd: RawFd, events: i16) -> libc::pollfd {
    libc::pollfd { fd, events, revents: 0 }
}

/// Whether the descriptor became ready in time. A negative time is for ever.
fn poll_one(descriptor: RawFd, events: i16, milliseconds: i32) -> io::Result<bool> {
    // SAFETY: there is one request.
    Ok(checked(unsafe { libc::poll(&mut request(descriptor, events), 1, milliseconds) })? > 0)
}
