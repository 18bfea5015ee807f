//! Reads YAML from a String or an IO, and tells a handler of each event.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use libyaml_rs as yaml;
use monoruby_core::text::transcode::transcode;
use monoruby_vm::{Array, Encoding, FromValue, RString, Raised, Result, Value, Vm, primitive, sym};

use super::{encoding_numbered, optional_string};

/// CRuby runs out of stack well before it has loaded a document this deep.
const MAX_DEPTH: usize = 10_000;

/// Lives on the stack, where the collector finds its values.
struct Input {
    vm: *mut Vm,
    /// What `read` is sent to, or nil once `unread` is all there is.
    io: Value,
    unread: RString,
    failure: Option<Raised>,
}

impl Input {
    fn read(&mut self, vm: &mut Vm, buffer: &mut [MaybeUninit<u8>]) -> Result<usize> {
        if self.unread.is_empty() && !self.io.is_nil() {
            let chunk = vm.send(self.io, sym!("read"), &[Value::fixnum(buffer.len() as i64)])?;
            if !chunk.is_nil() {
                self.unread = RString::from_value(vm, chunk)?.copy(vm);
            }
        }
        let count = buffer.len().min(self.unread.len());
        buffer[..count].write_copy_of_slice(&self.unread.as_bytes(vm)[..count]);
        self.unread.keep_only(count..self.unread.len());
        Ok(count)
    }
}

unsafe fn read_input(input: *mut c_void, buffer: *mut u8, size: u64, count: *mut u64) -> c_int {
    // SAFETY: libyaml passes the `Input` that it was given and a buffer of its own. The caller of the parser does not
    // touch the VM or the input meanwhile.
    unsafe {
        let input = &mut *input.cast::<Input>();
        let vm = input.vm;
        match input.read(&mut *vm, std::slice::from_raw_parts_mut(buffer.cast(), size as usize)) {
            Ok(read) => *count = read as u64,
            Err(raised) => input.failure = Some(raised),
        }
        input.failure.is_none().into()
    }
}

struct Parser(Box<yaml::yaml_parser_t>);

impl Drop for Parser {
    fn drop(&mut self) {
        // SAFETY: it was initialised.
        unsafe { yaml::yaml_parser_delete(&mut *self.0) }
    }
}

struct Event(yaml::yaml_event_t);

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the parser made it, and gave up its strings.
        unsafe { yaml::yaml_event_delete(&mut self.0) }
    }
}

impl Parser {
    /// # Safety
    /// `input` outlives the parser.
    unsafe fn new(input: *mut Input, encoding: i64) -> Parser {
        let mut raw = Box::<yaml::yaml_parser_t>::new_uninit();
        // SAFETY: initialising writes every field, and cannot fail.
        unsafe {
            let _ = yaml::yaml_parser_initialize(raw.as_mut_ptr());
            yaml::yaml_parser_set_encoding(raw.as_mut_ptr(), encoding_numbered(encoding));
            yaml::yaml_parser_set_input(raw.as_mut_ptr(), read_input, input.cast());
            Parser(raw.assume_init())
        }
    }

    fn next_event(&mut self) -> Option<Event> {
        let mut event = MaybeUninit::uninit();
        // SAFETY: the parser is initialised, and fills the event when it succeeds.
        unsafe { yaml::yaml_parser_parse(&mut *self.0, event.as_mut_ptr()).ok.then(|| Event(event.assume_init())) }
    }

    /// Psych::SyntaxError's arguments, after the path.
    fn problem(&self, vm: &mut Vm) -> Result<Array> {
        let yaml::yaml_mark_t { line, column, .. } = self.0.context_mark;
        let [line, column, offset] = [line + 1, column + 1, self.0.problem_offset].map(number);
        // SAFETY: each is null or a static C string.
        let (problem, context) =
            unsafe { (optional_string(vm, self.0.problem.cast())?, optional_string(vm, self.0.context.cast())?) };
        Ok(Array::of(vm, [line, column, offset, problem, context]))
    }
}

fn number(number: u64) -> Value {
    Value::fixnum(number as i64)
}

struct Handler {
    object: Value,
    internal_encoding: Option<Encoding>,
}

impl Handler {
    fn export(&self, vm: &mut Vm, text: Value) -> Value {
        let (Some(encoding), Some(string)) = (self.internal_encoding, text.as_string()) else { return text };
        // Text that the encoding cannot hold stays UTF-8.
        transcode(vm, string, encoding).map_err(|raised| vm.catch(raised)).map_or(text, RString::value)
    }

    /// # Safety
    /// Each is null or a C string.
    unsafe fn texts(&self, vm: &mut Vm, first: *const u8, second: *const u8) -> Result<[Value; 2]> {
        // SAFETY: the caller's promise.
        let texts = unsafe { [optional_string(vm, first)?, optional_string(vm, second)?] };
        Ok(texts.map(|text| self.export(vm, text)))
    }

    fn notify(&self, vm: &mut Vm, Event(event): &Event) -> Result<Value> {
        let (start, end, data) = (event.start_mark, event.end_mark, &event.data);
        vm.send(self.object, sym!("event_location"), &[start.line, start.column, end.line, end.column].map(number))?;
        // SAFETY: the event's type says which member of `data` is live, and the event owns what that points to.
        unsafe {
            match event.type_ {
                yaml::YAML_SCALAR_EVENT => {
                    let it = data.scalar;
                    let bytes = std::slice::from_raw_parts(it.value, it.length as usize);
                    let text = RString::from_bytes(vm, bytes, Encoding::UTF_8)?.value();
                    let (text, [anchor, tag]) = (self.export(vm, text), self.texts(vm, it.anchor, it.tag)?);
                    let (plain, quoted) = (it.plain_implicit.into(), it.quoted_implicit.into());
                    vm.send(self.object, sym!("scalar"), &[text, anchor, tag, plain, quoted, number(it.style as u64)])
                }
                yaml::YAML_SEQUENCE_START_EVENT => {
                    let it = data.sequence_start;
                    let [anchor, tag] = self.texts(vm, it.anchor, it.tag)?;
                    let arguments = [anchor, tag, it.implicit.into(), number(it.style as u64)];
                    vm.send(self.object, sym!("start_sequence"), &arguments)
                }
                yaml::YAML_MAPPING_START_EVENT => {
                    let it = data.mapping_start;
                    let [anchor, tag] = self.texts(vm, it.anchor, it.tag)?;
                    let arguments = [anchor, tag, it.implicit.into(), number(it.style as u64)];
                    vm.send(self.object, sym!("start_mapping"), &arguments)
                }
                yaml::YAML_ALIAS_EVENT => {
                    let anchor = optional_string(vm, data.alias.anchor)?;
                    let anchor = self.export(vm, anchor);
                    vm.send(self.object, sym!("alias"), &[anchor])
                }
                yaml::YAML_DOCUMENT_START_EVENT => {
                    let it = data.document_start;
                    let version = match it.version_directive.as_ref() {
                        Some(version) => Array::of(vm, [version.major, version.minor].map(|it| number(it as u64))),
                        None => Array::new(vm),
                    };
                    let (tags, mut directive) = (Array::new(vm), it.tag_directives.start);
                    while directive != it.tag_directives.end {
                        let pair = self.texts(vm, (*directive).handle, (*directive).prefix)?;
                        let pair = Array::of(vm, pair);
                        tags.push(vm, pair.value())?;
                        directive = directive.add(1);
                    }
                    vm.send(self.object, sym!("start_document"), &[version.value(), tags.value(), it.implicit.into()])
                }
                yaml::YAML_DOCUMENT_END_EVENT => {
                    vm.send(self.object, sym!("end_document"), &[data.document_end.implicit.into()])
                }
                yaml::YAML_STREAM_START_EVENT => {
                    vm.send(self.object, sym!("start_stream"), &[number(data.stream_start.encoding as u64)])
                }
                yaml::YAML_SEQUENCE_END_EVENT => vm.send(self.object, sym!("end_sequence"), &[]),
                yaml::YAML_MAPPING_END_EVENT => vm.send(self.object, sym!("end_mapping"), &[]),
                _ => vm.send(self.object, sym!("end_stream"), &[]),
            }
        }
    }
}

/// Gives nil, or a description of the syntax error. `mark` gets the end of each event.
#[primitive]
fn psych_parse(vm: &mut Vm, source: Value, encoding: i64, handler: Value, mark: Array) -> Result<Option<Array>> {
    let handler = Handler { object: handler, internal_encoding: monoruby_core::text::encoding::default_internal(vm) };
    let (io, unread) = match source.as_string() {
        Some(text) => (Value::NIL, text.copy(vm)),
        None => (source, RString::new(vm, "")),
    };
    let mut input = Input { vm, io, unread, failure: None };
    // SAFETY: the parser is dropped first.
    let mut parser = unsafe { Parser::new(&raw mut input, encoding) };
    let mut depth = 0;
    while let Some(event) = parser.next_event() {
        let end = event.0.end_mark;
        mark.splice(vm, 0, mark.len(), &[end.index, end.line, end.column].map(number))?;
        handler.notify(vm, &event)?;
        match event.0.type_ {
            yaml::YAML_SEQUENCE_START_EVENT | yaml::YAML_MAPPING_START_EVENT if depth == MAX_DEPTH => {
                return Err(vm.stack_overflow());
            }
            yaml::YAML_SEQUENCE_START_EVENT | yaml::YAML_MAPPING_START_EVENT => depth += 1,
            yaml::YAML_SEQUENCE_END_EVENT | yaml::YAML_MAPPING_END_EVENT => depth -= 1,
            yaml::YAML_STREAM_END_EVENT => return Ok(None),
            _ => {}
        }
    }
    input.failure.take().map_or_else(|| parser.problem(vm).map(Some), Err)
}
