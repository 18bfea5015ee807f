//! Output. `puts`, `print` and `p` go through the receiver's `write`, and skip the call while that is the builtin.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileExt;

use monoruby_vm::{Array, Conversion, FromValue, RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::globals::IoGlobals;
use super::stream::Stream;
use super::{Handle, Io};

impl Io {
    pub fn for_writing(vm: &mut Vm, object: Value) -> Result<Io> {
        // The two directions of a duplex pipe are two streams.
        let object = vm.ivar(object, sym!("%writer")).and_then(Value::non_nil).unwrap_or(object);
        let io = Io::from_value(vm, object)?;
        if io.stream.borrow().writable { Ok(io) } else { Err(vm.io_error("not opened for writing")) }
    }

    /// Returns the number of bytes.
    fn write(&self, vm: &mut Vm, mut text: RString, newline: bool) -> Result<usize> {
        let mut ending: &[u8] = if newline { b"\n" } else { b"" };
        if vm.ivar(self.object, sym!("%converts")).is_some_and(Value::is_truthy) {
            let converted = vm.send(self.object, sym!("__encode_output"), &[text.value(), newline.into()])?;
            (text, ending) = (RString::from_value(vm, converted)?, b"");
        }
        let buffer = |stream: &mut Stream| stream.buffer(text.as_bytes(vm)).and_then(|_| stream.buffer(ending));
        let due = buffer(&mut self.stream.borrow_mut()).map_err(|_| vm.no_memory_error())?;
        if due {
            self.flush(vm)?;
        }
        Ok(text.len() + ending.len())
    }

    pub(super) fn flush(&self, vm: &mut Vm) -> Result<()> {
        if self.descriptor() == 2 {
            // Where both go to one place, an error belongs after the output that came before it.
            _ = flush_standard_output(vm);
        }
        self.call(vm, "io_write", Stream::flush)
    }
}

pub(super) fn flush_standard_output(vm: &mut Vm) -> std::io::Result<()> {
    let handle = vm.state::<IoGlobals>().original_output.as_native::<Handle>();
    handle.and_then(|handle| handle.get(vm).0.as_ref()).map_or(Ok(()), |stream| stream.borrow_mut().flush())
}

#[ruby_method("IO", "write")]
fn write(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<usize> {
    let mut total = 0;
    for &object in objects {
        let text = vm.to_s(object)?;
        if !text.is_empty() || objects.len() > 1 {
            total += Io::for_writing(vm, this)?.write(vm, text, false)?;
        }
    }
    Ok(total)
}

#[ruby_method("IO", "<<")]
fn append(vm: &mut Vm, this: Value, object: Value) -> Result<Value> {
    vm.send(this, sym!("write"), &[object]).map(|_| this)
}

#[ruby_method("IO", "flush")]
fn flush(vm: &mut Vm, this: Value) -> Result<Value> {
    let writer = vm.ivar(this, sym!("%writer")).and_then(Value::non_nil).unwrap_or(this);
    let io = Io::from_value(vm, writer)?;
    io.stream.borrow_mut().unread_ahead();
    io.flush(vm).map(|()| this)
}

#[ruby_method("IO", "sync")]
fn sync(_vm: &Vm, this: Io) -> bool {
    this.stream.borrow().sync
}

#[ruby_method("IO", "sync=")]
fn set_sync(_vm: &Vm, this: Io, sync: Value) -> Value {
    this.stream.borrow_mut().sync = sync.is_truthy();
    sync
}

/// Writes `text`, and a newline unless it ends with one.
pub fn write_line(vm: &mut Vm, output: Value, text: Value) -> Result<()> {
    let text = vm.to_s(text)?;
    write_text(vm, output, text, !text.as_bytes(vm).ends_with(b"\n"))
}

fn write_text(vm: &mut Vm, output: Value, text: RString, newline: bool) -> Result<()> {
    let method = vm.method_of(output, sym!("write"));
    if output.as_native::<Handle>().is_some() && method.is_some_and(|method| method.is_builtin()) {
        return Io::for_writing(vm, output)?.write(vm, text, newline).map(drop);
    }
    if !newline {
        return vm.send(output, sym!("write"), &[text.value()]).map(drop);
    }
    let parts = [text.value(), RString::new(vm, "\n").value()];
    let takes_several = method.and_then(|method| method.code()).is_none_or(|code| code.function().parameters.rest);
    parts.chunks(if takes_several { 2 } else { 1 }).try_for_each(|part| vm.send(output, sym!("write"), part).map(drop))
}

fn put_lines(vm: &mut Vm, output: Value, object: Value) -> Result<()> {
    let nested = if object.as_string().is_some() { None } else { vm.try_convert(object, Conversion::TO_ARY)? };
    let Some(array) = nested else { return write_line(vm, output, object) };
    let put_items = |vm: &mut Vm| array.iter().try_for_each(|item| put_lines(vm, output, item));
    if vm.guard_recursion(sym!("puts"), array.value(), output, put_items)?.is_none() {
        let marker = RString::new(vm, "[...]");
        write_text(vm, output, marker, true)?;
    }
    Ok(())
}

#[ruby_method("IO", "puts")]
#[primitive("io_puts")]
fn puts(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    if objects.is_empty() {
        let newline = RString::new(vm, "\n");
        return write_text(vm, this, newline, false);
    }
    objects.iter().try_for_each(|&object| put_lines(vm, this, object))
}

#[ruby_method("IO", "print")]
#[primitive("io_print")]
fn print(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    let last_line;
    let objects = if objects.is_empty() {
        last_line = [vm.last_line()];
        &last_line
    } else {
        objects
    };
    let &mut IoGlobals { field_separator, record_separator, .. } = vm.state();
    for (index, &object) in objects.iter().enumerate() {
        if index > 0 && !field_separator.is_nil() {
            append(vm, this, field_separator)?;
        }
        append(vm, this, object)?;
    }
    record_separator.non_nil().map_or(Ok(()), |separator| append(vm, this, separator).map(drop))
}

#[ruby_method("Kernel", "puts", module_function)]
fn kernel_puts(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<Value> {
    let output = vm.state::<IoGlobals>().output;
    // An object that has only `write` gets here through the `puts` that it inherits.
    if this == output {
        return puts(vm, output, objects).map(|()| Value::NIL);
    }
    vm.send(output, sym!("puts"), objects)
}

#[ruby_method("Kernel", "print", module_function)]
fn kernel_print(vm: &mut Vm, _this: Value, objects: &[Value]) -> Result<()> {
    let output = vm.state::<IoGlobals>().output;
    print(vm, output, objects)
}

#[ruby_method("Kernel", "p", module_function)]
fn p(vm: &mut Vm, _this: Value, objects: &[Value]) -> Result<Value> {
    for &object in objects {
        let shown = vm.send(object, sym!("inspect"), &[])?;
        let shown = vm.to_s(shown)?;
        let output = vm.state::<IoGlobals>().output;
        write_text(vm, output, shown, true)?;
        // The real standard output is flushed on every way out, so only a stand-in needs it now.
        if super::is_io(output) && output != vm.state::<IoGlobals>().original_output {
            flush(vm, output)?;
        }
    }
    match objects {
        [] | [_] => Ok(objects.first().copied().into()),
        _ => Array::from_slice(vm, objects).map(Array::value),
    }
}

/// One unbuffered write, at `offset` unless that is nil. Returns nil if the descriptor is non-blocking and full.
#[primitive]
fn io_write_once(vm: &mut Vm, io: Value, text: RString, offset: Value) -> Result<Option<usize>> {
    let offset = offset.non_nil().map(|offset| i64::from_value(vm, offset)).transpose()?;
    let (io, bytes) = (Io::for_writing(vm, io)?, text.as_bytes(vm).to_vec());
    io.stream.borrow_mut().unread_ahead();
    io.with_file(vm, |mut file| {
        let written = match offset {
            Some(offset) => file.write_at(&bytes, offset as u64),
            None => file.write(&bytes),
        };
        written.map(Some).or_else(|error| if error.kind() == ErrorKind::WouldBlock { Ok(None) } else { Err(error) })
    })
}
