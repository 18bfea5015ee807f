//! `Kernel#format` and `String#%`: reading the template and choosing the arguments.

mod float;
mod integer;
mod layout;

use monoruby_vm::{Array, Conversion, Encoding, FromValue, Hash, RString, Raised, Result, Symbol};
use monoruby_vm::{Value, Vm, ruby_method, sym};

use self::layout::Style;
use super::number::CInt;
use crate::text::support::{self, append_part, check_ascii_compatible};

#[ruby_method("Kernel", "format", "sprintf", module_function)]
fn kernel_format(vm: &mut Vm, _this: Value, values: &[Value]) -> Result<RString> {
    let (&template, arguments) = values.split_first().ok_or_else(|| vm.argument_error("too few arguments"))?;
    let template = RString::from_value(vm, template)?;
    Formatter::run(vm, template, Arguments::Listed(arguments))
}

#[ruby_method("String", "%")]
fn string_format(vm: &mut Vm, this: RString, argument: Value) -> Result<RString> {
    match vm.try_convert(argument, Conversion::TO_ARY)? {
        Some(array) => Formatter::run(vm, this, Arguments::Array(array)),
        None => Formatter::run(vm, this, Arguments::Listed(&[argument])),
    }
}

#[derive(Clone, Copy)]
enum Arguments<'a> {
    Listed(&'a [Value]),
    Array(Array),
}

impl Arguments<'_> {
    fn get(self, index: usize) -> Option<Value> {
        match self {
            Arguments::Listed(values) => values.get(index).copied(),
            Arguments::Array(array) => array.get(index),
        }
    }
}

/// How the template picks arguments. It must keep to one way.
#[derive(Clone, Copy)]
enum Addressing {
    /// With how many it has taken.
    InOrder(usize),
    Numbered,
    Named,
}

/// What has been read since a `%`.
#[derive(Default)]
struct Directive {
    style: Style,
    has_width: bool,
    has_precision: bool,
    value: Option<Value>,
    name: Option<Symbol>,
}

struct Formatter<'a> {
    template: RString,
    position: usize,
    arguments: Arguments<'a>,
    addressing: Addressing,
    out: RString,
}

impl Formatter<'_> {
    fn run(vm: &mut Vm, template: RString, arguments: Arguments) -> Result<RString> {
        check_ascii_compatible(vm, template)?;
        // An argument's `to_s` may change the original.
        let template = template.frozen_copy(vm);
        let out = RString::with_capacity(vm, template.len() + 24, template.encoding())?;
        let mut formatter = Formatter { template, position: 0, arguments, addressing: Addressing::InOrder(0), out };
        while formatter.copy_text(vm)? {
            formatter.directive(vm)?;
        }
        formatter.check_all_used(vm).map(|()| out)
    }

    /// Copies up to the next `%`, and skips it. False at the end.
    fn copy_text(&mut self, vm: &mut Vm) -> Result<bool> {
        let found = memchr::memchr(b'%', &self.template.as_bytes(vm)[self.position..]);
        let end = found.map_or(self.template.len(), |offset| self.position + offset);
        append_part(vm, self.out, self.template, self.position..end)?;
        self.position = end + 1;
        if self.position == self.template.len() {
            return Err(vm.argument_error("incomplete format specifier; use %% (double %) instead"));
        }
        Ok(found.is_some())
    }

    fn check_all_used(&self, vm: &mut Vm) -> Result<()> {
        let Addressing::InOrder(taken) = self.addressing else { return Ok(()) };
        if self.arguments.get(taken).is_none() || self.sole_argument().and_then(Value::as_hash).is_some() {
            return Ok(());
        }
        let message = "too many arguments for format string";
        if vm.get_global(sym!("$DEBUG"))?.is_truthy() {
            return Err(vm.argument_error(message));
        }
        if vm.verbose.is_truthy() { vm.warn(message) } else { Ok(()) }
    }

    fn peek(&self, vm: &Vm) -> Option<u8> {
        self.template.as_bytes(vm).get(self.position).copied()
    }

    fn accept(&mut self, vm: &Vm, byte: u8) -> bool {
        let found = self.peek(vm) == Some(byte);
        self.position += usize::from(found);
        found
    }

    /// Zero if there are no digits.
    fn number(&mut self, vm: &mut Vm, meaning: &str) -> Result<usize> {
        let mut number = 0;
        while let Some(digit) = self.peek(vm).filter(u8::is_ascii_digit) {
            number = number * 10 + usize::from(digit - b'0');
            if number > i32::MAX as usize {
                return Err(vm.argument_error(format!("{meaning} too big")));
            }
            self.position += 1;
        }
        self.peek(vm).map(|_| number).ok_or_else(|| vm.argument_error("malformed format string - %*[0-9]"))
    }

    fn directive(&mut self, vm: &mut Vm) -> Result<()> {
        let mut directive = Directive::default();
        loop {
            let byte = self.peek(vm).unwrap_or_default();
            self.position += 1;
            match byte {
                b' ' | b'#' | b'+' | b'-' | b'0' => {
                    directive.check_order(vm, "flag after width", "flag after precision")?;
                    directive.style.set_flag(byte);
                }
                b'1'..=b'9' => {
                    self.position -= 1;
                    self.width_or_position(vm, &mut directive)?;
                }
                b'*' => {
                    directive.begin_width(vm)?;
                    let width = self.starred(vm)?;
                    if width == i32::MIN {
                        return Err(vm.argument_error("width too big"));
                    }
                    directive.style.left |= width < 0;
                    directive.style.width = width.unsigned_abs() as usize;
                }
                b'.' if directive.has_precision => return Err(vm.argument_error("precision given twice")),
                b'.' => {
                    directive.has_precision = true;
                    directive.style.precision = match self.accept(vm, b'*') {
                        true => self.starred(vm)?.try_into().ok(),
                        false => Some(self.number(vm, "precision")?),
                    };
                }
                b'<' => self.name(vm, &mut directive, b'>')?,
                b'{' => return self.name(vm, &mut directive, b'}').and_then(|()| self.convert(vm, &directive, b's')),
                _ => return self.convert(vm, &directive, byte),
            }
        }
    }

    fn width_or_position(&mut self, vm: &mut Vm, directive: &mut Directive) -> Result<()> {
        let number = self.number(vm, "width")?;
        if !self.accept(vm, b'$') {
            directive.style.width = number;
            return directive.begin_width(vm);
        }
        if directive.value.is_some() {
            return Err(vm.argument_error(format!("value given twice - {number}$")));
        }
        directive.value = Some(self.numbered_argument(vm, number)?);
        Ok(())
    }

    /// The width or precision that `*` or `*2$` stands for.
    fn starred(&mut self, vm: &mut Vm) -> Result<i32> {
        let start = self.position;
        let number = self.number(vm, "val")?;
        let value = if self.accept(vm, b'$') {
            self.numbered_argument(vm, number)?
        } else {
            self.position = start;
            self.next_argument(vm)?
        };
        Ok(CInt::from_value(vm, value)?.0)
    }

    fn argument(&self, vm: &mut Vm, index: usize) -> Result<Value> {
        self.arguments.get(index).ok_or_else(|| vm.argument_error("too few arguments"))
    }

    fn sole_argument(&self) -> Option<Value> {
        self.arguments.get(0).filter(|_| self.arguments.get(1).is_none())
    }

    fn next_argument(&mut self, vm: &mut Vm) -> Result<Value> {
        match self.addressing {
            Addressing::InOrder(taken) => {
                self.addressing = Addressing::InOrder(taken + 1);
                self.argument(vm, taken)
            }
            Addressing::Numbered => Err(vm.argument_error("unnumbered(1) mixed with numbered")),
            Addressing::Named => Err(vm.argument_error("unnumbered(1) mixed with named")),
        }
    }

    fn numbered_argument(&mut self, vm: &mut Vm, number: usize) -> Result<Value> {
        let problem = match std::mem::replace(&mut self.addressing, Addressing::Numbered) {
            Addressing::InOrder(taken @ 1..) => format!("numbered({number}) after unnumbered({taken})"),
            Addressing::Named => format!("numbered({number}) after named"),
            _ if number == 0 => "invalid index - 0$".into(),
            _ => return self.argument(vm, number - 1),
        };
        Err(vm.argument_error(problem))
    }

    fn name(&mut self, vm: &mut Vm, directive: &mut Directive, closer: u8) -> Result<()> {
        let start = self.position;
        let length = memchr::memchr(closer, &self.template.as_bytes(vm)[start..])
            .ok_or_else(|| vm.argument_error("malformed name - unmatched parenthesis"))?;
        self.position += length + 1;
        let name = Symbol::from_bytes(&self.template.as_bytes(vm)[start..start + length], self.template.encoding());
        let shown = || if closer == b'>' { format!("<{name}>") } else { format!("{{{name}}}") };
        let earlier = match (directive.name, std::mem::replace(&mut self.addressing, Addressing::Named)) {
            (Some(earlier), _) => Some(format!("<{earlier}>")),
            (_, Addressing::InOrder(taken @ 1..)) => Some(format!("unnumbered({taken})")),
            (_, Addressing::Numbered) => Some("numbered".into()),
            _ => None,
        };
        if let Some(earlier) = earlier {
            return Err(vm.argument_error(format!("named{} after {earlier}", shown())));
        }
        let hash = self.sole_argument().map(|value| vm.try_convert(value, Conversion::TO_HASH)).transpose()?;
        let hash = hash.flatten().ok_or_else(|| vm.argument_error("one hash required"))?;
        let value = match hash.get(vm, name.into())? {
            None => vm.send(hash.value(), sym!("default"), &[name.into()])?.non_nil(),
            found => found,
        };
        directive.value = Some(value.ok_or_else(|| missing_key_error(vm, hash, name, &shown()))?);
        directive.name = Some(name);
        Ok(())
    }

    fn convert(&mut self, vm: &mut Vm, directive: &Directive, conversion: u8) -> Result<()> {
        let (out, style) = (self.out, directive.style);
        let mut value = || directive.value.map_or_else(|| self.next_argument(vm), Ok);
        match conversion {
            b'%' if style != Style::default() => Err(vm.argument_error("invalid format character - %")),
            b'%' => support::append_ascii(vm, out, "%"),
            b's' | b'p' => {
                let value = value()?;
                let shown = if conversion == b'p' { vm.send(value, sym!("inspect"), &[])? } else { value };
                let text = vm.to_s(shown)?;
                style.write_text(vm, out, text)
            }
            b'c' => {
                let value = value()?;
                let text = character(vm, value, out.encoding())?;
                Style { precision: Some(1), ..style }.write_text(vm, out, text)
            }
            b'd' | b'i' | b'u' | b'b' | b'B' | b'o' | b'x' | b'X' => {
                let value = value()?;
                integer::write(vm, out, style, conversion, value)
            }
            b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                let value = value()?;
                float::write(vm, out, style, conversion, value)
            }
            b' '..=b'~' => Err(vm.argument_error(format!("malformed format string - %{}", char::from(conversion)))),
            _ => Err(vm.argument_error("malformed format string")),
        }
    }
}

impl Directive {
    /// Flags come first, then the width, then the precision.
    fn check_order(&self, vm: &mut Vm, after_width: &str, after_precision: &str) -> Result<()> {
        match (self.has_width, self.has_precision) {
            (true, _) => Err(vm.argument_error(after_width)),
            (_, true) => Err(vm.argument_error(after_precision)),
            _ => Ok(()),
        }
    }

    fn begin_width(&mut self, vm: &mut Vm) -> Result<()> {
        self.check_order(vm, "width given twice", "width after precision")?;
        self.has_width = true;
        Ok(())
    }
}

fn missing_key_error(vm: &mut Vm, hash: Hash, name: Symbol, shown: &str) -> Raised {
    let fields = [(sym!("%receiver"), hash.value()), (sym!("%key"), name.into())];
    vm.error_with(vm.classes.key_error, format!("key{shown} not found"), &fields)
}

/// A string that starts with the character for `%c`.
fn character(vm: &mut Vm, value: Value, encoding: Encoding) -> Result<RString> {
    if let Some(text) = vm.try_convert(value, Conversion::TO_STR)? {
        return Ok(text);
    }
    let code = vm.to_integer(value)?;
    let code = CInt::from_value(vm, code)?.0;
    let encoding = if encoding == Encoding::US_ASCII && code > 127 { Encoding::BINARY } else { encoding };
    if code < 0 || (!encoding.is_single_byte() && support::encode_char(encoding, code as u32).is_none()) {
        return Err(vm.argument_error("invalid character"));
    }
    let bytes = support::encode_char_or_raise(vm, encoding, code.into())?;
    RString::from_bytes(vm, &bytes, encoding)
}
