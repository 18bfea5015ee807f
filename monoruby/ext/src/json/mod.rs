//! The native halves of the json library: `json/ext/parser` and `json/ext/generator`.
//!
//! No JSON crate fits: Ruby's dialect has comments, invalid UTF-8, integers of any size and its own error messages, and
//! speed comes from reading and building Ruby's objects directly.

mod generator;
mod parser;

use monoruby_core::system::require;
use monoruby_vm::{Class, Result, Symbol, Value, Vm, sym};

fn json_module(vm: &mut Vm) -> Result<Value> {
    vm.get_scoped_constant(vm.classes.object.value(), sym!("JSON"))
}

/// A class that `json/common` defines.
fn json_class(vm: &mut Vm, name: Symbol) -> Result<Class> {
    let json = json_module(vm)?;
    let class = vm.get_scoped_constant(json, name)?;
    class.as_class().ok_or_else(|| vm.wrong_type_error(class, "Class"))
}

fn module_named(vm: &mut Vm, path: &str) -> Class {
    vm.class_named(path).unwrap_or_else(|| vm.define_module(path))
}

fn define_namespace(vm: &mut Vm) -> Result<()> {
    require(vm, "json/common")?;
    module_named(vm, "JSON");
    module_named(vm, "JSON::Ext");
    Ok(())
}

/// How many bytes come before the first quote, backslash or control character, and whether those are all ASCII.
#[inline]
fn plain_prefix(text: &[u8]) -> (usize, bool) {
    const ONES: u64 = u64::MAX / 0xff;
    const HIGH_BITS: u64 = ONES * 0x80;
    // The lowest high bit that this sets marks the first byte below `limit`. Borrows may set later ones.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & HIGH_BITS;
    let (words, tail) = text.as_chunks::<8>();
    let mut seen = 0;
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let found = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
        if found != 0 {
            seen |= word & ((1 << found.trailing_zeros()) - 1);
            return (index * 8 + found.trailing_zeros() as usize / 8, seen & HIGH_BITS == 0);
        }
        seen |= word;
    }
    let length = tail.iter().position(|&byte| matches!(byte, ..0x20 | b'"' | b'\\')).unwrap_or(tail.len());
    (words.len() * 8 + length, seen & HIGH_BITS == 0 && tail[..length].is_ascii())
}
