//! `Array#pack`.

use monoruby_vm::{Array, Encoding, FromValue, Keywords, RString, Result, Value, Vm, ruby_method, sym};
use num_bigint::{BigInt, Sign};

use super::directive::{Count, Digits, Directive, Number, NumberKind, Template};
use super::{pointer, transfer};

struct Packer {
    items: Array,
    next_item: usize,
    out: RString,
}

#[ruby_method("Array", "pack")]
fn pack(vm: &mut Vm, this: Array, template: RString, keywords: Keywords) -> Result<RString> {
    let [buffer] = keywords.take(vm, [sym!("buffer")])?;
    let out = match buffer.and_then(Value::non_nil) {
        None => RString::with_capacity(vm, this.len(), Encoding::BINARY)?,
        Some(buffer) => buffer
            .as_string()
            .ok_or_else(|| vm.type_error(format!("buffer must be String, not {}", vm.class_name_of(buffer))))?,
    };
    vm.check_frozen(out)?;
    let mut template = Template::new(vm, template, "pack")?;
    let mut packer = Packer { items: this, next_item: 0, out };
    // The result is text only if every directive gives text.
    let mut encoding = Some(Encoding::US_ASCII);
    while let Some(directive) = template.next(vm)? {
        encoding = match directive.letter {
            b'U' => encoding.and(Some(Encoding::UTF_8)),
            b'm' | b'M' | b'u' => encoding,
            _ => None,
        };
        packer.run(vm, directive)?;
    }
    out.set_encoding(encoding.unwrap_or(out.encoding()));
    Ok(out)
}

impl Packer {
    fn item(&mut self, vm: &mut Vm) -> Result<Value> {
        self.next_item += 1;
        self.items.get(self.next_item - 1).ok_or_else(|| vm.argument_error("too few arguments"))
    }

    /// nil counts as the empty string.
    fn text_item(&mut self, vm: &mut Vm) -> Result<RString> {
        match self.item(vm)?.non_nil() {
            Some(item) => RString::from_value(vm, item),
            None => Ok(RString::new(vm, "")),
        }
    }

    fn repeat(
        &mut self,
        vm: &mut Vm,
        count: Count,
        pack: impl Fn(&mut Vm, RString, Value) -> Result<()>,
    ) -> Result<()> {
        (0..count.or(1, self.items.len().saturating_sub(self.next_item))).try_for_each(|_| {
            let item = self.item(vm)?;
            pack(vm, self.out, item)
        })
    }

    fn pad(&self, vm: &mut Vm, count: usize, filler: u8) -> Result<()> {
        self.out.push_repeated(vm, filler, count)
    }

    fn run(&mut self, vm: &mut Vm, Directive { letter, count, number }: Directive) -> Result<()> {
        if let Some(number) = number {
            return self.repeat(vm, count, |vm, out, item| pack_number(vm, out, item, number));
        }
        let out = self.out;
        match letter {
            b'U' => self.repeat(vm, count, pack_utf8),
            b'w' => self.repeat(vm, count, pack_compressed),
            b'a' | b'A' | b'Z' => {
                let text = self.text_item(vm)?;
                let (length, width) = (text.len(), count.or(1, text.len() + usize::from(letter == b'Z')));
                out.push_part(vm, text, 0..length.min(width))?;
                self.pad(vm, width.saturating_sub(length), if letter == b'A' { b' ' } else { 0 })
            }
            b'b' | b'B' | b'h' | b'H' => self.digits(vm, Digits::of(letter), count),
            b'm' | b'u' | b'M' => {
                let item = self.item(vm)?;
                let data = if letter == b'M' { vm.to_s(item)? } else { RString::from_value(vm, item)? };
                let encode = match letter {
                    b'm' => transfer::encode_base64,
                    b'u' => transfer::encode_uu,
                    _ => transfer::encode_quoted_printable,
                };
                let text = encode(data.as_bytes(vm), count.or(1, 1));
                out.push_bytes(vm, &text)
            }
            b'x' => self.pad(vm, count.or(1, 0), 0),
            b'X' => match out.len().checked_sub(count.or(1, 0)) {
                Some(length) => out.resize(vm, length),
                None => Err(vm.argument_error("X outside of string")),
            },
            b'@' => out.resize(vm, count.or(1, 0)),
            b'p' => self.repeat(vm, count, |vm, out, item| pointer::pack(vm, out, item, 0)),
            _ => self.repeat(vm, Count::Absent, |vm, out, item| pointer::pack(vm, out, item, count.or(1, 1))),
        }
    }

    fn digits(&mut self, vm: &mut Vm, digits: Digits, count: Count) -> Result<()> {
        let text = self.text_item(vm)?;
        let wanted = count.or(1, text.len());
        let given = wanted.min(text.len());
        let mut bytes = vec![0; given.div_ceil(digits.per_byte())];
        for (index, &digit) in text.as_bytes(vm)[..given].iter().enumerate() {
            let value = if digits.bits == 4 && digit.is_ascii_alphabetic() { digit + 9 } else { digit };
            let (byte, shift) = digits.place(index);
            bytes[byte] |= (value & ((1 << digits.bits) - 1)) << shift;
        }
        self.out.push_bytes(vm, &bytes)?;
        // Ruby pads missing bits by a byte for each two, as if they were hexadecimal digits.
        let padding = if digits.bits == 1 { (wanted - given).div_ceil(2) } else { wanted.div_ceil(2) - bytes.len() };
        self.pad(vm, padding, 0)
    }
}

/// The low 64 bits, in two's complement.
fn integer_bits(vm: &mut Vm, item: Value) -> Result<u64> {
    let integer = vm.to_integer(item)?;
    Ok(integer.as_bignum(vm).map_or(integer.as_fixnum().unwrap_or(0) as u64, |big| {
        let low = big.iter_u64_digits().next().unwrap_or(0);
        if big.sign() == Sign::Minus { low.wrapping_neg() } else { low }
    }))
}

fn pack_number(vm: &mut Vm, out: RString, item: Value, number: Number) -> Result<()> {
    let bits = match (number.kind, number.size) {
        (NumberKind::Float, 4) => (f64::from_value(vm, item)? as f32).to_bits().into(),
        (NumberKind::Float, _) => f64::from_value(vm, item)?.to_bits(),
        _ => integer_bits(vm, item)?,
    };
    if number.big_endian {
        out.push_bytes(vm, &bits.to_be_bytes()[8 - number.size..])
    } else {
        out.push_bytes(vm, &bits.to_le_bytes()[..number.size])
    }
}

/// UTF-8 as first defined, with surrogates and up to six bytes.
fn pack_utf8(vm: &mut Vm, out: RString, item: Value) -> Result<()> {
    let code = vm.to_integer(item).and_then(|integer| i64::from_value(vm, integer))?;
    let length = match code {
        0..0x80 => return out.push_bytes(vm, &[code as u8]),
        0x80..0x8000_0000 => (code.ilog2() as usize - 1) / 5 + 1,
        _ => return Err(vm.range_error("pack(U): value out of range")),
    };
    let mut bytes = [5, 4, 3, 2, 1, 0].map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3f);
    bytes[6 - length] |= 0xff << (8 - length);
    out.push_bytes(vm, &bytes[6 - length..])
}

/// Base 128, with the top bit set on every digit but the last.
fn pack_compressed(vm: &mut Vm, out: RString, item: Value) -> Result<()> {
    let integer = vm.to_integer(item)?;
    let integer =
        integer.as_bignum(vm).map_or_else(|| BigInt::from(integer.as_fixnum().unwrap_or(0)), |big| big.into_owned());
    let (sign, mut digits) = integer.to_radix_be(128);
    if sign == Sign::Minus {
        return Err(vm.argument_error("can't compress negative numbers"));
    }
    digits.iter_mut().rev().skip(1).for_each(|digit| *digit |= 0x80);
    out.push_bytes(vm, &digits)
}
