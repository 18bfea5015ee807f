//! The Encoding::Converter class.

use monoruby_vm::{
    Allocator, Array, Class, Encoding, FromValue, Keywords, Native, NativeData, RString, Result, Symbol, Value, Vm,
    ruby_method, sym,
};

use super::failure::{Failure, Fault, not_found_error, path};
use super::options::{NEWLINES, Options, checked_replacement, flag};
use super::transcoder::Transcoder;
use super::{CHUNK, encoded_bytes, encoding_or_name, ends};
use crate::text::support::{ascii_string, encoding_error, encoding_object};

struct Converter {
    transcoder: Transcoder,
    /// Output for which there has been no room yet.
    waiting: Vec<u8>,
    last_stop: Stop,
}

impl NativeData for Converter {}

type This = Native<Converter>;

#[derive(Clone)]
enum Stop {
    SourceEmpty,
    DestinationFull,
    Finished,
    Failed(Failure),
}

impl Stop {
    fn name(&self) -> Symbol {
        match self {
            Stop::SourceEmpty => sym!("source_buffer_empty"),
            Stop::DestinationFull => sym!("destination_buffer_full"),
            Stop::Finished => sym!("finished"),
            Stop::Failed(Failure { fault: Fault::Invalid, .. }) => sym!("invalid_byte_sequence"),
            Stop::Failed(Failure { fault: Fault::Incomplete, .. }) => sym!("incomplete_input"),
            Stop::Failed(Failure { fault: Fault::Undefined, .. }) => sym!("undefined_conversion"),
        }
    }
}

pub(crate) fn define(vm: &mut Vm) {
    let class = vm.define_class("Encoding::Converter", vm.classes.object);
    class.data().allocator.set(Allocator::Undefined);
    for (name, value) in [
        ("INVALID_MASK", flag::INVALID_MASK),
        ("INVALID_REPLACE", flag::INVALID_REPLACE),
        ("UNDEF_MASK", flag::UNDEF_MASK),
        ("UNDEF_REPLACE", flag::UNDEF_REPLACE),
        ("UNDEF_HEX_CHARREF", flag::UNDEF_HEX_CHARREF),
        ("PARTIAL_INPUT", flag::PARTIAL_INPUT),
        ("AFTER_OUTPUT", flag::AFTER_OUTPUT),
        ("XML_TEXT_DECORATOR", flag::XML_TEXT),
        ("XML_ATTR_CONTENT_DECORATOR", flag::XML_ATTR_CONTENT),
        ("XML_ATTR_QUOTE_DECORATOR", flag::XML_ATTR_QUOTE),
    ] {
        vm.define_constant(class, name, Value::fixnum(value));
    }
    for (_, name, value) in NEWLINES {
        vm.define_constant(class, &format!("{}_DECORATOR", name.to_ascii_uppercase()), Value::fixnum(value));
    }
}

fn open(vm: &mut Vm, from: Value, to: Value, flags: Option<Value>, keywords: Keywords) -> Result<Transcoder> {
    let options = match flags.and_then(Value::non_nil) {
        Some(flags) if flags.as_hash().is_some() => Options::parse(vm, Keywords(flags.as_hash()))?,
        Some(flags) => Options::from_flags(i64::from_value(vm, flags)?),
        None => Options::parse(vm, keywords)?,
    };
    let (from, to) = ends(vm, from, to)?;
    if from == to {
        return Err(not_found_error(vm, from.name(), to.name()));
    }
    Transcoder::new(vm, from, to, &options)
}

#[ruby_method("Encoding::Converter", "new", singleton)]
fn new(vm: &mut Vm, class: Class, from: Value, to: Value, flags: Option<Value>, keywords: Keywords) -> Result<This> {
    let transcoder = open(vm, from, to, flags, keywords)?;
    Ok(Native::new(vm, class, Converter { transcoder, waiting: Vec::new(), last_stop: Stop::SourceEmpty }))
}

#[ruby_method("Encoding::Converter", "search_convpath", singleton)]
fn search_path(
    vm: &mut Vm,
    _: Value,
    from: Value,
    to: Value,
    flags: Option<Value>,
    keywords: Keywords,
) -> Result<Array> {
    let transcoder = open(vm, from, to, flags, keywords)?;
    describe_path(vm, transcoder.ends, transcoder.decorations.names())
}

#[ruby_method("Encoding::Converter", "convpath")]
fn own_path(vm: &mut Vm, this: This) -> Result<Array> {
    let Transcoder { ends, decorations, .. } = this.get(vm).transcoder;
    describe_path(vm, ends, decorations.names())
}

fn describe_path(
    vm: &mut Vm,
    ends: (Encoding, Encoding),
    decorations: impl Iterator<Item = &'static str>,
) -> Result<Array> {
    let steps = Array::new(vm);
    for step in path(ends).windows(2) {
        let pair = [step[0], step[1]].map(|encoding| encoding_object(vm, encoding));
        let pair = Array::of(vm, pair);
        steps.push(vm, pair.value())?;
    }
    for name in decorations {
        // Decorations work on ASCII-compatible text, so they come before a step to any other.
        let (at, name) = (steps.len() - usize::from(!ends.1.is_ascii_compatible()), ascii_string(vm, name)?);
        steps.splice(vm, at, 0, &[name.value()])?;
    }
    Ok(steps)
}

#[ruby_method("Encoding::Converter", "asciicompat_encoding", singleton)]
fn ascii_compatible_form(vm: &mut Vm, _: Value, encoding: Value) -> Result<Option<Value>> {
    let form = match encoding_or_name(vm, encoding)?.ok().filter(|it| !it.is_ascii_compatible()).map(Encoding::name) {
        Some(name) if name.starts_with("UTF-16") || name.starts_with("UTF-32") => Some(Encoding::UTF_8),
        Some("CP50220" | "CP50221") => Encoding::find("CP51932"),
        Some("IBM037") => Encoding::find("ISO-8859-1"),
        name => name.and_then(|name| Encoding::find(&format!("stateless-{name}"))),
    };
    Ok(form.map(|form| encoding_object(vm, form)))
}

#[ruby_method("Encoding::Converter", "source_encoding")]
fn source_encoding(vm: &mut Vm, this: This) -> Value {
    encoding_object(vm, this.get(vm).transcoder.ends.0)
}

#[ruby_method("Encoding::Converter", "destination_encoding")]
fn destination_encoding(vm: &mut Vm, this: This) -> Value {
    encoding_object(vm, this.get(vm).transcoder.ends.1)
}

#[ruby_method("Encoding::Converter", "inspect")]
fn inspect(vm: &Vm, this: This) -> String {
    let (from, to) = this.get(vm).transcoder.ends;
    format!("#<{}: {} to {}>", vm.class_name_of(this.value()), from.name(), to.name())
}

#[ruby_method("Encoding::Converter", "==")]
fn equal(vm: &Vm, this: This, other: Value) -> Option<bool> {
    Some(this.get(vm).transcoder.converts_like(&other.as_native::<Converter>()?.get(vm).transcoder))
}

#[ruby_method("Encoding::Converter", "replacement")]
fn replacement(vm: &mut Vm, this: This) -> Result<RString> {
    let transcoder = &this.get(vm).transcoder;
    match (transcoder.replacement.clone(), transcoder.insertion_encoding(), transcoder.default_replacement()) {
        (Some(bytes), encoding, _) => RString::from_bytes(vm, &bytes, encoding),
        (.., '?') => ascii_string(vm, "?"),
        (.., mark) => Ok(RString::new(vm, &mark.to_string())),
    }
}

#[ruby_method("Encoding::Converter", "replacement=")]
fn set_replacement(vm: &mut Vm, this: This, replacement: Value) -> Result<Value> {
    let text = checked_replacement(vm, replacement)?;
    let bytes = encoded_bytes(vm, text, this.get(vm).transcoder.insertion_encoding())
        .map_err(|_| encoding_error(vm, "UndefinedConversionError", "replacement character setup failed"))?;
    this.get_mut(vm).transcoder.replacement = Some(bytes);
    Ok(replacement)
}

#[ruby_method("Encoding::Converter", "insert_output")]
fn insert_output(vm: &mut Vm, this: This, text: RString) -> Result<()> {
    let bytes = encoded_bytes(vm, text, this.get(vm).transcoder.insertion_encoding())?;
    let converter = this.get_mut(vm);
    converter.transcoder.insert(&bytes, &mut converter.waiting);
    Ok(())
}

/// Moves text from `source` to the end of `destination`, adding at most `room` bytes.
fn advance(
    vm: &mut Vm,
    this: This,
    source: RString,
    destination: RString,
    mut room: usize,
    is_last: bool,
) -> Result<Stop> {
    loop {
        match advance_once(vm, this, source, destination, room.min(CHUNK), is_last)? {
            Stop::DestinationFull if room > CHUNK => room -= CHUNK,
            stop => return Ok(stop),
        }
    }
}

fn advance_once(
    vm: &mut Vm,
    this: This,
    source: RString,
    destination: RString,
    room: usize,
    is_last: bool,
) -> Result<Stop> {
    // The converter works on a copy of its state, since the input borrows the VM.
    let converter = this.get_mut(vm);
    let (mut transcoder, mut output) = (converter.transcoder.clone(), std::mem::take(&mut converter.waiting));
    let mut input = source.as_bytes(vm);
    let stop = match transcoder.run(&mut input, &mut output, room, is_last) {
        Err(failure) => Stop::Failed(failure),
        Ok(()) if output.len() > room => Stop::DestinationFull,
        Ok(()) if is_last => Stop::Finished,
        Ok(()) => Stop::SourceEmpty,
    };
    source.keep_only(source.len() - input.len()..source.len());
    let waiting = output.split_off(room.min(output.len()));
    destination.set_encoding(transcoder.ends.1);
    *this.get_mut(vm) = Converter { transcoder, waiting, last_stop: stop.clone() };
    destination.push_bytes(vm, &output).map(|()| stop)
}

fn optional_size(vm: &mut Vm, value: Option<Value>, name: &str) -> Result<Option<usize>> {
    let size = value.and_then(Value::non_nil).map(|it| i64::from_value(vm, it)).transpose()?;
    size.map(usize::try_from).transpose().map_err(|_| vm.argument_error(format!("negative {name}")))
}

#[ruby_method("Encoding::Converter", "primitive_convert")]
fn primitive_convert(vm: &mut Vm, this: This, arguments: &[Value], keywords: Keywords) -> Result<Symbol> {
    vm.check_arity(arguments.len(), 2, Some(5))?;
    let offset = optional_size(vm, arguments.get(2).copied(), "output_byteoffset")?;
    let room = optional_size(vm, arguments.get(3).copied(), "output_bytesize")?;
    let flags = arguments.get(4).and_then(|it| it.non_nil());
    let keywords = Keywords(keywords.0.or(flags.and_then(Value::as_hash)));
    let is_partial = match flags.filter(|_| keywords.0.is_none()) {
        Some(flags) => i64::from_value(vm, flags)? & flag::PARTIAL_INPUT != 0,
        None => keywords.get(vm, sym!("partial_input"))?.is_some_and(Value::is_truthy),
    };
    let destination = RString::from_value(vm, arguments[1])?;
    let source = if arguments[0].is_nil() { RString::new(vm, "") } else { RString::from_value(vm, arguments[0])? };
    vm.check_frozen(destination)?;
    if !source.is_empty() {
        vm.check_frozen(source)?;
    }
    if source == destination {
        return Err(vm.argument_error("source and destination must be different strings"));
    }
    if offset.is_some_and(|offset| offset > destination.len()) {
        return Err(vm.argument_error("output_byteoffset too big"));
    }
    destination.resize(vm, offset.unwrap_or(destination.len()))?;
    Ok(advance(vm, this, source, destination, room.unwrap_or(usize::MAX), !is_partial)?.name())
}

fn convert_or_raise(vm: &mut Vm, this: This, source: RString, is_last: bool) -> Result<RString> {
    let (source, destination) = (source.copy(vm), RString::new(vm, ""));
    match advance(vm, this, source, destination, usize::MAX, is_last)? {
        Stop::Failed(failure) => Err(failure.raise(vm)),
        _ => Ok(destination),
    }
}

#[ruby_method("Encoding::Converter", "convert")]
fn convert(vm: &mut Vm, this: This, source: RString) -> Result<RString> {
    if this.get(vm).transcoder.is_finished() {
        return Err(vm.argument_error("converter already finished"));
    }
    convert_or_raise(vm, this, source, false)
}

#[ruby_method("Encoding::Converter", "finish")]
fn finish(vm: &mut Vm, this: This) -> Result<RString> {
    let nothing = RString::new(vm, "");
    convert_or_raise(vm, this, nothing, true)
}

fn last_failure(vm: &Vm, this: This) -> Option<Failure> {
    if let Stop::Failed(failure) = &this.get(vm).last_stop { Some(failure.clone()) } else { None }
}

#[ruby_method("Encoding::Converter", "last_error")]
fn last_error(vm: &mut Vm, this: This) -> Result<Option<Value>> {
    last_failure(vm, this).map(|failure| failure.exception(vm)).transpose()
}

#[ruby_method("Encoding::Converter", "primitive_errinfo")]
fn error_info(vm: &mut Vm, this: This) -> Result<Array> {
    let info = Array::of(vm, [this.get(vm).last_stop.name().into()]);
    if let Some(Failure { step, bytes, looked_ahead, .. }) = last_failure(vm, this) {
        for bytes in [step.0.name().as_bytes(), step.1.name().as_bytes(), &bytes, &looked_ahead] {
            let item = RString::from_bytes(vm, bytes, Encoding::BINARY)?;
            info.push(vm, item.value())?;
        }
    }
    info.resize(vm, 5, Value::NIL).map(|()| info)
}

#[ruby_method("Encoding::Converter", "putback")]
fn put_back(vm: &mut Vm, this: This, most: Option<Value>) -> Result<RString> {
    let most = optional_size(vm, most, "string size (or size too big)")?.unwrap_or(usize::MAX);
    let most = last_failure(vm, this).map_or(0, |failure| failure.looked_ahead.len().min(most));
    let Transcoder { held, ends: (source, _), .. } = &mut this.get_mut(vm).transcoder;
    let (bytes, source) = (held.split_off(held.len().saturating_sub(most)), *source);
    RString::from_bytes(vm, &bytes, source)
}
