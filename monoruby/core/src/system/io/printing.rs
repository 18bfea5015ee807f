//! `puts`, `print` and `p`. They go through the receiver's `write`, and skip the call while that is the builtin.

use monoruby_vm::{Array, Conversion, RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::globals::IoGlobals;
use super::write::flush;
use super::{Io, is_io};
use crate::text::transcode::transcode;

/// Sends text to an output, and then a newline if asked.
type TextWriter = fn(&mut Vm, Value, RString, bool) -> Result<()>;

#[ruby_method("IO", "<<")]
fn append(vm: &mut Vm, this: Value, object: Value) -> Result<Value> {
    vm.send(this, sym!("write"), &[object]).map(|_| this)
}

/// Writes `text`, and a newline unless it ends with one.
pub fn write_line(vm: &mut Vm, output: Value, text: Value) -> Result<()> {
    put_line(vm, output, text, write_text)
}

#[inline]
fn put_line(vm: &mut Vm, output: Value, text: Value, write: TextWriter) -> Result<()> {
    let text = vm.to_s(text)?;
    if text.encoding().unit_width() == 1 {
        return write(vm, output, text, !text.as_bytes(vm).ends_with(b"\n"));
    }
    let newline = RString::new(vm, "\n");
    let newline = transcode(vm, newline, text.encoding())?;
    write(vm, output, text, !text.as_bytes(vm).ends_with(newline.as_bytes(vm)))
}

fn write_text(vm: &mut Vm, output: Value, text: RString, newline: bool) -> Result<()> {
    if is_io(output) && vm.method_of(output, sym!("write")).is_some_and(|method| method.is_builtin()) {
        let io = Io::for_writing(vm, output)?;
        if !io.must_encode(text) && text.encoding().is_ascii_compatible() {
            return io.write(vm, &[text], if newline { b"\n" } else { b"" });
        }
    }
    send_text(vm, output, text, newline)
}

/// Calls the output's `write`, with the newline as a second argument if it takes one.
pub fn send_text(vm: &mut Vm, output: Value, text: RString, newline: bool) -> Result<()> {
    if !newline {
        return vm.send(output, sym!("write"), &[text.value()]).map(drop);
    }
    let parts = [text.value(), RString::new(vm, "\n").value()];
    let code = vm.method_of(output, sym!("write")).and_then(|method| method.code());
    let takes_several = code.is_none_or(|code| code.function().parameters.rest);
    parts.chunks(if takes_several { 2 } else { 1 }).try_for_each(|part| vm.send(output, sym!("write"), part).map(drop))
}

fn put_lines(vm: &mut Vm, output: Value, object: Value, write: TextWriter) -> Result<()> {
    let nested = if object.as_string().is_some() { None } else { vm.try_convert(object, Conversion::TO_ARY)? };
    let Some(array) = nested else { return put_line(vm, output, object, write) };
    let put_items = |vm: &mut Vm| array.iter().try_for_each(|item| put_lines(vm, output, item, write));
    if vm.guard_recursion(sym!("puts"), array.value(), output, put_items)?.is_none() {
        let marker = RString::new(vm, "[...]");
        write(vm, output, marker, true)?;
    }
    Ok(())
}

pub fn puts_with(vm: &mut Vm, output: Value, objects: &[Value], write: TextWriter) -> Result<()> {
    if objects.is_empty() {
        let newline = RString::new(vm, "\n");
        return write(vm, output, newline, false);
    }
    objects.iter().try_for_each(|&object| put_lines(vm, output, object, write))
}

pub fn print_with(vm: &mut Vm, output: Value, objects: &[Value], write: TextWriter) -> Result<()> {
    if objects.is_empty() {
        let last_line = vm.last_line();
        return print_with(vm, output, &[last_line], write);
    }
    let &mut IoGlobals { field_separator, record_separator, .. } = vm.state();
    let put = |vm: &mut Vm, object: Value| match object.as_string() {
        Some(text) => write(vm, output, text, false),
        None => append(vm, output, object).map(drop),
    };
    for (index, &object) in objects.iter().enumerate() {
        if index > 0 && !field_separator.is_nil() {
            put(vm, field_separator)?;
        }
        put(vm, object)?;
    }
    record_separator.non_nil().map_or(Ok(()), |separator| put(vm, separator))
}

#[ruby_method("IO", "puts")]
#[primitive("io_puts")]
fn puts(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    puts_with(vm, this, objects, write_text)
}

#[ruby_method("IO", "print")]
#[primitive("io_print")]
fn print(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    print_with(vm, this, objects, write_text)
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
        // Unlike `puts`, it shows even if the program then hangs or is killed.
        if is_io(output) {
            flush(vm, output)?;
        }
    }
    match objects {
        [] | [_] => Ok(objects.first().copied().into()),
        _ => Array::from_slice(vm, objects).map(Array::value),
    }
}
