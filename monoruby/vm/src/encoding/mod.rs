//! Encodings: their names, and how each groups bytes into characters.

mod scheme;
mod table;

pub use scheme::{Measure, Scheme};
use table::TABLE;

/// A position in `Encoding.list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Encoding(pub u8);

/// What a scan of a string's bytes found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CodeRange {
    Unknown,
    Ascii,
    Valid,
    Broken,
}

impl CodeRange {
    /// The range of two compatible strings put end to end. Two broken halves may make a whole.
    #[inline]
    pub fn join(self, other: CodeRange) -> CodeRange {
        match (self, other) {
            (CodeRange::Ascii, CodeRange::Ascii) => CodeRange::Ascii,
            (CodeRange::Ascii | CodeRange::Valid, CodeRange::Ascii | CodeRange::Valid) => CodeRange::Valid,
            (CodeRange::Ascii | CodeRange::Valid, CodeRange::Broken) => CodeRange::Broken,
            _ => CodeRange::Unknown,
        }
    }
}

impl Encoding {
    pub const BINARY: Encoding = Encoding(0);
    pub const UTF_8: Encoding = Encoding(1);
    pub const US_ASCII: Encoding = Encoding(2);
    pub const UTF_16BE: Encoding = Encoding(3);
    pub const UTF_16LE: Encoding = Encoding(4);
    pub const UTF_32BE: Encoding = Encoding(5);
    pub const UTF_32LE: Encoding = Encoding(6);
    pub const UTF_16: Encoding = Encoding(7);
    pub const UTF_32: Encoding = Encoding(8);
    pub const EUC_JP: Encoding = Encoding(10);
    pub const WINDOWS_31J: Encoding = Encoding(11);

    pub const COUNT: usize = TABLE.len();

    pub fn all() -> impl Iterator<Item = Encoding> {
        (0..Encoding::COUNT as u8).map(Encoding)
    }

    /// By name or alias, in any case.
    pub fn find(name: &str) -> Option<Encoding> {
        Encoding::all().find(|encoding| encoding.names().any(|it| it.eq_ignore_ascii_case(name)))
    }

    /// The name, and then the aliases.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        TABLE[usize::from(self.0)].0.split_ascii_whitespace()
    }

    pub fn name(self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    #[inline]
    pub fn scheme(self) -> Scheme {
        TABLE[usize::from(self.0)].1
    }

    /// Whether Ruby knows only its name, and not its characters.
    #[inline]
    pub fn is_dummy(self) -> bool {
        self.scheme() == Scheme::Dummy
    }

    #[inline]
    pub fn is_ascii_compatible(self) -> bool {
        self.0 <= Encoding::US_ASCII.0 || (self.unit_width() == 1 && !self.is_dummy())
    }

    #[inline]
    pub fn is_single_byte(self) -> bool {
        matches!(self.scheme(), Scheme::SingleByte | Scheme::Ascii | Scheme::Dummy)
    }

    /// Whether its code points are Unicode's.
    #[inline]
    pub fn is_unicode(self) -> bool {
        matches!(self.scheme(), Scheme::Utf8 | Scheme::Cesu8) || self.unit_width() > 1
    }

    /// The bytes in its shortest character.
    #[inline]
    pub fn unit_width(self) -> usize {
        match self.scheme() {
            Scheme::Utf16Big | Scheme::Utf16Little => 2,
            Scheme::Utf32Big | Scheme::Utf32Little => 4,
            _ => 1,
        }
    }

    /// Measures the character at the start of `bytes`.
    #[inline]
    pub fn measure(self, bytes: &[u8]) -> Measure {
        self.scheme().measure(bytes)
    }

    #[inline]
    pub fn scan(self, bytes: &[u8]) -> CodeRange {
        if self.is_ascii_compatible() && bytes.is_ascii() { CodeRange::Ascii } else { self.validate(bytes) }
    }

    fn validate(self, mut bytes: &[u8]) -> CodeRange {
        let valid = match self.scheme() {
            Scheme::SingleByte | Scheme::Dummy => true,
            Scheme::Utf8 => str::from_utf8(bytes).is_ok(),
            scheme => {
                while let Measure::Valid(width) = scheme.measure(bytes) {
                    bytes = &bytes[width..];
                }
                bytes.is_empty()
            }
        };
        if valid { CodeRange::Valid } else { CodeRange::Broken }
    }
}

/// The name as messages show it.
impl std::fmt::Display for Encoding {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(if *self == Encoding::BINARY { "BINARY (ASCII-8BIT)" } else { self.name() })
    }
}
