//! Case mapping. Unicode's tables are those of Rust's standard library.

use std::sync::OnceLock;

use monoruby_vm::{CodeRange, Encoding, RString, Result, Symbol, Value, Vm, ruby_method, sym};

use super::{change_to, check_not_dummy};
use crate::text::support::{ascii_length, char_width, characters, decode_char, encode_char, has_byte_chars};
use crate::text::transcode::Charset;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Upper,
    Lower,
    Fold,
    Capital,
    Swapped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    Ascii,
    Unicode,
    /// Dotted and dotless I are different letters.
    Turkic,
}

fn parse_options(vm: &mut Vm, case: Case, options: &[Value]) -> Result<(Case, Rules)> {
    let is = |option: &Value, name| option.as_symbol() == Some(name);
    let is_language = |option| is(option, sym!("turkic")) || is(option, sym!("lithuanian"));
    let problem = match options {
        [] => return Ok((case, Rules::Unicode)),
        [only] if is(only, sym!("ascii")) => return Ok((case, Rules::Ascii)),
        [only] if is(only, sym!("fold")) && case == Case::Lower => return Ok((Case::Fold, Rules::Unicode)),
        [only] if is(only, sym!("fold")) => "option :fold only allowed for downcasing",
        [only] if is(only, sym!("turkic")) => return Ok((case, Rules::Turkic)),
        [only] if is_language(only) => return Ok((case, Rules::Unicode)),
        [first, second] if is_language(first) && is_language(second) && first != second => {
            return Ok((case, Rules::Turkic));
        }
        [first, _] if is_language(first) => "invalid second option",
        [first, _] if is(first, sym!("ascii")) || is(first, sym!("fold")) => "too many options",
        [_] | [_, _] => "invalid option",
        _ => "too many options",
    };
    Err(vm.argument_error(problem))
}

fn map_ascii(bytes: &mut [u8], case: Case) {
    match case {
        Case::Upper => bytes.make_ascii_uppercase(),
        Case::Lower | Case::Fold => bytes.make_ascii_lowercase(),
        Case::Capital => {
            bytes.make_ascii_lowercase();
            bytes.iter_mut().take(1).for_each(u8::make_ascii_uppercase);
        }
        Case::Swapped => bytes.iter_mut().for_each(|byte| *byte ^= u8::from(byte.is_ascii_alphabetic()) << 5),
    }
}

/// Title case differs from upper case for digraphs, ligatures, Georgian, and Greek with an iota below.
fn push_title(letter: char, out: &mut Vec<char>) {
    let with_code = |code| char::from_u32(code).unwrap_or(letter);
    match letter {
        'Ǆ'..='ǌ' => out.push(with_code(0x1c5 + (letter as u32 - 0x1c4) / 3 * 3)),
        'Ǳ'..='ǳ' => out.push('ǲ'),
        'ა'..='ჿ' | 'Ა'..='Ჿ' => out.extend(letter.to_lowercase()),
        'ᾀ'..='ᾯ' => out.push(with_code(letter as u32 | 8)),
        'ᾳ' | 'ᾼ' | 'ῃ' | 'ῌ' | 'ῳ' | 'ῼ' => out.push(with_code(letter as u32 & !0xf | 0xc)),
        'ŉ' => out.extend(letter.to_uppercase()),
        _ => {
            let mut upper = letter.to_uppercase();
            out.extend(upper.next());
            out.extend(upper.flat_map(|rest| if rest == 'Ι' { '\u{345}' } else { rest }.to_lowercase()));
        }
    }
}

fn push_mapped(letter: char, case: Case, rules: Rules, out: &mut Vec<char>) {
    let raises = matches!(case, Case::Upper | Case::Capital | Case::Swapped);
    let lowers = matches!(case, Case::Lower | Case::Swapped);
    match (case, letter) {
        (_, 'i') if rules == Rules::Turkic && raises => out.push('İ'),
        (_, 'I') if rules == Rules::Turkic && lowers => out.push('ı'),
        (_, 'İ') if rules == Rules::Turkic && lowers => out.push('i'),
        (Case::Upper, _) => out.extend(letter.to_uppercase()),
        (Case::Lower, _) => out.extend(letter.to_lowercase()),
        (Case::Capital, _) => push_title(letter, out),
        (Case::Fold, 'ı') => out.push(letter),
        // Cherokee folds to upper case.
        (Case::Fold, 'Ꭰ'..='ᏽ' | 'ꭰ'..='ꮿ') => out.extend(letter.to_uppercase()),
        (Case::Fold, _) => out.extend(letter.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase)),
        (Case::Swapped, _) if letter.is_uppercase() => out.extend(letter.to_lowercase()),
        (Case::Swapped, _) if letter.is_lowercase() => out.extend(letter.to_uppercase()),
        (Case::Swapped, _) => push_swapped_title(letter, out),
    }
}

/// A title-case letter stands for two, and each is swapped.
fn push_swapped_title(letter: char, out: &mut Vec<char>) {
    match letter {
        'ǅ' => out.extend(['d', 'Ž']),
        'ǈ' => out.extend(['l', 'J']),
        'ǋ' => out.extend(['n', 'J']),
        'ǲ' => out.extend(['d', 'Z']),
        _ => {
            let mut upper = letter.to_uppercase();
            out.extend(upper.next().into_iter().flat_map(char::to_lowercase).chain(upper));
        }
    }
}

/// Looking a letter up in Unicode's tables is slow, so the alphabets up to Cyrillic are mapped once. 0 stands for a
/// letter that becomes several.
fn common_letters(case: Case) -> &'static [u32] {
    static TABLES: [OnceLock<Vec<u32>>; 5] = [const { OnceLock::new() }; 5];
    TABLES[case as usize].get_or_init(|| {
        let mut letters = Vec::new();
        let map = |letter| {
            letters.clear();
            push_mapped(letter, case, Rules::Unicode, &mut letters);
            if let [only] = letters[..] { only.into() } else { 0 }
        };
        ('\0'..'\u{530}').map(map).collect()
    })
}

fn map_utf8(text: &[u8], case: Case) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 8);
    let (first, rest) =
        text.split_at(if case == Case::Capital { char_width(Encoding::UTF_8, text) } else { text.len() });
    push_mapped_utf8(first, case, &mut out);
    if !rest.is_empty() {
        push_mapped_utf8(rest, Case::Lower, &mut out);
    }
    out
}

fn push_mapped_utf8(mut text: &[u8], case: Case, out: &mut Vec<u8>) {
    const CASELESS: std::ops::Range<u32> = 0x2e00..0xa640;
    let (table, mut letters) = (common_letters(case), Vec::new());
    let push = |out: &mut Vec<u8>, letter: char| out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
    loop {
        let ascii = ascii_length(text);
        out.extend(text[..ascii].iter().map(|&byte| table[usize::from(byte)] as u8));
        let Some((code, width)) = decode_char(Encoding::UTF_8, &text[ascii..]) else { return };
        text = &text[ascii + width..];
        let known =
            table.get(code as usize).copied().filter(|&it| it != 0).or(CASELESS.contains(&code).then_some(code));
        match known.and_then(char::from_u32) {
            Some(letter) => push(out, letter),
            None => {
                push_mapped(char::from_u32(code).unwrap_or_default(), case, Rules::Unicode, &mut letters);
                letters.drain(..).for_each(|letter| push(out, letter));
            }
        }
    }
}

fn map_characters(vm: &mut Vm, this: RString, case: Case, rules: Rules) -> Result<RString> {
    let encoding = this.encoding();
    // Other encodings of several bytes have case only in ASCII.
    let charset =
        Charset::of(encoding).filter(|_| rules != Rules::Ascii && (encoding.is_unicode() || encoding.is_single_byte()));
    let (mut bytes, mut letters) = (Vec::new(), Vec::new());
    for (index, original) in characters(encoding, this.as_bytes(vm)).enumerate() {
        let case = if case == Case::Capital && index > 0 { Case::Lower } else { case };
        let start = bytes.len();
        let mapped = match (charset, decode_char(encoding, original)) {
            (_, Some((code @ ..0x80, _))) if charset.is_none() || rules != Rules::Turkic => {
                let mut letter = [code as u8];
                map_ascii(&mut letter, case);
                if original.len() == 1 {
                    bytes.push(letter[0]);
                    continue;
                }
                encode_char(encoding, letter[0].into()).map(|it| bytes.extend_from_slice(&it))
            }
            (Some(charset), _) => charset.decode(original).and_then(|letter| {
                letters.clear();
                push_mapped(letter, case, rules, &mut letters);
                letters.iter().try_for_each(|&letter| charset.encode(letter).map(|it| bytes.extend_from_slice(&it)))
            }),
            (None, _) => None,
        };
        if mapped.is_none() {
            bytes.truncate(start);
            bytes.extend_from_slice(original);
        }
    }
    RString::from_bytes(vm, &bytes, encoding)
}

pub(super) fn converted_case(vm: &mut Vm, this: RString, case: Case, options: &[Value]) -> Result<RString> {
    let (case, rules) = parse_options(vm, case, options)?;
    check_not_dummy(vm, this.encoding())?;
    let is_bytewise = match (rules, case) {
        (Rules::Ascii, Case::Upper | Case::Lower) if this.encoding() == Encoding::UTF_8 => true,
        (Rules::Ascii, _) => has_byte_chars(this),
        _ => rules == Rules::Unicode && this.is_ascii(),
    };
    if is_bytewise {
        let copy = this.writable_copy(vm, 0)?;
        map_ascii(copy.as_bytes_mut(vm)?, case);
        copy.set_code_range(this.known_code_range());
        return Ok(copy);
    }
    if !this.encoding().is_single_byte() && this.code_range() == CodeRange::Broken {
        return Err(vm.argument_error("input string invalid"));
    }
    if this.encoding() == Encoding::UTF_8 && rules == Rules::Unicode {
        return RString::from_bytes(vm, &map_utf8(this.as_bytes(vm), case), Encoding::UTF_8);
    }
    map_characters(vm, this, case, rules)
}

fn convert_in_place(vm: &mut Vm, this: RString, case: Case, options: &[Value]) -> Result<Option<RString>> {
    let first_to_change = match case {
        Case::Upper if options.is_empty() && this.is_ascii() => b'a',
        Case::Lower if options.is_empty() && this.is_ascii() => b'A',
        _ => return change_to(vm, this, |vm| converted_case(vm, this, case, options)),
    };
    vm.check_frozen(this)?;
    let Some(first) = this.as_bytes(vm).iter().position(|byte| byte.wrapping_sub(first_to_change) < 26) else {
        return Ok(None);
    };
    map_ascii(&mut this.as_bytes_mut(vm)?[first..], case);
    this.set_code_range(CodeRange::Ascii);
    Ok(Some(this))
}

macro_rules! case_methods {
    ($($case:ident => $copying:literal, $in_place:literal;)*) => {$(
        const _: () = {
            #[ruby_method("String", $copying)]
            fn copying(vm: &mut Vm, this: RString, options: &[Value]) -> Result<RString> {
                converted_case(vm, this, Case::$case, options)
            }

            #[ruby_method("String", $in_place)]
            fn in_place(vm: &mut Vm, this: RString, options: &[Value]) -> Result<Option<RString>> {
                convert_in_place(vm, this, Case::$case, options)
            }

            #[ruby_method("Symbol", $copying)]
            fn of_symbol(vm: &mut Vm, this: Symbol, options: &[Value]) -> Result<Symbol> {
                let name = crate::text::symbol::to_s(vm, this);
                Ok(converted_case(vm, name, Case::$case, options)?.to_symbol())
            }
        };
    )*};
}

case_methods! {
    Upper => "upcase", "upcase!";
    Lower => "downcase", "downcase!";
    Capital => "capitalize", "capitalize!";
    Swapped => "swapcase", "swapcase!";
}
