//! Encodings, as far as strings and symbols need them to compare and to know their own validity.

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

impl Encoding {
    pub const BINARY: Encoding = Encoding(0);
    pub const UTF_8: Encoding = Encoding(1);
    pub const US_ASCII: Encoding = Encoding(2);

    pub fn find(name: &str) -> Option<Encoding> {
        ["ASCII-8BIT", "UTF-8", "US-ASCII"]
            .iter()
            .position(|it| it.eq_ignore_ascii_case(name))
            .map(|it| Encoding(it as u8))
    }

    #[inline]
    pub fn is_ascii_compatible(self) -> bool {
        self.0 <= Encoding::US_ASCII.0
    }

    pub fn scan(self, bytes: &[u8]) -> CodeRange {
        match self {
            _ if bytes.is_ascii() => CodeRange::Ascii,
            Encoding::BINARY => CodeRange::Valid,
            Encoding::UTF_8 if str::from_utf8(bytes).is_ok() => CodeRange::Valid,
            _ => CodeRange::Broken,
        }
    }
}
