//! Which Unicode character each character of an encoding is.
//!
//! The tables are the web's, from `encoding_rs`. The web treats several encodings as their supersets and fills gaps
//! with control codes, so the variants here narrow them again.

use encoding_rs::{self as web, EncoderResult};
use monoruby_vm::{Encoding, Scheme};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;
use oem_cp::code_table_type::TableType;

use crate::text::support::{CharBytes, decode_char, encode_char};

#[derive(Clone, Copy)]
pub(crate) enum Charset {
    /// Codes up to the limit are Unicode's own.
    Unicode {
        encoding: Encoding,
        limit: char,
    },
    Web(&'static web::Encoding),
    /// Bytes 0x80 to 0x9f are control codes, whatever the table says.
    Iso(&'static web::Encoding),
    /// JIS X 0208 as the standard has it, without Microsoft's changes.
    Jis(&'static web::Encoding),
    /// Only the characters whose bytes are all 0xa1 or more.
    Euc(&'static web::Encoding),
    /// The web's table, but for these bytes.
    Patched(&'static web::Encoding, &'static [(u8, Option<char>)]),
    Dos(&'static TableType),
}

/// What Microsoft reads where the standard reads the second.
const JIS_VARIANTS: [(char, char); 7] = [
    ('\u{2015}', '\u{2014}'),
    ('\u{ff5e}', '\u{301c}'),
    ('\u{2225}', '\u{2016}'),
    ('\u{ff0d}', '\u{2212}'),
    ('\u{ffe0}', '\u{a2}'),
    ('\u{ffe1}', '\u{a3}'),
    ('\u{ffe2}', '\u{ac}'),
];

impl Charset {
    /// `None` if there is no table for the encoding.
    pub fn of(encoding: Encoding) -> Option<Charset> {
        let labelled = |name: &str| web::Encoding::for_label(name.as_bytes());
        let up_to = |limit| Charset::Unicode { encoding, limit };
        Some(match encoding.name() {
            _ if encoding.is_unicode() => up_to(char::MAX),
            "US-ASCII" | "ASCII-8BIT" => up_to('\x7f'),
            "ISO-8859-1" => up_to('ÿ'),
            "Shift_JIS" => Charset::Jis(web::SHIFT_JIS),
            "EUC-JP" => Charset::Jis(web::EUC_JP),
            "EUC-KR" => Charset::Euc(web::EUC_KR),
            "GB2312" => Charset::Euc(web::GBK),
            "TIS-620" => Charset::Euc(web::WINDOWS_874),
            "KOI8-U" => Charset::Patched(web::KOI8_U, &[(0xae, Some('╝')), (0xbe, Some('╬'))]),
            "Windows-31J" => Charset::Web(web::SHIFT_JIS),
            "eucJP-ms" | "CP51932" => Charset::Web(web::EUC_JP),
            "CP949" => Charset::Web(web::EUC_KR),
            "macRoman" => {
                Charset::Patched(web::MACINTOSH, &[(0xbd, Some('\u{2126}')), (0xdb, Some('¤')), (0xf0, None)])
            }
            "macCyrillic" => {
                Charset::Patched(web::X_MAC_CYRILLIC, &[(0xa2, Some('¢')), (0xb6, Some('∂')), (0xff, Some('¤'))])
            }
            "Windows-1258" => return None,
            name if name.starts_with("ISO-8859") => Charset::Iso(labelled(name)?),
            name if encoding.scheme() == Scheme::SingleByte && name.starts_with(['I', 'C']) => {
                Charset::Dos(DECODING_TABLE_CP_MAP.get(&name.trim_start_matches(char::is_alphabetic).parse().ok()?)?)
            }
            name if !encoding.is_dummy() => Charset::Web(labelled(name)?),
            _ => return None,
        })
    }

    /// `bytes` are one character.
    pub fn decode(self, bytes: &[u8]) -> Option<char> {
        let from_table = |table: &'static web::Encoding| {
            let text = table.decode_without_bom_handling_and_without_replacement(bytes)?;
            text.parse::<char>().ok().filter(|it| !it.is_control())
        };
        match (self, bytes) {
            (Charset::Unicode { encoding, limit }, _) => {
                char::from_u32(decode_char(encoding, bytes)?.0).filter(|&it| it <= limit)
            }
            (_, &[byte @ 0..=0x7f]) | (Charset::Iso(_), &[byte @ 0x80..=0x9f]) => Some(byte.into()),
            (Charset::Web(table) | Charset::Iso(table), _) => from_table(table),
            (Charset::Euc(table), _) => from_table(table).filter(|_| bytes.iter().all(|&byte| byte >= 0xa1)),
            (Charset::Jis(table), [0x87 | 0xed..=0xff, _]) if table == web::SHIFT_JIS => None,
            (Charset::Jis(table), [0xad | 0xf9..=0xfc, _]) if table == web::EUC_JP => None,
            (Charset::Jis(table), _) => {
                from_table(table).map(|found| JIS_VARIANTS.iter().find(|it| it.0 == found).map_or(found, |it| it.1))
            }
            (Charset::Patched(table, patches), _) => {
                patches.iter().find(|it| [it.0] == bytes).map_or_else(|| from_table(table), |it| it.1)
            }
            (Charset::Dos(table), _) => table.decode_char_checked(*bytes.first()?).filter(|it| !it.is_control()),
        }
    }

    pub fn encode(self, character: char) -> Option<CharBytes> {
        let from_table = |table: &'static web::Encoding, character: char| {
            let (mut source, mut bytes) = ([0; 4], [0; 8]);
            let source = character.encode_utf8(&mut source);
            let (result, _, length) =
                table.new_encoder().encode_from_utf8_without_replacement(source, &mut bytes, true);
            (result == EncoderResult::InputEmpty).then(|| CharBytes::from_slice(&bytes[..length]))
        };
        let single = |byte: u8| CharBytes::from_slice(&[byte]);
        let bytes = match self {
            Charset::Unicode { encoding, limit } => {
                return encode_char(encoding, character.into()).filter(|_| character <= limit);
            }
            _ if character.is_ascii() => return Some(single(character as u8)),
            Charset::Iso(_) if character.is_control() => single(character as u8),
            Charset::Web(table) | Charset::Iso(table) | Charset::Euc(table) => from_table(table, character)?,
            Charset::Jis(table) => {
                from_table(table, JIS_VARIANTS.iter().find(|it| it.1 == character).map_or(character, |it| it.0))
                    .or_else(|| (table == web::EUC_JP).then(|| self.find_supplementary_kanji(character))?)?
            }
            Charset::Patched(table, patches) => match patches.iter().find(|it| it.1 == Some(character)) {
                Some(patch) => single(patch.0),
                None => from_table(table, character)?,
            },
            Charset::Dos(table) => {
                single((0x80..=0xff).find(|&byte| table.decode_char_checked(byte) == Some(character))?)
            }
        };
        // The web's encoders also accept near misses.
        (self.decode(&bytes) == Some(character)).then_some(bytes)
    }

    /// The web reads JIS X 0212 but never writes it, so its table is turned round on first use.
    fn find_supplementary_kanji(self, character: char) -> Option<CharBytes> {
        static CODES: std::sync::OnceLock<std::collections::HashMap<char, [u8; 3]>> = std::sync::OnceLock::new();
        let all = (0xa1..=0xfe).flat_map(|row| (0xa1..=0xfe).map(move |cell| [0x8f, row, cell]));
        let codes = CODES.get_or_init(|| all.filter_map(|bytes| Some((self.decode(&bytes)?, bytes))).collect());
        codes.get(&character).map(|bytes| CharBytes::from_slice(bytes))
    }
}
