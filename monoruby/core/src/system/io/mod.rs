//! IO. Rust moves the bytes; `startup/io/` reads the many forms of arguments.

mod control;
mod globals;
mod open;
mod read;
mod stream;
mod string_io;
mod write;

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::os::fd::{AsRawFd, FromRawFd};

use monoruby_vm::{Allocator, Class, FromValue, Native, NativeData, RString, Result, Value, Vm, sym};

use super::errno::{OrRaise, os_error};
use super::os::{checked, retry};
pub use globals::define_argf;
pub use stream::flush_all;
use stream::{SharedStream, Stream};
pub use write::write_line;

/// The data of an IO object: nothing until it is initialised.
struct Handle(Option<SharedStream>);

impl NativeData for Handle {}

/// An IO object that is open.
pub struct Io {
    object: Value,
    stream: SharedStream,
}

pub(super) fn define(vm: &mut Vm) {
    let io = vm.define_class("IO", vm.classes.object);
    io.data().allocator.set(Allocator::Custom(|vm, class| Ok(Native::new(vm, class, Handle(None)).value())));
    vm.mix_in(io, vm.classes.enumerable, false);
    vm.define_class("EOFError", vm.classes.io_error);
    globals::define(vm, io);
}

fn new_io(vm: &mut Vm, class: Class, stream: Stream, path: &str) -> Value {
    let object = Native::new(vm, class, Handle(Some(stream.share()))).value();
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
    let mut stream = Stream::default();
    (stream.file, stream.readable) = (Some(open().or_raise(vm)?), true);
    let class = vm.class_named("File").unwrap_or(vm.classes.object);
    Ok(new_io(vm, class, stream, path))
}

impl Io {
    /// The IO, whether it is open or closed.
    fn initialized(vm: &mut Vm, object: Value) -> Result<Io> {
        let handle = object.as_native::<Handle>().ok_or_else(|| vm.wrong_type_error(object, "File"))?;
        let stream = handle.get(vm).0.clone().ok_or_else(|| vm.io_error("uninitialized stream"))?;
        Ok(Io { object, stream })
    }

    pub fn descriptor(&self) -> i32 {
        self.stream.borrow().file.as_ref().map_or(-1, File::as_raw_fd)
    }

    /// Runs a system call on the descriptor, once any buffered output is written.
    pub fn with_file<T>(&self, vm: &mut Vm, mut call: impl FnMut(&File) -> io::Result<T>) -> Result<T> {
        self.call(vm, "", |stream| stream.flush().and_then(|()| call(stream.file()?)))
    }

    /// Works on the stream until no signal interrupts, and raises any error. `site` is as for [`os_error`].
    fn call<T>(&self, vm: &mut Vm, site: &str, mut call: impl FnMut(&mut Stream) -> io::Result<T>) -> Result<T> {
        let error = match retry(vm, || call(&mut self.stream.borrow_mut()))? {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        let path = vm.ivar(self.object, sym!("%path")).and_then(Value::as_string).map(RString::to_string_lossy);
        let raised = os_error(vm, &error, if path.is_some() { site } else { "" }, &path.unwrap_or_default());
        if let (io::ErrorKind::BrokenPipe, 1 | 2, monoruby_vm::Unwind::Raise(exception)) =
            (error.kind(), self.descriptor(), vm.unwinding)
        {
            // Left uncaught, it ends the program as quietly as the signal would have.
            vm.set_field(exception, sym!("%signo"), Value::fixnum(libc::SIGPIPE.into()));
        }
        Err(raised)
    }
}

/// Whether the value is an IO, with no conversion.
pub fn is_io(value: Value) -> bool {
    value.as_native::<Handle>().is_some()
}

impl FromValue for Io {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Io> {
        let io = Io::initialized(vm, value)?;
        if io.descriptor() < 0 { Err(vm.io_error("closed stream")) } else { Ok(io) }
    }
}
