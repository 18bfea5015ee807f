//! A regexp's source and options, checked, with its compilations. Regexps of the same spelling share one.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use monoruby_vm::{CodeRange, Encoding, RString, Result, Vm};

use super::oniguruma::{Charset, Names};
use super::program::Program;
use super::translate::{Translation, translate};
use super::{State, classes, display};
use crate::text::support::{characters, decode_char, encode_char, encoding_error, invalid_bytes_error};

pub(super) const IGNORE_CASE: u8 = 1;
pub(super) const EXTENDED: u8 = 2;
pub(super) const MULTILINE: u8 = 4;
pub(super) const FIXED_ENCODING: u8 = 16;
pub(super) const NO_ENCODING: u8 = 32;

pub(super) const OPTION_NAMES: [(&str, u8); 5] = [
    ("IGNORECASE", IGNORE_CASE),
    ("EXTENDED", EXTENDED),
    ("MULTILINE", MULTILINE),
    ("FIXEDENCODING", FIXED_ENCODING),
    ("NOENCODING", NO_ENCODING),
];

/// In the order in which Ruby prints them.
pub(super) const OPTION_LETTERS: [(u8, u8); 3] = [(b'm', MULTILINE), (b'i', IGNORE_CASE), (b'x', EXTENDED)];

/// The cache is emptied when it has this many patterns. Regexps that are alive keep theirs.
const CACHE_SIZE: usize = 512;

/// Estimates in bytes, so that the collector frees dead regexps before their memory piles up.
const LEAST_COMPILED_SIZE: usize = 2048;
const COMPILED_SIZE_PER_BYTE: usize = 32;

/// Keyed by the source, followed by a byte each for its encoding and the options.
pub(super) type Cache = HashMap<Vec<u8>, Rc<Pattern>, foldhash::fast::RandomState>;

pub(super) struct Pattern {
    pub source: Box<[u8]>,
    pub encoding: Encoding,
    pub options: u8,
    pub names: Names,
    /// What escaped bytes in the source are read as.
    source_encoding: Encoding,
    /// For ASCII text if the encoding is not fixed, and otherwise for that encoding.
    usual: Rc<Program>,
    /// The one of `others` that UTF-8 text takes, if that brings no warning.
    for_utf8: OnceCell<Rc<Program>>,
    others: RefCell<Vec<(Encoding, Rc<Program>)>>,
}

impl Pattern {
    /// Raises RegexpError for a bad pattern.
    pub fn get(vm: &mut Vm, source: &[u8], encoding: Encoding, options: u8) -> Result<Rc<Pattern>> {
        let key = [source, &[encoding.0, options]].concat();
        let pattern = match vm.state::<State>().patterns.get(&key) {
            Some(pattern) => pattern.clone(),
            None => {
                let pattern = Rc::new(Pattern::new(source, encoding, options).map_err(|problem| {
                    let class = classes(vm).error;
                    vm.error(class, format!("{problem}: {}", display::for_message(source, encoding, options)))
                })?);
                vm.heap.note_external(LEAST_COMPILED_SIZE + COMPILED_SIZE_PER_BYTE * source.len());
                let cache = &mut vm.state::<State>().patterns;
                if cache.len() >= CACHE_SIZE {
                    cache.clear();
                }
                cache.insert(key, pattern.clone());
                pattern
            }
        };
        for warning in pattern.usual.warnings() {
            vm.warn(format!("{warning}: {}", display::for_message(source, encoding, 0)))?;
        }
        Ok(pattern)
    }

    pub fn new(source: &[u8], mut source_encoding: Encoding, mut options: u8) -> std::result::Result<Pattern, String> {
        if source_encoding.is_dummy() {
            return Err("can't make regexp with dummy encoding".into());
        }
        if options & NO_ENCODING != 0 && source_encoding != Encoding::BINARY {
            if source_encoding.scan(source) != CodeRange::Ascii {
                return Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into());
            }
            source_encoding = Encoding::BINARY;
        }
        if source_encoding.scan(source) == CodeRange::Broken {
            return Err("invalid multibyte character".into());
        }
        let translation = translate_any(source, source_encoding, options, false)?;
        let demanded = translation.fixed_encoding.or(translation.has_property.then_some(source_encoding));
        if demanded.is_some_and(|it| it != source_encoding) && options & (FIXED_ENCODING | NO_ENCODING) != 0 {
            return Err("incompatible character encoding".into());
        }
        let fixed = demanded.or((options & FIXED_ENCODING != 0).then_some(source_encoding));
        let usual = match fixed {
            Some(encoding) => {
                options |= FIXED_ENCODING;
                compile(source, source_encoding, options, encoding)?
            }
            None => Program::new(translation.text, Charset::bytes(), options)?,
        };
        Ok(Pattern {
            source: source.into(),
            encoding: fixed.unwrap_or(Encoding::US_ASCII),
            options,
            names: usual.names(),
            source_encoding,
            usual: Rc::new(usual),
            for_utf8: OnceCell::new(),
            others: RefCell::default(),
        })
    }

    pub fn is_fixed(&self) -> bool {
        self.options & FIXED_ENCODING != 0
    }

    /// Whether every search takes linear time. UTF-8 is the hardest case of the encodings that the matcher reads.
    pub fn is_linear(&self) -> bool {
        if self.is_fixed() {
            return self.usual.is_linear();
        }
        compile(&self.source, self.source_encoding, self.options, Encoding::UTF_8).is_ok_and(|it| it.is_linear())
    }

    pub fn groups_named(&self, name: &[u8]) -> Option<&[usize]> {
        self.names.iter().find(|it| it.0 == name).map(|it| &it.1[..])
    }

    /// The compilation that can search `subject`. Raises if the encodings clash or the subject is broken.
    #[inline]
    pub fn program_for(&self, vm: &mut Vm, subject: RString) -> Result<Rc<Program>> {
        if subject.known_code_range() == CodeRange::Ascii && self.encoding.is_ascii_compatible() {
            return Ok(self.usual.clone());
        }
        match self.for_utf8.get() {
            Some(program)
                if subject.known_code_range() == CodeRange::Valid && subject.encoding() == Encoding::UTF_8 =>
            {
                Ok(program.clone())
            }
            _ => self.program_for_any(vm, subject),
        }
    }

    fn program_for_any(&self, vm: &mut Vm, subject: RString) -> Result<Rc<Program>> {
        // The warning runs Ruby code, so it comes before the subject is checked.
        if self.options & (NO_ENCODING | FIXED_ENCODING) == NO_ENCODING
            && subject.encoding() != Encoding::BINARY
            && subject.code_range() == CodeRange::Valid
        {
            vm.warn(format!("historical binary regexp match /.../n against {} string", subject.encoding()))?;
        }
        let encoding = subject.encoding();
        match subject.code_range() {
            CodeRange::Broken => return Err(invalid_bytes_error(vm, encoding)),
            CodeRange::Ascii if self.encoding.is_ascii_compatible() => return Ok(self.usual.clone()),
            _ if self.encoding == encoding => return Ok(self.usual.clone()),
            _ if self.is_fixed() || !encoding.is_ascii_compatible() => {
                let message =
                    format!("incompatible encoding regexp match ({} regexp with {encoding} string)", self.encoding);
                return Err(encoding_error(vm, "CompatibilityError", message));
            }
            _ => {}
        }
        if let Some((_, program)) = self.others.borrow().iter().find(|it| it.0 == encoding) {
            return Ok(program.clone());
        }
        let program = compile(&self.source, self.source_encoding, self.options, encoding).map_err(|problem| {
            let class = classes(vm).error;
            vm.error(class, format!("{problem}: {}", display::for_message(&self.source, self.encoding, self.options)))
        })?;
        let program = Rc::new(program);
        if encoding == Encoding::UTF_8 && self.options & NO_ENCODING == 0 {
            self.for_utf8.get_or_init(|| program.clone());
        }
        self.others.borrow_mut().push((encoding, program.clone()));
        Ok(program)
    }
}

fn compile(source: &[u8], encoding: Encoding, options: u8, target: Encoding) -> std::result::Result<Program, String> {
    let charset = Charset::of(target).ok_or_else(|| format!("regexps are not supported in {target}"))?;
    // An escaped byte means nothing in US-ASCII, so the text's encoding has to make sense of it.
    let encoding = if encoding == Encoding::US_ASCII && target.is_ascii_compatible() { target } else { encoding };
    Program::new(translate_any(source, encoding, options, target.is_unicode())?.text, charset, options)
}

/// Takes UTF-16 and UTF-32 through UTF-8.
fn translate_any(
    source: &[u8],
    encoding: Encoding,
    options: u8,
    for_unicode: bool,
) -> std::result::Result<Translation, &'static str> {
    let extended = options & EXTENDED != 0;
    if encoding.is_ascii_compatible() {
        return translate(source, encoding, extended, for_unicode);
    }
    let narrow = translate(&recode(source, encoding, Encoding::UTF_8), Encoding::UTF_8, extended, for_unicode)?;
    let text = recode(&narrow.text, Encoding::UTF_8, encoding).into();
    Ok(Translation { text, fixed_encoding: Some(encoding), ..narrow })
}

/// Between forms of Unicode, or from ASCII to one. Drops what is not a character.
pub(super) fn recode(text: &[u8], from: Encoding, to: Encoding) -> Cow<'_, [u8]> {
    if from == to || (from.is_ascii_compatible() && to.is_ascii_compatible()) {
        return text.into();
    }
    characters(from, text).filter_map(|it| encode_char(to, decode_char(from, it)?.0)).flatten().collect()
}
