//! The ways in which encodings group bytes into characters.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    SingleByte,
    Ascii,
    /// Stateful or otherwise unreadable. Each byte counts as a character, and none as ASCII.
    Dummy,
    Utf8,
    Cesu8,
    Utf16Big,
    Utf16Little,
    Utf32Big,
    Utf32Little,
    EucJp,
    EucKr,
    EucTw,
    ShiftJis,
    Big5,
    Cp949,
    Gbk,
    Gb18030,
    EmacsMule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A character of this many bytes.
    Valid(usize),
    /// The bytes end inside a character, or there are none.
    Incomplete,
    /// No character starts so. This many bytes, perhaps none, came before the one that is wrong.
    Invalid(usize),
}

/// The inclusive ranges that one byte of a character may lie in.
type ByteClass = &'static [(u8, u8)];

const ANY: ByteClass = &[(0, 0xff)];
const UTF8_TAIL: ByteClass = &[(0x80, 0xbf)];
const EUC_TAIL: ByteClass = &[(0xa1, 0xfe)];
const MULE_TAIL: ByteClass = &[(0xa0, 0xff)];
const DIGIT: ByteClass = &[(0x30, 0x39)];
const LOW_SURROGATE: ByteClass = &[(0xdc, 0xdf)];

impl Scheme {
    #[inline]
    pub fn measure(self, bytes: &[u8]) -> Measure {
        match (self, bytes) {
            (_, []) => Measure::Incomplete,
            (Scheme::SingleByte | Scheme::Dummy, _) | (Scheme::Utf8, [0..=0x7f, ..]) => Measure::Valid(1),
            (Scheme::Utf8, [0xc2..=0xdf, 0x80..=0xbf, ..]) => Measure::Valid(2),
            (Scheme::Utf8, [0xe1..=0xec, 0x80..=0xbf, 0x80..=0xbf, ..]) => Measure::Valid(3),
            (Scheme::Utf16Big, [..0xd8, _, ..]) | (Scheme::Utf16Little, [_, ..0xd8, ..]) => Measure::Valid(2),
            (Scheme::ShiftJis, [0x81..=0x9f, 0x40..=0x7e | 0x80..=0xfc, ..])
            | (Scheme::EucJp | Scheme::EucKr | Scheme::Big5 | Scheme::Gbk, [0xa1..=0xfe, 0xa1..=0xfe, ..]) => {
                Measure::Valid(2)
            }
            _ => self.measure_sequence(bytes),
        }
    }

    fn measure_sequence(self, bytes: &[u8]) -> Measure {
        let Some(tail) = self.tail(bytes) else { return Measure::Invalid(0) };
        for (at, class) in (1..).zip(tail) {
            match bytes.get(at) {
                None => return Measure::Incomplete,
                Some(byte) if class.iter().any(|(low, high)| (low..=high).contains(&byte)) => {}
                Some(_) => return Measure::Invalid(at),
            }
        }
        Measure::Valid(1 + tail.len())
    }

    /// What must follow the first byte, or `None` if no character starts like this.
    fn tail(self, bytes: &[u8]) -> Option<&'static [ByteClass]> {
        use Scheme::*;
        Some(match (self, bytes) {
            (Utf16Big, [0xd8..=0xdb, ..]) => &[ANY, LOW_SURROGATE, ANY],
            (Utf16Little, [_, 0xd8..=0xdb, ..]) => &[ANY, ANY, LOW_SURROGATE],
            (Utf16Big, [0xdc..=0xdf, ..]) | (Utf16Little, [_, 0xdc..=0xdf, ..]) => return None,
            (Utf16Big | Utf16Little, _) => &[ANY],
            (Utf32Big, &[a, b, c, d, ..]) | (Utf32Little, &[d, c, b, a, ..])
                if char::from_u32(u32::from_be_bytes([a, b, c, d])).is_none() =>
            {
                return None;
            }
            (Utf32Big | Utf32Little, _) => &[ANY, ANY, ANY],
            (_, [0..=0x7f, ..]) => &[],

            (Cesu8, [0xed, 0xa0..=0xaf, ..]) => &[ANY, UTF8_TAIL, &[(0xed, 0xed)], &[(0xb0, 0xbf)], UTF8_TAIL],
            (Utf8 | Cesu8, [0xc2..=0xdf, ..]) => &[UTF8_TAIL],
            (Utf8 | Cesu8, [0xe0, ..]) => &[&[(0xa0, 0xbf)], UTF8_TAIL],
            (Utf8 | Cesu8, [0xed, ..]) => &[&[(0x80, 0x9f)], UTF8_TAIL],
            (Utf8 | Cesu8, [0xe1..=0xef, ..]) => &[UTF8_TAIL, UTF8_TAIL],
            (Utf8, [0xf0, ..]) => &[&[(0x90, 0xbf)], UTF8_TAIL, UTF8_TAIL],
            (Utf8, [0xf1..=0xf3, ..]) => &[UTF8_TAIL, UTF8_TAIL, UTF8_TAIL],
            (Utf8, [0xf4, ..]) => &[&[(0x80, 0x8f)], UTF8_TAIL, UTF8_TAIL],

            (EucJp | EucKr | EucTw, [0xa1..=0xfe, ..]) | (EucJp, [0x8e, ..]) => &[EUC_TAIL],
            (EucJp, [0x8f, ..]) => &[EUC_TAIL, EUC_TAIL],
            (EucTw, [0x8e, ..]) => &[&[(0xa1, 0xb0)], EUC_TAIL, EUC_TAIL],

            (ShiftJis, [0xa1..=0xdf, ..]) | (Cp949 | Gbk, [0x80, ..]) => &[],
            (ShiftJis, [0x81..=0x9f | 0xe0..=0xfc, ..]) => &[&[(0x40, 0x7e), (0x80, 0xfc)]],
            (Big5, [0xa1..=0xfe, ..]) => &[&[(0x40, 0x7e), (0xa1, 0xfe)]],
            (Cp949, [0x81..=0xfe, ..]) => &[&[(0x41, 0x5a), (0x61, 0x7a), (0x81, 0xfe)]],
            (Gb18030, [0x81..=0x84 | 0x90..=0xe3, 0x30..=0x39, ..]) => &[DIGIT, &[(0x81, 0xfe)], DIGIT],
            (Gbk | Gb18030, [0x81..=0xfe, ..]) => &[&[(0x40, 0x7e), (0x80, 0xfe)]],

            (EmacsMule, [0x81..=0x8f, ..]) => &[MULE_TAIL],
            (EmacsMule, [0x90..=0x99, ..]) => &[MULE_TAIL, MULE_TAIL],
            (EmacsMule, [0x9a | 0x9b, ..]) => &[&[(0xe0, 0xef)], MULE_TAIL],
            (EmacsMule, [0x9c, ..]) => &[&[(0xf0, 0xf4)], MULE_TAIL, MULE_TAIL],
            (EmacsMule, [0x9d, ..]) => &[&[(0xf5, 0xfe)], MULE_TAIL, MULE_TAIL],
            _ => return None,
        })
    }
}
