//! Converting text between encodings, by way of Unicode.

mod apple;
mod charset;
mod codec;
mod converter;
mod failure;
mod options;
mod recent;
mod transcoder;

use monoruby_vm::{Encoding, FromValue, Keywords, RString, Result, Value, Vm, ruby_method, sym};

pub(crate) use charset::Charset;
use failure::{Failure, Fault};
use options::Options;
use transcoder::Transcoder;

use super::encoding::{as_encoding, named};
use super::string::scrub;
use super::support::default_internal;

pub(super) use converter::define;

/// Output moves to a Ruby string in pieces of about this size, so that running out of memory is an exception.
const CHUNK: usize = 1 << 16;

/// An Encoding, or a name that may be of none.
fn encoding_or_name(vm: &mut Vm, value: Value) -> Result<std::result::Result<Encoding, String>> {
    if let Some(encoding) = as_encoding(vm, value) {
        return Ok(Ok(encoding));
    }
    let name = RString::from_value(vm, value)?.to_string_lossy();
    Ok(named(vm, &name).ok_or(name))
}

/// Converts the arguments that name the two ends of a conversion.
fn ends(vm: &mut Vm, from: Value, to: Value) -> Result<(Encoding, Encoding)> {
    match (encoding_or_name(vm, to)?, encoding_or_name(vm, from)?) {
        (Ok(to), Ok(from)) => Ok((from, to)),
        (to, from) => {
            let [from, to] = [from, to].map(|end| end.map_or_else(|name| name, |it| it.name().into()));
            Err(failure::not_found_error(vm, &from, &to))
        }
    }
}

/// A copy of the string in another encoding.
pub fn transcode(vm: &mut Vm, string: RString, to: Encoding) -> Result<RString> {
    transcode_with(vm, string, string.encoding(), to, &Options::default())
}

fn encoded_bytes(vm: &mut Vm, text: RString, to: Encoding) -> Result<Vec<u8>> {
    Ok(transcode(vm, text, to)?.as_bytes(vm).to_vec())
}

fn transcode_with(vm: &mut Vm, string: RString, from: Encoding, to: Encoding, options: &Options) -> Result<RString> {
    let mut text = string.copy(vm);
    if from != string.encoding() {
        text.set_encoding(from);
    }
    if from == to && options.replaces_invalid {
        text = scrub(vm, text, options.replacement.map(RString::value), None)?;
    }
    let same_bytes = from == to || (to.is_ascii_compatible() && text.is_ascii());
    if same_bytes && !options.decorations.any() {
        text.set_encoding(to);
        return Ok(text);
    }
    let mut transcoder = Transcoder::new(vm, if same_bytes { to } else { from }, to, options)?;
    let result = RString::with_capacity(vm, text.len(), to)?;
    let (mut read, mut output) = (0, Vec::with_capacity(CHUNK.min(2 * text.len())));
    loop {
        let mut input = &text.as_bytes(vm)[read..];
        let outcome = transcoder.run(&mut input, &mut output, CHUNK, true);
        read = text.len() - input.len();
        result.push_bytes(vm, &output)?;
        output.clear();
        let failure = match outcome {
            Ok(()) if transcoder.is_finished() => return Ok(result),
            Ok(()) => continue,
            Err(failure) => failure,
        };
        let Some(substitute) = fall_back(vm, options, &failure)? else { return Err(failure.raise(vm)) };
        let substitute = encoded_bytes(vm, substitute, transcoder.insertion_encoding())
            .map_err(|_| vm.argument_error("too big fallback string"))?;
        transcoder.insert(&substitute, &mut output);
    }
}

/// What the `fallback:` option gives for an undefined character.
fn fall_back(vm: &mut Vm, options: &Options, failure: &Failure) -> Result<Option<RString>> {
    let Some(fallback) = options.fallback.filter(|_| failure.fault == Fault::Undefined) else { return Ok(None) };
    let character = RString::from_bytes(vm, &failure.bytes, failure.step.0)?;
    let substitute = vm.send_if_responds(fallback, sym!("[]"), &[character.value()])?;
    substitute.and_then(Value::non_nil).map(|it| RString::from_value(vm, it)).transpose()
}

#[ruby_method("String", "encode")]
fn encode(vm: &mut Vm, this: RString, to: Option<Value>, from: Option<Value>, keywords: Keywords) -> Result<RString> {
    let mut options = Options::parse(vm, keywords)?;
    let (from, to) = match (to, default_internal(vm)) {
        (Some(to), _) => {
            let own = super::support::encoding_object(vm, this.encoding());
            ends(vm, from.unwrap_or(own), to)?
        }
        (None, Some(internal)) => {
            options.replaces_invalid |= internal != this.encoding();
            options.replaces_undefined = true;
            (this.encoding(), internal)
        }
        (None, None) => (this.encoding(), this.encoding()),
    };
    let converted = transcode_with(vm, this, from, to, &options)?;
    let class = vm.real_class_of(this.value());
    if class == vm.classes.string {
        return Ok(converted);
    }
    let result = RString::with_class(vm, class);
    result.replace(vm, converted);
    Ok(result)
}

#[ruby_method("String", "encode!")]
fn encode_in_place(
    vm: &mut Vm,
    this: RString,
    to: Option<Value>,
    from: Option<Value>,
    keywords: Keywords,
) -> Result<RString> {
    vm.check_frozen(this)?;
    let converted = encode(vm, this, to, from, keywords)?;
    vm.check_frozen(this)?;
    this.replace(vm, converted);
    Ok(this)
}
