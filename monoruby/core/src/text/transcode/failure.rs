//! Why a conversion stopped, and the exceptions that say so.

use monoruby_vm::{Encoding, RString, Raised, Result, Value, Vm, sym};

use crate::text::string::dump_bytes;
use crate::text::support::{decode_char, encoding_error, encoding_object};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Invalid,
    Incomplete,
    Undefined,
}

#[derive(Clone)]
pub(super) struct Failure {
    pub fault: Fault,
    /// The two ends of the whole conversion.
    pub ends: (Encoding, Encoding),
    /// The two ends of the step that failed.
    pub step: (Encoding, Encoding),
    pub bytes: Vec<u8>,
    /// What showed `bytes` to be invalid. They have yet to be converted.
    pub looked_ahead: Vec<u8>,
}

/// The encodings that a conversion goes through, with both ends.
pub(super) fn path((from, to): (Encoding, Encoding)) -> Vec<Encoding> {
    let mut path = vec![from, Encoding::UTF_8, to];
    path.dedup();
    path
}

#[cold]
pub(super) fn not_found_error(vm: &mut Vm, from: &str, to: &str) -> Raised {
    encoding_error(vm, "ConverterNotFoundError", format!("code converter not found ({from} to {to})"))
}

fn dumped(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&dump_bytes(bytes, Encoding::BINARY)).into_owned()
}

/// CRuby's converters for these code pages spell them in capitals, and its messages show it.
fn converter_name(encoding: Encoding) -> String {
    let name = encoding.name();
    if encoding.is_single_byte() && name.starts_with("Windows") { name.to_uppercase() } else { name.into() }
}

impl Failure {
    fn undefined_message(&self) -> String {
        let code = decode_char(Encoding::UTF_8, &self.bytes).filter(|_| self.step.0 == Encoding::UTF_8);
        let shown = code.map_or_else(|| dumped(&self.bytes), |(code, _)| format!("U+{code:04X}"));
        let (from, to) = (converter_name(self.step.0), converter_name(self.step.1));
        if from == self.ends.0.name() && to == self.ends.1.name() {
            return format!("{shown} from {from} to {to}");
        }
        let steps: String = path(self.ends)[1..].iter().map(|&it| format!(" to {}", converter_name(it))).collect();
        format!("{shown} to {to} in conversion from {}{steps}", self.ends.0.name())
    }

    fn message(&self) -> String {
        let (bytes, source) = (dumped(&self.bytes), self.step.0.name());
        match self.fault {
            Fault::Undefined => self.undefined_message(),
            Fault::Incomplete => format!("incomplete {bytes} on {source}"),
            Fault::Invalid if self.looked_ahead.is_empty() => format!("{bytes} on {source}"),
            Fault::Invalid => format!("{bytes} followed by {} on {source}", dumped(&self.looked_ahead)),
        }
    }

    /// The readers of its fields are in `startup/encoding.rb`.
    pub fn exception(&self, vm: &mut Vm) -> Result<Value> {
        let (path, encoding) = match self.fault {
            Fault::Undefined => ("Encoding::UndefinedConversionError", self.step.0),
            _ => ("Encoding::InvalidByteSequenceError", Encoding::BINARY),
        };
        let exception = vm.new_exception(vm.class_named(path).unwrap_or(vm.classes.standard_error), self.message());
        let looked_ahead = RString::from_bytes(vm, &self.looked_ahead, Encoding::BINARY)?;
        let fields = [
            (sym!("%source_encoding"), encoding_object(vm, self.step.0)),
            (sym!("%destination_encoding"), encoding_object(vm, self.step.1)),
            (sym!("%bytes"), RString::from_bytes(vm, &self.bytes, encoding)?.value()),
            (sym!("%looked_ahead"), Some(looked_ahead).filter(|it| !it.is_empty()).into()),
            (sym!("%incomplete"), (self.fault == Fault::Incomplete).into()),
        ];
        fields.into_iter().for_each(|(name, value)| vm.set_field(exception, name, value));
        Ok(exception)
    }

    #[cold]
    pub fn raise(&self, vm: &mut Vm) -> Raised {
        self.exception(vm).map_or_else(|raised| raised, |exception| vm.raise(exception))
    }
}
