//! A terminal's modes and size. `startup/deferred/io_console.rb` has the methods of IO.

use std::ffi::CStr;
use std::os::fd::AsRawFd;
use std::{io, mem};

use libc::{ECHO, ECHOE, ECHOK, ECHONL, termios};
use monoruby_core::system::io::Io;
use monoruby_core::system::os::{Int, checked};
use monoruby_vm::{Allocator, Array, Class, Native, NativeData, Result, Value, Vm, library, primitive, ruby_method};

library!("io/console", define);

#[derive(Clone, Copy)]
struct ConsoleMode(termios);

impl NativeData for ConsoleMode {}

fn blank_mode(vm: &mut Vm, class: Class) -> Native<ConsoleMode> {
    // SAFETY: zeroes are a valid `termios`.
    Native::new(vm, class, ConsoleMode(unsafe { mem::zeroed() }))
}

fn define(vm: &mut Vm) -> Result<()> {
    let class = vm.define_class("IO::ConsoleMode", vm.classes.object);
    class.data().allocator.set(Allocator::Custom(|vm, class| Ok(blank_mode(vm, class).value())));
    vm.undefine_singleton_method(class, monoruby_vm::sym!("new"));
    Ok(())
}

/// Makes a C call on the descriptor.
fn call(vm: &mut Vm, io: &Io, mut call: impl FnMut(i32) -> i32) -> Result<()> {
    io.with_file(vm, |file| checked(call(file.as_raw_fd())).map(drop))
}

#[ruby_method("IO", "console_mode")]
fn mode(vm: &mut Vm, this: Io) -> Result<Native<ConsoleMode>> {
    let object = blank_mode(vm, vm.class_named("IO::ConsoleMode").unwrap_or(vm.classes.object));
    let mut mode = *object.get(vm);
    // SAFETY: the call fills in one `termios`.
    call(vm, &this, |terminal| unsafe { libc::tcgetattr(terminal, &mut mode.0) })?;
    *object.get_mut(vm) = mode;
    Ok(object)
}

#[ruby_method("IO", "console_mode=")]
fn set_mode(vm: &mut Vm, this: Io, object: Native<ConsoleMode>) -> Result<Native<ConsoleMode>> {
    let mode = *object.get(vm);
    // SAFETY: the call reads one `termios`.
    call(vm, &this, |terminal| unsafe { libc::tcsetattr(terminal, libc::TCSANOW, &mode.0) }).map(|()| object)
}

#[ruby_method("IO::ConsoleMode", "initialize_copy", private)]
fn copy_mode(vm: &mut Vm, this: Native<ConsoleMode>, other: Native<ConsoleMode>) {
    *this.get_mut(vm) = *other.get(vm);
}

#[ruby_method("IO::ConsoleMode", "echo=")]
fn set_echo(vm: &mut Vm, this: Native<ConsoleMode>, echoes: bool) {
    let flags = &mut this.get_mut(vm).0.c_lflag;
    *flags = if echoes { *flags | ECHO | ECHONL } else { *flags & !(ECHO | ECHONL) };
}

#[primitive]
fn console_echoes(vm: &Vm, mode: Native<ConsoleMode>) -> bool {
    mode.get(vm).0.c_lflag & ECHO != 0
}

/// A read waits for `least` bytes or `tenths` of a second. With `interrupts`, keys such as ^C still send signals.
#[primitive]
fn console_make_raw(vm: &mut Vm, mode: Native<ConsoleMode>, least: Int, tenths: Int, interrupts: bool) {
    let mode = &mut mode.get_mut(vm).0;
    // SAFETY: the call changes one `termios`.
    unsafe { libc::cfmakeraw(mode) };
    mode.c_lflag &= !(ECHOE | ECHOK);
    (mode.c_cc[libc::VMIN], mode.c_cc[libc::VTIME]) = (least.0.clamp(0, 255) as u8, tenths.0.clamp(0, 255) as u8);
    if interrupts {
        mode.c_iflag |= libc::BRKINT;
        mode.c_lflag |= libc::ISIG;
        mode.c_oflag |= libc::OPOST;
    }
}

#[primitive]
fn console_make_cooked(vm: &mut Vm, mode: Native<ConsoleMode>) {
    let mode = &mut mode.get_mut(vm).0;
    mode.c_iflag |= libc::BRKINT | libc::ISTRIP | libc::ICRNL | libc::IXON;
    mode.c_oflag |= libc::OPOST;
    mode.c_lflag |= ECHO | ECHOE | ECHOK | ECHONL | libc::ICANON | libc::ISIG | libc::IEXTEN;
}

#[ruby_method("IO", "winsize")]
fn size(vm: &mut Vm, this: Io) -> Result<Array> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the request fills in one `winsize`.
    call(vm, &this, |terminal| unsafe { libc::ioctl(terminal, libc::TIOCGWINSZ, &raw mut size) })?;
    Ok(Array::of(vm, [size.ws_row, size.ws_col].map(|it| Value::fixnum(it.into()))))
}

#[primitive]
fn console_resize(vm: &mut Vm, io: Io, rows: Int, columns: Int, width: Int, height: Int) -> Result<()> {
    let [ws_row, ws_col, ws_xpixel, ws_ypixel] = [rows, columns, width, height].map(|it| it.0 as u16);
    let size = libc::winsize { ws_row, ws_col, ws_xpixel, ws_ypixel };
    // SAFETY: the request reads one `winsize`.
    call(vm, &io, |terminal| unsafe { libc::ioctl(terminal, libc::TIOCSWINSZ, &raw const size) })
}

/// Discards what the terminal has not yet delivered.
#[primitive]
fn console_discard(vm: &mut Vm, io: Io, input: bool, output: bool) -> Result<()> {
    let queue = match (input, output) {
        (true, true) => libc::TCIOFLUSH,
        (true, false) => libc::TCIFLUSH,
        _ => libc::TCOFLUSH,
    };
    // SAFETY: it takes no pointer.
    call(vm, &io, |terminal| unsafe { libc::tcflush(terminal, queue) })
}

#[ruby_method("IO", "ttyname")]
fn name(vm: &mut Vm, this: Io) -> Result<Option<String>> {
    let mut name = [0u8; 256];
    this.with_file(vm, |file| {
        // SAFETY: the call is told the buffer's length.
        match unsafe { libc::ttyname_r(file.as_raw_fd(), name.as_mut_ptr().cast(), name.len()) } {
            0 => Ok(CStr::from_bytes_until_nul(&name).ok().map(|it| it.to_string_lossy().into_owned())),
            libc::ENOTTY => Ok(None),
            number => Err(io::Error::from_raw_os_error(number)),
        }
    })
}
