//! IO. Rust moves the bytes; `startup/io/` reads modes and options, and has the methods that yield.
//!
//! Other threads run whenever an IO waits, and may use or close it. So no borrow of a stream outlasts one system call,
//! and whatever was learnt from its buffers before a wait is looked at again after it.

mod buffer;
mod control;
mod globals;
mod lines;
mod open;
mod printing;
mod queue;
mod read;
mod read_text;
mod readiness;
mod stream;
mod write;

use std::fs::File;
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::fd::FromRawFd;

use monoruby_vm::{Allocator, Class, FromValue, Native, NativeData, RString, Raised, Result, Value, Vm, sym};

use super::errno::{OrRaise, os_error};
use super::os::{checked, retry};
pub use globals::define_argf;
pub use lines::{Ending, LineFormat};
pub use printing::{print_with, puts_with, send_text, write_line};
pub use read::{end_of_file, output_buffer};
use stream::{SharedStream, Stream};
pub use stream::{drain_all, flush_all, forget_output, is_nonblocking, set_nonblocking};

/// The data of an IO object.
struct Handle(SharedStream);

impl NativeData for Handle {}

/// An IO object that was open when it was looked at.
pub struct Io {
    object: Value,
    stream: SharedStream,
}

pub(super) fn define(vm: &mut Vm) {
    let io = vm.define_class("IO", vm.classes.object);
    let allocate = |vm: &mut Vm, class| Ok(Native::new(vm, class, Handle(Stream::new_shared())).value());
    io.data().allocator.set(Allocator::Custom(allocate));
    vm.mix_in(io, vm.classes.enumerable, false);
    vm.define_class("EOFError", vm.classes.io_error);
    globals::define(vm, io);
}

fn new_io(vm: &mut Vm, class: Class, file: File, writable: bool, path: &str) -> Value {
    let stream = Stream::new_shared();
    stream.borrow_mut().open(file, !writable, writable);
    let object = Native::new(vm, class, Handle(stream)).value();
    let path = RString::new(vm, path);
    vm.set_field(object, sym!("%path"), path.value());
    object
}

/// `DATA`: the main program's file, open at `offset`. A program that came from no file gets one in memory.
pub(super) fn data_section(vm: &mut Vm, path: &str, text: &[u8], offset: usize) -> Result<Value> {
    let open = || {
        let mut file = if path != "-" && path != "-e" && std::path::Path::new(path).is_file() {
            File::open(path)?
        } else {
            // SAFETY: the name is a C string, and the new descriptor has no other owner.
            let mut file =
                unsafe { File::from_raw_fd(checked(libc::memfd_create(c"DATA".as_ptr(), libc::MFD_CLOEXEC))?) };
            file.write_all(text)?;
            file
        };
        // Counted from the end, since `-x` and `-n` change the text before it.
        file.seek(SeekFrom::End(offset as i64 - text.len() as i64)).map(|_| file)
    };
    let file = open().or_raise(vm)?;
    let class = vm.class_named("File").unwrap_or(vm.classes.object);
    Ok(new_io(vm, class, file, false, path))
}

impl Io {
    /// The IO, in any state.
    #[inline]
    fn allocated(vm: &mut Vm, object: Value) -> Result<Io> {
        let handle = object.as_native::<Handle>().ok_or_else(|| vm.wrong_type_error(object, "File"))?;
        Ok(Io { object, stream: handle.get(vm).0.clone() })
    }

    /// The IO, whether it is open or closed.
    #[inline]
    fn initialized(vm: &mut Vm, object: Value) -> Result<Io> {
        let io = Io::allocated(vm, object)?;
        if io.stream.borrow().was_opened { Ok(io) } else { Err(vm.io_error("uninitialized stream")) }
    }

    /// The IO that takes `object`'s output: the two directions of a duplex pipe are two streams.
    fn output_side(vm: &mut Vm, object: Value) -> Result<Io> {
        let writer = vm.ivar(object, sym!("%writer")).and_then(Value::non_nil);
        Io::from_value(vm, writer.unwrap_or(object))
    }

    #[inline]
    pub fn descriptor(&self) -> i32 {
        self.stream.borrow().descriptor()
    }

    pub fn has_buffered_input(&self) -> bool {
        !self.stream.borrow().input.is_empty()
    }

    /// Runs a system call that does not wait, once any buffered output is written.
    pub fn with_file<T>(&self, vm: &mut Vm, mut call: impl FnMut(&File) -> io::Result<T>) -> Result<T> {
        self.call(vm, "", |stream| call(stream.file()?))
    }

    /// As `with_file`, on the stream. `site` is as for [`os_error`].
    fn call<T>(&self, vm: &mut Vm, site: &str, mut call: impl FnMut(&mut Stream) -> io::Result<T>) -> Result<T> {
        self.settle(vm)?;
        retry(vm, || call(&mut self.stream.borrow_mut()))?.map_err(|error| self.failure(vm, &error, site))
    }

    #[cold]
    fn failure(&self, vm: &mut Vm, error: &io::Error, site: &str) -> Raised {
        if self.descriptor() < 0 && site != open::CLOSING {
            return vm.io_error("closed stream");
        }
        let path = vm.ivar(self.object, sym!("%path")).and_then(Value::as_string).map(RString::to_string_lossy);
        let raised = os_error(vm, error, if path.is_some() { site } else { "" }, &path.unwrap_or_default());
        if let (ErrorKind::BrokenPipe, 1 | 2, monoruby_vm::Unwind::Raise(exception)) =
            (error.kind(), self.descriptor(), vm.unwinding)
        {
            // Left uncaught, it ends the program as quietly as the signal would have.
            vm.set_field(exception, sym!("%signo"), Value::fixnum(libc::SIGPIPE.into()));
        }
        raised
    }
}

/// Whether the value is an IO, with no conversion.
pub fn is_io(value: Value) -> bool {
    value.as_native::<Handle>().is_some()
}

impl FromValue for Io {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Io> {
        let io = Io::initialized(vm, value)?;
        if io.descriptor() < 0 { Err(vm.io_error("closed stream")) } else { Ok(io) }
    }
}
