//! Saying what is wrong and where, exactly as CRuby's parser does: programs and their tests match on these messages.

use monoruby_vm::{RString, Raised, Result, Value, Vm, sym};

use super::reader::Reader;
use crate::json::{json_class, json_module};

const EXCERPT_LENGTH: usize = 32;

/// The text at fault, up to the next space.
fn excerpt(rest: &[u8]) -> String {
    if rest.is_empty() {
        return "EOF".into();
    }
    let ends = |byte: &u8| matches!(byte, 0 | b' ' | b'\t' | b'\r' | b'\n');
    let shown = &rest[..rest.len().min(EXCERPT_LENGTH)];
    let Some(mut word) = shown.split(ends).next().filter(|word| !word.is_empty()) else {
        return String::from_utf8_lossy(rest.split(|&byte| byte == 0).next().unwrap_or_default()).into();
    };
    // The last character may have been cut, so one of several bytes is dropped.
    while let [before @ .., 0x80..0xc0] = word {
        word = before;
    }
    if let [before @ .., 0xc0..=0xff] = word {
        word = before;
    }
    format!("'{}'", String::from_utf8_lossy(word))
}

impl Reader {
    /// CRuby calls both of the first two lines line 1.
    fn line_and_column(&self, vm: &Vm, at: usize) -> (usize, usize) {
        let text = self.source.as_bytes(vm);
        let before = &text[..text.len().min(at + 1)];
        match before.iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => (before.iter().filter(|&&byte| byte == b'\n').count(), at - newline),
            None => (1, at + 1),
        }
    }

    /// `%s` in `problem` stands for the text at the current position.
    #[cold]
    pub fn error(&self, vm: &mut Vm, problem: &str) -> Raised {
        let message = problem.replace("%s", &excerpt(self.rest(vm)));
        self.error_at(vm, &message, self.at)
    }

    fn error_at(&self, vm: &mut Vm, message: &str, at: usize) -> Raised {
        let (line, column) = self.line_and_column(vm, at);
        let place = [(sym!("@line"), Value::fixnum(line as i64)), (sym!("@column"), Value::fixnum(column as i64))];
        match json_class(vm, sym!("ParserError")) {
            Ok(class) => vm.error_with(class, format!("{message} at line {line} column {column}"), &place),
            Err(raised) => raised,
        }
    }

    #[cold]
    pub fn report_duplicate(&self, vm: &mut Vm, key: Value, object_start: usize) -> Result<()> {
        let allowed = self.config.allow_duplicate_key;
        if allowed == Some(true) || allowed.is_none() && !vm.warn_deprecated {
            return Ok(());
        }
        let name = vm.to_s(key)?;
        let shown = vm.inspect(name.value())?;
        if allowed.is_some() {
            return Err(self.error_at(vm, &format!("duplicate key {shown}"), object_start));
        }
        let (line, column) = self.line_and_column(vm, object_start);
        let message = format!(
            "detected duplicate key {shown} in JSON object. This will raise an error in json 3.0 unless enabled via \
             `allow_duplicate_key: true` at line {line} column {column}"
        );
        let (json, message) = (json_module(vm)?, RString::new(vm, &message));
        vm.send(json, sym!("deprecation_warning"), &[message.value()]).map(drop)
    }
}
