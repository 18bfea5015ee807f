//! `ljust`, `rjust` and `center`.

use monoruby_vm::{CodeRange, RString, Result, Vm, ruby_method};

use super::concatenate::push_cycled;
use crate::text::support::{char_count, char_to_byte, compatible_encoding, encode_char};

/// `share_left` says how many of the missing characters go on the left.
fn pad(
    vm: &mut Vm,
    this: RString,
    width: i64,
    padding: Option<RString>,
    share_left: fn(usize) -> usize,
) -> Result<RString> {
    let padding = match padding {
        Some(padding) => padding,
        None if this.encoding().is_ascii_compatible() => RString::from_static(vm, b" ", this.encoding()),
        None => {
            RString::from_bytes(vm, &encode_char(this.encoding(), b' '.into()).unwrap_or_default(), this.encoding())?
        }
    };
    let encoding = compatible_encoding(vm, this, padding)?;
    if padding.is_empty() {
        return Err(vm.argument_error("zero width padding"));
    }
    let missing = (width.max(0) as usize).saturating_sub(char_count(vm, this));
    if missing == 0 {
        return Ok(this.copy(vm));
    }
    let period = char_count(vm, padding);
    let [left, right] = [share_left(missing), missing - share_left(missing)].map(|count| {
        if period == 1 {
            return count.saturating_mul(padding.len());
        }
        (count / period)
            .saturating_mul(padding.len())
            .saturating_add(char_to_byte(vm, padding, count % period).unwrap_or(0))
    });
    let length = left.saturating_add(right).saturating_add(this.len());
    if length >= isize::MAX as usize {
        return Err(vm.argument_error("argument too big"));
    }
    let result = RString::with_capacity(vm, length, encoding)?;
    push_cycled(vm, result, padding, left)?;
    result.push_part(vm, this, 0..this.len())?;
    push_cycled(vm, result, padding, right)?;
    if this.known_code_range() == CodeRange::Ascii && padding.is_ascii() {
        result.set_code_range(CodeRange::Ascii);
    }
    Ok(result)
}

#[ruby_method("String", "ljust")]
fn justify_left(vm: &mut Vm, this: RString, width: i64, padding: Option<RString>) -> Result<RString> {
    pad(vm, this, width, padding, |_| 0)
}

#[ruby_method("String", "rjust")]
fn justify_right(vm: &mut Vm, this: RString, width: i64, padding: Option<RString>) -> Result<RString> {
    pad(vm, this, width, padding, |missing| missing)
}

#[ruby_method("String", "center")]
fn center(vm: &mut Vm, this: RString, width: i64, padding: Option<RString>) -> Result<RString> {
    pad(vm, this, width, padding, |missing| missing / 2)
}
