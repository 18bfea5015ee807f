//! Turns events into YAML. Each primitive gives the text that is ready to be written, if any.

use std::ffi::{CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use libyaml_rs as yaml;
use monoruby_vm::{Array, Encoding, FromValue, Native, NativeData, RString, Result, Value, Vm, primitive};

use super::{astral, encoding_numbered, optional_string};

struct Emitter {
    raw: Box<yaml::yaml_emitter_t>,
    written: Vec<u8>,
    is_utf8: bool,
}

impl NativeData for Emitter {}

impl Drop for Emitter {
    fn drop(&mut self) {
        // SAFETY: it was initialised.
        unsafe { yaml::yaml_emitter_delete(&mut *self.raw) }
    }
}

type Output = Result<Option<RString>>;

unsafe fn collect(written: *mut c_void, bytes: *mut u8, length: u64) -> c_int {
    // SAFETY: libyaml passes the vector that it was given, and its own buffer.
    unsafe { (*written.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length as usize)) };
    1
}

#[primitive]
fn psych_emitter(vm: &mut Vm) -> Native<Emitter> {
    let mut raw = Box::<yaml::yaml_emitter_t>::new_uninit();
    // SAFETY: initialising writes every field, and cannot fail.
    let raw = unsafe {
        let _ = yaml::yaml_emitter_initialize(raw.as_mut_ptr());
        yaml::yaml_emitter_set_unicode(raw.as_mut_ptr(), true);
        raw.assume_init()
    };
    // libyaml's two output buffers.
    vm.heap.note_external(48 * 1024);
    let this = Native::new(vm, vm.classes.object, Emitter { raw, written: Vec::new(), is_utf8: true });
    let Emitter { raw, written, .. } = this.get_mut(vm);
    // SAFETY: the object's data never moves, and the emitter dies with it.
    unsafe { yaml::yaml_emitter_set_output(&mut **raw, collect, std::ptr::from_mut(written).cast()) };
    this
}

#[primitive]
fn psych_set_indentation(vm: &mut Vm, this: Native<Emitter>, indentation: i64) {
    // SAFETY: the emitter is initialised.
    unsafe { yaml::yaml_emitter_set_indent(&mut *this.get_mut(vm).raw, indentation as c_int) }
}

#[primitive]
fn psych_set_line_width(vm: &mut Vm, this: Native<Emitter>, width: i64) {
    // SAFETY: the emitter is initialised.
    unsafe { yaml::yaml_emitter_set_width(&mut *this.get_mut(vm).raw, width.clamp(-1, c_int::MAX.into()) as c_int) }
}

#[primitive]
fn psych_set_canonical(vm: &mut Vm, this: Native<Emitter>, canonical: bool) {
    // SAFETY: the emitter is initialised.
    unsafe { yaml::yaml_emitter_set_canonical(&mut *this.get_mut(vm).raw, canonical) }
}

/// `initialize` fills in the event, copying its text, and says whether that text was UTF-8.
fn emit(vm: &mut Vm, this: Native<Emitter>, initialize: impl FnOnce(*mut yaml::yaml_event_t) -> bool) -> Output {
    let mut event = MaybeUninit::uninit();
    if !initialize(event.as_mut_ptr()) {
        return Err(vm.runtime_error("invalid UTF-8 in a YAML event"));
    }
    let raw = &raw mut *this.get_mut(vm).raw;
    // SAFETY: the event is initialised, and the emitter takes it over. Its problems are static C strings.
    unsafe {
        if yaml::yaml_emitter_emit(raw, event.as_mut_ptr()).fail {
            let problem = optional_string(vm, (&*raw).problem.cast())?;
            let problem = vm.to_s(problem)?.to_string_lossy();
            return Err(vm.runtime_error(problem));
        }
    }
    let Emitter { written, is_utf8, .. } = this.get_mut(vm);
    if written.is_empty() {
        return Ok(None);
    }
    let text = if *is_utf8 { astral::take_escaped(written) } else { std::mem::take(written) };
    RString::from_bytes(vm, &text, Encoding::UTF_8).map(Some)
}

fn utf8(vm: &mut Vm, text: Value) -> Result<RString> {
    let text = text.as_string().ok_or_else(|| vm.wrong_type_error(text, "String"))?;
    match text.encoding() {
        Encoding::UTF_8 | Encoding::US_ASCII | Encoding::BINARY => Ok(text),
        _ => monoruby_core::text::transcode::transcode(vm, text, Encoding::UTF_8),
    }
}

fn c_string(vm: &mut Vm, text: Value) -> Result<CString> {
    CString::new(utf8(vm, text)?.as_bytes(vm)).map_err(|_| vm.argument_error("string contains null byte"))
}

/// An anchor or a tag, which may be nil.
struct Property(Option<CString>);

impl FromValue for Property {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Property> {
        value.non_nil().map(|text| c_string(vm, text)).transpose().map(Property)
    }
}

impl Property {
    fn pointer(&self) -> *const u8 {
        self.0.as_ref().map_or(null(), |text| text.as_ptr().cast())
    }
}

/// The style with this number. The first one leaves the choice to the emitter.
fn style_numbered<Style: Copy>(number: i64, styles: &[Style]) -> Style {
    *styles.get(number as usize).unwrap_or(&styles[0])
}

#[primitive]
fn psych_start_stream(vm: &mut Vm, this: Native<Emitter>, encoding: i64) -> Output {
    let encoding = encoding_numbered(encoding);
    // SAFETY: `emit` gives room for an event.
    let output = emit(vm, this, |event| unsafe { yaml::yaml_stream_start_event_initialize(event, encoding).ok })?;
    this.get_mut(vm).is_utf8 = matches!(encoding, yaml::YAML_ANY_ENCODING | yaml::YAML_UTF8_ENCODING);
    Ok(output)
}

#[primitive]
fn psych_end_stream(vm: &mut Vm, this: Native<Emitter>) -> Output {
    // SAFETY: `emit` gives room for an event.
    emit(vm, this, |event| unsafe { yaml::yaml_stream_end_event_initialize(event).ok })
}

/// `tags` holds each directive's handle and then its prefix.
#[primitive]
fn psych_start_document(vm: &mut Vm, this: Native<Emitter>, version: Array, tags: Array, implicit: bool) -> Output {
    let mut numbers = [0; 2];
    if !version.is_empty() {
        numbers = [i64::from_value(vm, version.at(0))? as c_int, i64::from_value(vm, version.at(1))? as c_int];
    }
    let version = if version.is_empty() { null_mut() } else { numbers.as_mut_ptr().cast() };
    let texts = tags.iter().map(|text| c_string(vm, text)).collect::<Result<Vec<_>>>()?;
    let mut pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).collect();
    let tags = pointers.as_chunks_mut::<2>().0.as_mut_ptr_range();
    // SAFETY: the directives' structs cannot be built outside the crate. They are C's: two ints, and two C strings.
    emit(vm, this, |event| unsafe {
        yaml::yaml_document_start_event_initialize(event, version, tags.start.cast(), tags.end.cast(), implicit).ok
    })
}

#[primitive]
fn psych_end_document(vm: &mut Vm, this: Native<Emitter>, implicit: bool) -> Output {
    // SAFETY: `emit` gives room for an event.
    emit(vm, this, |event| unsafe { yaml::yaml_document_end_event_initialize(event, implicit).ok })
}

#[primitive]
#[expect(clippy::too_many_arguments, reason = "they are Psych::Handler's")]
fn psych_scalar(
    vm: &mut Vm,
    this: Native<Emitter>,
    text: Value,
    anchor: Property,
    tag: Property,
    plain: bool,
    quoted: bool,
    style: i64,
) -> Output {
    let styles = [
        yaml::YAML_ANY_SCALAR_STYLE,
        yaml::YAML_PLAIN_SCALAR_STYLE,
        yaml::YAML_SINGLE_QUOTED_SCALAR_STYLE,
        yaml::YAML_DOUBLE_QUOTED_SCALAR_STYLE,
        yaml::YAML_LITERAL_SCALAR_STYLE,
        yaml::YAML_FOLDED_SCALAR_STYLE,
    ];
    let (style, anchor, tag) = (style_numbered(style, &styles), anchor.pointer(), tag.pointer());
    let Ok(text) = str::from_utf8(utf8(vm, text)?.as_bytes(vm)) else {
        return Err(vm.runtime_error("invalid UTF-8 in a YAML event"));
    };
    let text = if this.get(vm).is_utf8 { astral::pad(text).into_owned() } else { text.to_owned() };
    let length = c_int::try_from(text.len()).map_err(|_| vm.range_error("scalar is too long for YAML"))?;
    // SAFETY: `emit` gives room for an event, and the strings outlive the call.
    emit(vm, this, |event| unsafe {
        yaml::yaml_scalar_event_initialize(event, anchor, tag, text.as_ptr(), length, plain, quoted, style).ok
    })
}

#[primitive]
fn psych_start_sequence(
    vm: &mut Vm,
    this: Native<Emitter>,
    anchor: Property,
    tag: Property,
    implicit: bool,
    style: i64,
) -> Output {
    let styles = [yaml::YAML_ANY_SEQUENCE_STYLE, yaml::YAML_BLOCK_SEQUENCE_STYLE, yaml::YAML_FLOW_SEQUENCE_STYLE];
    let style = style_numbered(style, &styles);
    // SAFETY: `emit` gives room for an event, and the strings outlive the call.
    emit(vm, this, |event| unsafe {
        yaml::yaml_sequence_start_event_initialize(event, anchor.pointer(), tag.pointer(), implicit, style).ok
    })
}

#[primitive]
fn psych_end_sequence(vm: &mut Vm, this: Native<Emitter>) -> Output {
    // SAFETY: `emit` gives room for an event.
    emit(vm, this, |event| unsafe { yaml::yaml_sequence_end_event_initialize(event).ok })
}

#[primitive]
fn psych_start_mapping(
    vm: &mut Vm,
    this: Native<Emitter>,
    anchor: Property,
    tag: Property,
    implicit: bool,
    style: i64,
) -> Output {
    let styles = [yaml::YAML_ANY_MAPPING_STYLE, yaml::YAML_BLOCK_MAPPING_STYLE, yaml::YAML_FLOW_MAPPING_STYLE];
    let style = style_numbered(style, &styles);
    // SAFETY: `emit` gives room for an event, and the strings outlive the call.
    emit(vm, this, |event| unsafe {
        yaml::yaml_mapping_start_event_initialize(event, anchor.pointer(), tag.pointer(), implicit, style).ok
    })
}

#[primitive]
fn psych_end_mapping(vm: &mut Vm, this: Native<Emitter>) -> Output {
    // SAFETY: `emit` gives room for an event.
    emit(vm, this, |event| unsafe { yaml::yaml_mapping_end_event_initialize(event).ok })
}

#[primitive]
fn psych_alias(vm: &mut Vm, this: Native<Emitter>, anchor: Value) -> Output {
    let anchor = c_string(vm, anchor)?;
    // SAFETY: `emit` gives room for an event, and the anchor outlives the call.
    emit(vm, this, |event| unsafe { yaml::yaml_alias_event_initialize(event, anchor.as_ptr().cast()).ok })
}
