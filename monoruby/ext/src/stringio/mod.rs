//! StringIO: a String that is read and written as a file is. `startup/deferred/stringio.rb` reads modes and has the
//! methods that yield.
//!
//! The program can change the String at any call, so the position may lie past its end, and each step measures it anew.

mod read;
mod write;

use monoruby_core::system::errno::os_error;
use monoruby_core::system::os::Int;
use monoruby_core::text::encoding::{default_external, encoding_object, to_encoding};
use monoruby_vm::{
    Allocator, Conversion, Encoding, FromValue, Native, NativeData, RString, Raised, Result, Tracer, Value, Vm,
    library, primitive, ruby_method, sym,
};

library!("stringio", define);

fn define(vm: &mut Vm) -> Result<()> {
    let class = vm.define_class("StringIO", vm.classes.object);
    class.data().allocator.set(Allocator::Custom(|vm, class| Ok(Native::new(vm, class, StringIO::default()).value())));
    Ok(())
}

/// What copies of a StringIO share.
#[derive(Clone, Copy, Default)]
struct Cursor {
    string: Option<RString>,
    position: usize,
    line_number: i64,
    encoding: Option<Encoding>,
    /// As for `open`.
    flags: i32,
}

#[allow(clippy::upper_case_acronyms, reason = "a TypeError shows this name")]
#[derive(Default)]
struct StringIO {
    /// The object whose `cursor` this one uses: itself, or the one that it copies. `None` until it is initialised.
    owner: Option<Native<StringIO>>,
    cursor: Cursor,
    readable: bool,
    writable: bool,
}

impl NativeData for StringIO {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.owner);
        tracer.mark(self.cursor.string);
    }
}

/// A StringIO that is initialised.
#[derive(Clone, Copy)]
struct Stream {
    object: Native<StringIO>,
    owner: Native<StringIO>,
}

impl FromValue for Stream {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Stream> {
        let object = Native::<StringIO>::from_value(vm, value)?;
        let owner = object.get(vm).owner.ok_or_else(|| vm.io_error("uninitialized stream"))?;
        Ok(Stream { object, owner })
    }
}

impl Stream {
    #[inline]
    fn cursor(self, vm: &Vm) -> Cursor {
        self.owner.get(vm).cursor
    }

    #[inline]
    fn cursor_mut(self, vm: &mut Vm) -> &mut Cursor {
        &mut self.owner.get_mut(vm).cursor
    }

    #[inline]
    fn is_readable(self, vm: &Vm) -> bool {
        self.object.get(vm).readable && self.cursor(vm).flags & libc::O_ACCMODE != libc::O_WRONLY
    }

    #[inline]
    fn is_writable(self, vm: &Vm) -> bool {
        self.object.get(vm).writable && self.cursor(vm).flags & libc::O_ACCMODE != libc::O_RDONLY
    }
}

impl Cursor {
    fn len(self) -> usize {
        self.string.map_or(0, RString::len)
    }

    #[inline]
    fn text_encoding(self) -> Encoding {
        self.encoding.or(self.string.map(RString::encoding)).unwrap_or(Encoding::BINARY)
    }
}

fn system_error(vm: &mut Vm, number: i32, detail: &str) -> Raised {
    os_error(vm, &std::io::Error::from_raw_os_error(number), "", detail)
}

fn optional_string(vm: &mut Vm, string: Value) -> Result<Option<RString>> {
    string.non_nil().map(|string| RString::from_value(vm, string)).transpose()
}

fn default_flags(string: Option<RString>) -> i32 {
    if string.is_some_and(|it| it.value().is_frozen()) { libc::O_RDONLY } else { libc::O_RDWR }
}

#[primitive]
fn string_io_empty(vm: &mut Vm) -> Result<RString> {
    let encoding = default_external(vm);
    RString::with_capacity(vm, 0, encoding)
}

/// `flags` and `encoding` may be nil.
#[primitive]
fn string_io_open(vm: &mut Vm, object: Native<StringIO>, string: Value, flags: Value, encoding: Value) -> Result<()> {
    let string = optional_string(vm, string)?;
    let flags = flags.as_fixnum().map_or(default_flags(string), |it| it as i32);
    let encoding = encoding.non_nil().map(|it| to_encoding(vm, it)).transpose()?;
    let access = flags & libc::O_ACCMODE;
    if default_flags(string) == libc::O_RDONLY && access != libc::O_RDONLY {
        return Err(system_error(vm, libc::EACCES, ""));
    }
    if let Some(string) = string.filter(|_| flags & libc::O_TRUNC != 0) {
        vm.check_frozen(string)?;
        string.resize(vm, 0)?;
    }
    let data = object.get_mut(vm);
    (data.readable, data.writable) = (access != libc::O_WRONLY, access != libc::O_RDONLY);
    let owner = *data.owner.get_or_insert(object);
    owner.get_mut(vm).cursor = Cursor { string, encoding, flags, ..Cursor::default() };
    Ok(())
}

#[primitive]
fn string_io_open_both_ways(vm: &mut Vm, this: Stream) {
    this.cursor_mut(vm).flags = this.cursor(vm).flags & !libc::O_ACCMODE | libc::O_RDWR;
    let data = this.object.get_mut(vm);
    (data.readable, data.writable) = (true, true);
}

#[ruby_method("StringIO", "initialize_copy", private)]
#[primitive("string_io_share")]
fn share(vm: &mut Vm, this: Native<StringIO>, other: Value) -> Result<Native<StringIO>> {
    let conversion = Conversion { class: "StringIO", method: || sym!("to_strio"), cast: Value::as_native::<StringIO> };
    let Some(converted) = vm.try_convert(other, conversion)? else {
        return Err(vm.type_error(format!("can't convert {} into StringIO", vm.type_name_of(other))));
    };
    let other = Stream::from_value(vm, converted.value())?;
    let access = (other.is_readable(vm), other.is_writable(vm));
    let data = this.get_mut(vm);
    (data.owner, (data.readable, data.writable)) = (Some(other.owner), access);
    Ok(this)
}

#[ruby_method("StringIO", "string")]
fn string(vm: &Vm, this: Stream) -> Option<RString> {
    this.cursor(vm).string
}

#[ruby_method("StringIO", "string=")]
fn set_string(vm: &mut Vm, this: Stream, string: Value) -> Result<Option<RString>> {
    let string = optional_string(vm, string)?;
    let cursor = this.cursor_mut(vm);
    *cursor = Cursor { string, flags: default_flags(string), encoding: cursor.encoding, ..Cursor::default() };
    Ok(string)
}

/// What the end of `StringIO.open`'s block does.
#[primitive]
fn string_io_release(vm: &mut Vm, this: Stream) {
    this.cursor_mut(vm).string = None;
    close(vm, this);
}

#[ruby_method("StringIO", "size", "length")]
fn size(vm: &Vm, this: Stream) -> usize {
    this.cursor(vm).len()
}

#[ruby_method("StringIO", "lineno")]
fn line_number(vm: &Vm, this: Stream) -> i64 {
    this.cursor(vm).line_number
}

#[ruby_method("StringIO", "lineno=")]
fn set_line_number(vm: &mut Vm, this: Stream, number: i64) -> i64 {
    this.cursor_mut(vm).line_number = number;
    number
}

#[ruby_method("StringIO", "pos", "tell")]
fn position(vm: &Vm, this: Stream) -> usize {
    this.cursor(vm).position
}

#[ruby_method("StringIO", "pos=")]
fn set_position(vm: &mut Vm, this: Stream, position: i64) -> Result<i64> {
    this.cursor_mut(vm).position = usize::try_from(position).map_err(|_| system_error(vm, libc::EINVAL, ""))?;
    Ok(position)
}

#[ruby_method("StringIO", "rewind")]
fn rewind(vm: &mut Vm, this: Stream) -> i64 {
    let cursor = this.cursor_mut(vm);
    (cursor.position, cursor.line_number) = (0, 0);
    0
}

#[ruby_method("StringIO", "seek")]
fn seek(vm: &mut Vm, this: Stream, offset: i64, whence: Option<Value>) -> Result<i64> {
    if is_closed(vm, this) {
        return Err(vm.io_error("closed stream"));
    }
    let base = match whence.and_then(Value::non_nil).map_or(Ok(Int(libc::SEEK_SET)), |it| Int::from_value(vm, it))?.0 {
        libc::SEEK_SET => 0,
        libc::SEEK_CUR => this.cursor(vm).position,
        libc::SEEK_END => this.cursor(vm).len(),
        _ => return Err(system_error(vm, libc::EINVAL, "Invalid whence")),
    };
    set_position(vm, this, offset.checked_add(base as i64).unwrap_or(-1)).map(|_| 0)
}

#[ruby_method("StringIO", "close")]
fn close(vm: &mut Vm, this: Stream) {
    let data = this.object.get_mut(vm);
    (data.readable, data.writable) = (false, false);
}

#[ruby_method("StringIO", "close_read")]
fn close_read(vm: &mut Vm, this: Stream) -> Result<()> {
    if this.cursor(vm).flags & libc::O_ACCMODE == libc::O_WRONLY {
        return Err(vm.io_error("closing non-duplex IO for reading"));
    }
    this.object.get_mut(vm).readable = false;
    Ok(())
}

#[ruby_method("StringIO", "close_write")]
fn close_write(vm: &mut Vm, this: Stream) -> Result<()> {
    if this.cursor(vm).flags & libc::O_ACCMODE == libc::O_RDONLY {
        return Err(vm.io_error("closing non-duplex IO for writing"));
    }
    this.object.get_mut(vm).writable = false;
    Ok(())
}

#[ruby_method("StringIO", "closed?")]
fn is_closed(vm: &Vm, this: Stream) -> bool {
    !this.is_readable(vm) && !this.is_writable(vm)
}

#[ruby_method("StringIO", "closed_read?")]
fn is_closed_for_reading(vm: &Vm, this: Stream) -> bool {
    !this.is_readable(vm)
}

#[ruby_method("StringIO", "closed_write?")]
fn is_closed_for_writing(vm: &Vm, this: Stream) -> bool {
    !this.is_writable(vm)
}

#[ruby_method("StringIO", "external_encoding")]
fn external_encoding(vm: &mut Vm, this: Stream) -> Option<Value> {
    let cursor = this.cursor(vm);
    cursor.encoding.or(cursor.string.map(RString::encoding)).map(|it| encoding_object(vm, it))
}

/// With `relabels`, a String that can be written takes the encoding too.
#[primitive]
fn string_io_set_encoding(vm: &mut Vm, this: Stream, encoding: Value, relabels: bool) -> Result<()> {
    let encoding = to_encoding(vm, encoding)?;
    this.cursor_mut(vm).encoding = Some(encoding);
    if let Some(string) =
        this.cursor(vm).string.filter(|it| relabels && this.is_writable(vm) && !it.value().is_frozen())
    {
        string.set_encoding(encoding);
    }
    Ok(())
}
