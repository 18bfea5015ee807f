//! A conversion in progress, which takes its input in pieces of any size.

use monoruby_vm::{Encoding, Result, Vm};

use super::codec::{Codec, Read};
use super::encoded_bytes;
use super::failure::{Failure, Fault, not_found_error};
use super::options::{Decorations, Newline, Options, Xml};
use crate::text::support::{ascii_length, encode_char};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Fresh,
    Running,
    Finished,
}

#[derive(Clone)]
pub(super) struct Transcoder {
    pub ends: (Encoding, Encoding),
    pub decorations: Decorations,
    /// In the writer's inner encoding. `None` is the default one.
    pub replacement: Option<Vec<u8>>,
    /// Input that has been taken and not yet converted.
    pub held: Vec<u8>,
    reader: Codec,
    writer: Codec,
    replaces_invalid: bool,
    replaces_undefined: bool,
    writes_references: bool,
    after_carriage_return: bool,
    stage: Stage,
}

type Outcome = std::result::Result<(), Failure>;

impl Transcoder {
    /// With the same encoding at both ends, it only decorates.
    pub fn new(vm: &mut Vm, from: Encoding, to: Encoding, options: &Options) -> Result<Transcoder> {
        let codec = |it: Encoding| {
            if from == to && it.is_ascii_compatible() { Some(Codec::transparent(it)) } else { Codec::of(it) }
        };
        let (Some(reader), Some(writer)) = (codec(from), codec(to)) else {
            return Err(not_found_error(vm, from.name(), to.name()));
        };
        let mut transcoder = Transcoder {
            ends: (from, to),
            decorations: options.decorations,
            replacement: None,
            held: Vec::new(),
            reader,
            writer,
            replaces_invalid: options.replaces_invalid,
            replaces_undefined: options.replaces_undefined,
            writes_references: options.writes_references,
            after_carriage_return: false,
            stage: Stage::Fresh,
        };
        if let Some(replacement) = options.replacement.filter(|_| from != to) {
            let prepared = encoded_bytes(vm, replacement, writer.inner);
            transcoder.replacement = Some(prepared.map_err(|_| not_found_error(vm, from.name(), to.name()))?);
        }
        Ok(transcoder)
    }

    /// The encoding that [`Transcoder::insert`] takes.
    pub fn insertion_encoding(&self) -> Encoding {
        self.writer.inner
    }

    pub fn converts_like(&self, other: &Transcoder) -> bool {
        let settings = |it: &Transcoder| {
            (it.ends, it.decorations, it.replaces_invalid, it.replaces_undefined, it.writes_references)
        };
        settings(self) == settings(other) && self.replacement == other.replacement
    }

    /// Writes text as it is.
    pub fn insert(&mut self, bytes: &[u8], output: &mut Vec<u8>) {
        self.writer.write_encoded(bytes, output);
    }

    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Finished
    }

    pub fn default_replacement(&self) -> char {
        if self.writer.inner.is_unicode() { char::REPLACEMENT_CHARACTER } else { '?' }
    }

    /// Converts until the input ends, something fails, or the output is longer than `limit`.
    pub fn run(&mut self, input: &mut &[u8], output: &mut Vec<u8>, limit: usize, is_last: bool) -> Outcome {
        let quote = if self.decorations.xml == Some(Xml::Attribute) { "\"" } else { "" };
        if self.stage == Stage::Fresh {
            self.stage = Stage::Running;
            self.write_ascii(quote, output);
        }
        while output.len() <= limit && !(input.is_empty() && self.held.is_empty()) {
            if self.held.is_empty() && self.pass_plain_text(input, output, limit) {
                continue;
            }
            let (read, length) = self.reader.read(if self.held.is_empty() { input } else { &self.held });
            match read {
                Read::Character(character) if self.held.is_empty() => {
                    *input = &input[length..];
                    self.write(character, output)?;
                }
                Read::Incomplete if !input.is_empty() => self.held.extend(input.split_off_first()),
                Read::Incomplete if !is_last => return Ok(()),
                _ => self.take_slowly(read, length, input, output)?,
            }
        }
        if is_last && input.is_empty() && self.held.is_empty() && self.stage == Stage::Running {
            self.stage = Stage::Finished;
            self.write_ascii(quote, output);
            self.writer.finish(output);
        }
        Ok(())
    }

    /// Converts the characters that need no decision, and says whether there were any.
    fn pass_plain_text(&mut self, input: &mut &[u8], output: &mut Vec<u8>, limit: usize) -> bool {
        let (mut rest, passes_ascii) = (*input, self.reader.passes_ascii() && self.writer.passes_ascii());
        let decorates = self.decorations.any();
        let is_decorated = |it: char| decorates && matches!(it, '\r' | '\n' | '&' | '<' | '>' | '"' | '\'');
        while let Some(room) = limit.checked_sub(output.len()) {
            let next = &rest[..rest.len().min(room)];
            let ascii = match (passes_ascii, decorates) {
                _ if !next.first().is_some_and(u8::is_ascii) => 0,
                (true, false) => ascii_length(next),
                (true, true) => next.iter().take_while(|&&byte| byte.is_ascii() && !is_decorated(byte.into())).count(),
                (false, _) => 0,
            };
            if ascii > 0 {
                output.extend_from_slice(&rest[..ascii]);
            }
            rest = &rest[ascii..];
            match self.reader.peek(rest) {
                Some((character, width)) if !is_decorated(character) && self.writer.write(character, output) => {
                    rest = &rest[width..]
                }
                _ => break,
            }
        }
        let any = std::mem::replace(input, rest).len() > rest.len();
        self.after_carriage_return &= !any;
        any
    }

    /// Deals with what was read from the held bytes, or is no character.
    fn take_slowly(&mut self, read: Read, length: usize, input: &mut &[u8], output: &mut Vec<u8>) -> Outcome {
        let looked_ahead = if let Read::Invalid { looked_ahead } = read { looked_ahead } else { 0 };
        if self.held.is_empty() {
            self.held.extend(input.split_off(..length + looked_ahead).unwrap_or_default());
        }
        let bytes: Vec<u8> = self.held.drain(..length).collect();
        let (fault, is_replaced) = match read {
            Read::Character(character) => return self.write(character, output),
            Read::Shift => return Ok(()),
            Read::Undefined => (Fault::Undefined, self.replaces_undefined || self.writes_references),
            Read::Invalid { .. } => (Fault::Invalid, self.replaces_invalid),
            Read::Incomplete => (Fault::Incomplete, self.replaces_invalid),
        };
        if is_replaced {
            self.write_replacement(output);
            return Ok(());
        }
        let (from, to) = self.ends;
        let step = (from, if from == Encoding::UTF_8 { to } else { Encoding::UTF_8 });
        Err(Failure {
            fault,
            ends: self.ends,
            step,
            bytes,
            looked_ahead: self.held.iter().take(looked_ahead).copied().collect(),
        })
    }

    fn write_ascii(&mut self, text: &str, output: &mut Vec<u8>) {
        for character in text.chars() {
            self.writer.write(character, output);
        }
    }

    fn write_replacement(&mut self, output: &mut Vec<u8>) {
        match &self.replacement {
            Some(bytes) => self.writer.write_encoded(bytes, output),
            None => _ = self.writer.write(self.default_replacement(), output),
        }
    }

    /// What the decorations put in place of a character.
    fn decorate(&mut self, character: char) -> Option<&'static str> {
        let follows_return = std::mem::replace(&mut self.after_carriage_return, character == '\r');
        Some(match (character, self.decorations.newline, self.decorations.xml) {
            ('\n', Some(Newline::Universal | Newline::Lf), _) if follows_return => "",
            ('\r', Some(Newline::Universal | Newline::Lf), _) => "\n",
            ('\n', Some(Newline::Crlf), _) => "\r\n",
            ('\n', Some(Newline::Cr), _) => "\r",
            ('&', _, Some(_)) => "&amp;",
            ('<', _, Some(_)) => "&lt;",
            ('>', _, Some(_)) => "&gt;",
            ('"', _, Some(Xml::Attribute)) => "&quot;",
            ('\'', _, Some(Xml::Attribute)) => "&apos;",
            _ => return None,
        })
    }

    fn write(&mut self, character: char, output: &mut Vec<u8>) -> Outcome {
        match self.decorate(character) {
            Some(text) => self.write_ascii(text, output),
            None if self.writer.write(character, output) => {}
            None if self.writes_references => self.write_ascii(&format!("&#x{:X};", u32::from(character)), output),
            None if self.replaces_undefined => self.write_replacement(output),
            None => {
                let bytes = encode_char(Encoding::UTF_8, character.into()).unwrap_or_default().to_vec();
                let step = (Encoding::UTF_8, self.ends.1);
                return Err(Failure {
                    fault: Fault::Undefined,
                    ends: self.ends,
                    step,
                    bytes,
                    looked_ahead: Vec::new(),
                });
            }
        }
        Ok(())
    }
}
