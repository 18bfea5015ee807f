//! Input by lines and by characters.

use monoruby_vm::{FromValue, Keywords, Measure, Result, Value, Vm, primitive, ruby_method, sym};

use super::globals::IoGlobals;
use super::lines::{Ending, LineFormat};
use super::read::{Reader, end_of_file};
use crate::system::os::Int;

impl Reader {
    fn skip_newlines(&self, vm: &mut Vm) -> Result<()> {
        while self.has_more(vm)? && self.0.stream.borrow().input.bytes()[0] == b'\n' {
            self.0.stream.borrow_mut().input.consume(1);
        }
        Ok(())
    }

    /// Nil at the end of the file.
    fn line(&self, vm: &mut Vm, format: LineFormat) -> Result<Value> {
        let (encoding, decodes) = (self.encoding(vm), self.0.stream.borrow().text.decodes);
        let format = format.for_input(vm, encoding, decodes)?;
        if format.wants_paragraphs() && format.limit > 0 {
            self.skip_newlines(vm)?;
        }
        let (mut searched, mut is_all) = (0, false);
        let line = loop {
            let stream = self.0.stream.borrow();
            if let Some(line) = format.cut(vm, stream.input.bytes(), encoding, searched, is_all) {
                break line;
            }
            let (passed, length) = (stream.input.passed(), stream.input.len());
            drop(stream);
            is_all = !self.fill(vm)?;
            searched = if self.0.stream.borrow().input.passed() == passed { length } else { 0 };
        };
        if line.length == 0 && line.ending == Ending::EndOfInput {
            return Ok(Value::NIL);
        }
        let text = self.take(vm, line.length, line.kept, encoding)?;
        if format.wants_paragraphs() && line.ending == Ending::Separator {
            self.skip_newlines(vm)?;
        }
        if line.ending != Ending::Limit {
            let mut stream = self.0.stream.borrow_mut();
            stream.line_number += 1;
            vm.state::<IoGlobals>().line_number = stream.line_number;
        }
        self.decoded(vm, text)
    }
}

#[primitive]
fn io_read_line(vm: &mut Vm, io: Reader, separator: Value, limit: i64, chomp: bool) -> Result<Value> {
    io.line(vm, LineFormat::new(separator, limit, chomp))
}

#[ruby_method("IO", "gets")]
fn gets(vm: &mut Vm, this: Value, arguments: &[Value], keywords: Keywords) -> Result<Value> {
    let format = LineFormat::parse(vm, arguments, keywords)?;
    let line = Reader::from_value(vm, this)?.line(vm, format)?;
    vm.set_last_line(line);
    Ok(line)
}

#[ruby_method("IO", "readline")]
fn readline(vm: &mut Vm, this: Value, arguments: &[Value], keywords: Keywords) -> Result<Value> {
    keywords.take(vm, [sym!("chomp")])?;
    gets(vm, this, arguments, keywords)?.non_nil().ok_or_else(|| end_of_file(vm))
}

#[ruby_method("IO", "lineno")]
fn line_number(_vm: &Vm, this: Reader) -> i64 {
    this.0.stream.borrow().line_number
}

#[ruby_method("IO", "lineno=")]
fn set_line_number(_vm: &Vm, this: Reader, number: Int) -> i64 {
    this.0.stream.borrow_mut().line_number = number.0.into();
    number.0.into()
}

/// A byte that starts no character stands for one.
#[ruby_method("IO", "getc")]
fn get_character(vm: &mut Vm, this: Reader) -> Result<Value> {
    let encoding = this.encoding(vm);
    let length = loop {
        let measure = encoding.measure(this.0.stream.borrow().input.bytes());
        match measure {
            Measure::Valid(length) => break length,
            Measure::Incomplete if this.fill(vm)? => {}
            Measure::Incomplete => break this.available(),
            Measure::Invalid(_) => break this.available().min(1),
        }
    };
    if length == 0 {
        return Ok(Value::NIL);
    }
    let character = this.take(vm, length, length, encoding)?;
    this.decoded(vm, character)
}
