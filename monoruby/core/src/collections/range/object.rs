//! A range as a value: making, comparing and showing it.

use monoruby_vm::{RString, Range, Result, Symbol, Value, Vm, ruby_method, sym};

use crate::collections::{array::inspect_element, shared::Equality};
use crate::text::support::{append, append_ascii, ascii_string};

#[ruby_method("Range", "initialize", private)]
fn initialize(vm: &mut Vm, this: Range, first: Value, last: Value, excludes_end: Option<bool>) -> Result<()> {
    set_ends(vm, this, first, last, excludes_end == Some(true))?;
    if vm.class_of(this.value()) == vm.classes.range {
        this.value().freeze();
    }
    Ok(())
}

fn set_ends(vm: &mut Vm, this: Range, first: Value, last: Value, excludes_end: bool) -> Result<()> {
    vm.check_frozen(this)?;
    if this.is_initialized() {
        return Err(vm.name_error("'initialize' called twice", sym!("initialize"), this.value()));
    }
    vm.check_range_ends(first, last)?;
    this.initialize(vm, first, last, excludes_end);
    Ok(())
}

#[ruby_method("Range", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Range, other: Range) -> Result<Range> {
    set_ends(vm, this, other.first(), other.last(), other.excludes_end()).map(|()| this)
}

fn ends_agree(vm: &mut Vm, operation: Symbol, range: Range, other: Value, agree: Equality) -> Result<bool> {
    let Some(other) = other.as_range().filter(|other| other.excludes_end() == range.excludes_end()) else {
        return Ok(false);
    };
    let both = |vm: &mut Vm| Ok(agree(vm, range.first(), other.first())? && agree(vm, range.last(), other.last())?);
    if !range.first().is_heap() && !range.last().is_heap() {
        return both(vm);
    }
    Ok(vm.guard_recursion(operation, range.value(), other.value(), both)?.unwrap_or(true))
}

#[ruby_method("Range", "==")]
fn equal(vm: &mut Vm, this: Range, other: Value) -> Result<bool> {
    ends_agree(vm, sym!("=="), this, other, Vm::is_equal)
}

#[ruby_method("Range", "eql?")]
fn is_eql(vm: &mut Vm, this: Range, other: Value) -> Result<bool> {
    ends_agree(vm, sym!("eql?"), this, other, Vm::is_eql)
}

#[ruby_method("Range", "hash")]
fn hash(vm: &mut Vm, this: Range) -> Result<Value> {
    let ends = vm.hash_of(this.first())?.rotate_left(17) ^ vm.hash_of(this.last())?;
    Ok(Value::fixnum(vm.hash_word(ends ^ u64::from(this.excludes_end())) as i64 >> 1))
}

fn dots(range: Range) -> &'static str {
    if range.excludes_end() { "..." } else { ".." }
}

fn show(vm: &mut Vm, range: Range, show_end: impl Fn(&mut Vm, Value) -> Result<RString>) -> Result<RString> {
    let text = show_end(vm, range.first())?.copy(vm);
    let last = show_end(vm, range.last())?;
    append_ascii(vm, text, dots(range))?;
    append(vm, text, last).map(|()| text)
}

#[ruby_method("Range", "to_s")]
fn to_s(vm: &mut Vm, this: Range) -> Result<RString> {
    show(vm, this, Vm::to_s)
}

#[ruby_method("Range", "inspect")]
fn inspect(vm: &mut Vm, this: Range) -> Result<RString> {
    let is_unbounded = this.first().is_nil() && this.last().is_nil();
    let show_end = |vm: &mut Vm, end: Value| {
        if end.is_nil() && !is_unbounded { ascii_string(vm, "") } else { inspect_element(vm, end) }
    };
    let text = vm.guard_recursion(sym!("inspect"), this.value(), Value::NIL, |vm| show(vm, this, show_end))?;
    text.map_or_else(|| ascii_string(vm, &format!("(... {} ...)", dots(this))), Ok)
}
