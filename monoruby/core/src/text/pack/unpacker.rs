//! `String#unpack` and `String#unpack1`.

use monoruby_vm::{Array, Block, Encoding, FromValue, Keywords, RString, Result, Value, Vm, ruby_method, sym};
use num_bigint::{BigInt, Sign};

use super::directive::{Count, Digits, Directive, Number, NumberKind, Template};
use super::{pointer, transfer};
use crate::text::support::decode_char;

#[derive(Clone, Copy)]
enum Sink {
    All(Array),
    Block(Block),
    First(Option<Value>),
}

struct Unpacker {
    receiver: RString,
    /// The receiver, or a copy that a block cannot change.
    data: RString,
    /// Where `@0` is.
    origin: usize,
    at: usize,
    sink: Sink,
}

#[ruby_method("String", "unpack")]
fn unpack(vm: &mut Vm, this: RString, template: RString, keywords: Keywords, block: Option<Block>) -> Result<Value> {
    let sink = block.map_or_else(|| Sink::All(Array::new(vm)), Sink::Block);
    unpack_into(vm, this, template, keywords, sink)
}

#[ruby_method("String", "unpack1")]
fn unpack_first(vm: &mut Vm, this: RString, template: RString, keywords: Keywords) -> Result<Value> {
    unpack_into(vm, this, template, keywords, Sink::First(None))
}

fn unpack_into(vm: &mut Vm, receiver: RString, template: RString, keywords: Keywords, sink: Sink) -> Result<Value> {
    let [offset] = keywords.take(vm, [sym!("offset")])?;
    let offset = offset.map_or(Ok(0), |offset| i64::from_value(vm, offset))?;
    let origin = usize::try_from(offset).map_err(|_| vm.argument_error("offset can't be negative"))?;
    if origin > receiver.len() {
        return Err(vm.argument_error("offset outside of string"));
    }
    let data = if matches!(sink, Sink::Block(_)) { receiver.frozen_copy(vm) } else { receiver };
    let mut template = Template::new(vm, template, "unpack")?;
    let mut unpacker = Unpacker { receiver, data, origin, at: origin, sink };
    while !unpacker.is_satisfied()
        && let Some(directive) = template.next(vm)?
    {
        unpacker.run(vm, directive)?;
    }
    Ok(match unpacker.sink {
        Sink::All(values) => values.value(),
        Sink::Block(_) => Value::NIL,
        Sink::First(value) => value.into(),
    })
}

/// The `COUNT` digits of each byte.
fn spell<const COUNT: usize>(bytes: &[u8], digits: Digits) -> Vec<u8> {
    let shifts: [usize; COUNT] = std::array::from_fn(|index| digits.place(index).1);
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
    let spell_byte = |&byte: &u8| shifts.map(|shift| digit(byte >> shift & ((1 << (8 / COUNT)) - 1)));
    bytes.iter().map(spell_byte).collect::<Vec<_>>().into_flattened()
}

impl Unpacker {
    fn rest<'a>(&self, vm: &'a Vm) -> &'a [u8] {
        &self.data.as_bytes(vm)[self.at..]
    }

    fn is_satisfied(&self) -> bool {
        matches!(self.sink, Sink::First(Some(_)))
    }

    fn emit(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        match self.sink {
            Sink::All(values) => values.push(vm, value)?,
            Sink::Block(block) => _ = vm.call_block(block, &[value])?,
            Sink::First(_) => self.sink = Sink::First(Some(value)),
        }
        Ok(())
    }

    fn emit_text(&mut self, vm: &mut Vm, bytes: &[u8], encoding: Encoding) -> Result<()> {
        let text = RString::from_bytes(vm, bytes, encoding)?;
        self.emit(vm, text.value())
    }

    /// Reads up to `count` values, until `read` finds none. Gives how many were missing.
    fn repeat(
        &mut self,
        vm: &mut Vm,
        count: Count,
        read: impl Fn(&mut Unpacker, &mut Vm) -> Result<Option<Value>>,
    ) -> Result<usize> {
        let mut wanted = count.or(1, usize::MAX);
        while wanted > 0
            && !self.is_satisfied()
            && let Some(value) = read(self, vm)?
        {
            self.emit(vm, value)?;
            wanted -= 1;
        }
        Ok(if count == Count::All { 0 } else { wanted })
    }

    fn run(&mut self, vm: &mut Vm, Directive { letter, count, number }: Directive) -> Result<()> {
        if let Some(number) = number {
            let missing = self.repeat(vm, count, |this, vm| Ok(this.number(vm, number)))?;
            let Sink::All(values) = self.sink else { return Ok(()) };
            return values.resize(vm, values.len().saturating_add(missing), Value::NIL);
        }
        let left = self.data.len() - self.at;
        match letter {
            b'U' => self.repeat(vm, count, Unpacker::utf8).map(drop),
            b'w' => self.repeat(vm, count, |this, vm| Ok(this.compressed(vm))).map(drop),
            b'a' | b'A' | b'Z' => self.text(vm, letter, count),
            b'b' | b'B' | b'h' | b'H' => self.digits(vm, Digits::of(letter), count),
            b'm' | b'M' | b'u' => self.transfer_encoded(vm, letter, count),
            b'x' => self.seek(vm, letter, self.at.checked_add(count.or(1, left))),
            b'X' => self.seek(vm, letter, self.at.checked_sub(count.or(1, left))),
            b'@' => self.seek(vm, letter, self.origin.checked_add(count.or(0, left))),
            b'p' => self.repeat(vm, count, |this, vm| this.pointer(vm, None)).map(drop),
            _ => self.repeat(vm, Count::Absent, |this, vm| this.pointer(vm, Some(count.or(1, left)))).map(drop),
        }
    }

    fn seek(&mut self, vm: &mut Vm, letter: u8, target: Option<usize>) -> Result<()> {
        let target = target.filter(|&target| target <= self.data.len());
        self.at = target.ok_or_else(|| vm.argument_error(format!("{} outside of string", char::from(letter))))?;
        Ok(())
    }

    fn number(&mut self, vm: &mut Vm, Number { kind, size, big_endian }: Number) -> Option<Value> {
        let bytes = self.rest(vm).get(..size)?.iter();
        let append = |bits: u64, &byte| bits << 8 | u64::from(byte);
        let bits = if big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) };
        self.at += size;
        let unused = 64 - 8 * size;
        Some(match kind {
            NumberKind::Float if size == 4 => vm.float(f32::from_bits(bits as u32).into()),
            NumberKind::Float => vm.float(f64::from_bits(bits)),
            NumberKind::Unsigned if bits > i64::MAX as u64 => vm.big_integer(bits.into()),
            NumberKind::Unsigned => vm.integer(bits as i64),
            NumberKind::Signed => vm.integer((bits << unused) as i64 >> unused),
        })
    }

    /// UTF-8 as first defined, with surrogates and up to six bytes.
    fn utf8(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        let rest = self.rest(vm);
        if let Some((code, width)) = decode_char(Encoding::UTF_8, rest) {
            self.at += width;
            return Ok(Some(Value::fixnum(code.into())));
        }
        let Some(&lead) = rest.first() else { return Ok(None) };
        let length = lead.leading_ones() as usize;
        let outcome = match (length, rest.get(1..length)) {
            (0, _) => Ok(i64::from(lead)),
            (2..=6, None) => {
                Err(format!("malformed UTF-8 character (expected {length} bytes, given {} bytes)", rest.len()))
            }
            (2..=6, Some(tail)) if tail.iter().all(|byte| byte.leading_ones() == 1) => {
                let code =
                    tail.iter().fold(i64::from(lead & 0x7f >> length), |code, byte| code << 6 | i64::from(byte & 0x3f));
                if code < (1 << (5 * length - 4)).max(0x80) { Err("redundant UTF-8 sequence".into()) } else { Ok(code) }
            }
            _ => Err("malformed UTF-8 character".into()),
        };
        self.at += if outcome.is_ok() { length.max(1) } else { 0 };
        outcome.map(|code| Some(Value::fixnum(code))).map_err(|message| vm.argument_error(message))
    }

    fn pointer(&mut self, vm: &mut Vm, length: Option<usize>) -> Result<Option<Value>> {
        let Some(&address) = self.rest(vm).first_chunk() else { return Ok(None) };
        self.at += pointer::SIZE;
        pointer::unpack(vm, self.receiver, usize::from_ne_bytes(address), length).map(Some)
    }

    fn compressed(&mut self, vm: &mut Vm) -> Option<Value> {
        let rest = self.rest(vm);
        let last = rest.iter().position(u8::is_ascii);
        self.at += last.map_or(rest.len(), |last| last + 1);
        let digits: Vec<_> = rest[..=last?].iter().map(|digit| digit & 0x7f).collect();
        Some(vm.big_integer(BigInt::from_radix_be(Sign::Plus, &digits, 128)?))
    }

    fn text(&mut self, vm: &mut Vm, letter: u8, count: Count) -> Result<()> {
        let rest = self.rest(vm);
        let field = &rest[..count.or(1, usize::MAX).min(rest.len())];
        let length = match letter {
            b'A' => field.iter().rposition(|byte| !b" \0".contains(byte)).map_or(0, |last| last + 1),
            b'Z' => memchr::memchr(0, field).unwrap_or(field.len()),
            _ => field.len(),
        };
        let start = self.at;
        self.at += if letter == b'Z' && count == Count::All { field.len().min(length + 1) } else { field.len() };
        let text = self.data.substring(vm, start..start + length);
        text.set_encoding(Encoding::BINARY);
        self.emit(vm, text.value())
    }

    fn digits(&mut self, vm: &mut Vm, digits: Digits, count: Count) -> Result<()> {
        let rest = self.rest(vm);
        let length = count.or(1, usize::MAX).min(rest.len() * digits.per_byte());
        let bytes = &rest[..length.div_ceil(digits.per_byte())];
        let text = if digits.bits == 1 { spell::<8>(bytes, digits) } else { spell::<2>(bytes, digits) };
        self.at += length.div_ceil(digits.per_byte());
        self.emit_text(vm, &text[..length], Encoding::US_ASCII)
    }

    fn transfer_encoded(&mut self, vm: &mut Vm, letter: u8, count: Count) -> Result<()> {
        let rest = self.rest(vm);
        let (data, used) = match letter {
            b'u' => transfer::decode_uu(rest),
            b'M' => (transfer::decode_quoted_printable(rest), rest.len()),
            _ if count != Count::Exactly(0) => (transfer::decode_base64(rest), rest.len()),
            _ => match transfer::decode_base64_strictly(rest) {
                Some(data) => (data, rest.len()),
                None => return Err(vm.argument_error("invalid base64")),
            },
        };
        self.at += used;
        self.emit_text(vm, &data, if letter == b'M' && data.is_ascii() { Encoding::US_ASCII } else { Encoding::BINARY })
    }
}
