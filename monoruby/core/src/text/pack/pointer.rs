//! `p` and `P`. A packed string remembers what it points to, and unpacking follows no other address.

use monoruby_vm::{Array, Encoding, FromValue, RString, Result, Value, Vm, sym};

pub(super) const SIZE: usize = size_of::<usize>();

fn targets(vm: &mut Vm, packed: RString) -> Option<Array> {
    vm.ivar(packed.value(), sym!("%pointees"))?.as_array()
}

fn address(vm: &Vm, target: RString) -> usize {
    target.as_bytes(vm).as_ptr().addr()
}

/// `length` is how many bytes the target must have.
pub(super) fn pack(vm: &mut Vm, out: RString, item: Value, length: usize) -> Result<()> {
    if item.is_nil() {
        return out.push_bytes(vm, &[0; SIZE]);
    }
    let text = RString::from_value(vm, item)?;
    if text.len() < length {
        return Err(vm.argument_error(format!("too short buffer for P({} for {length})", text.len())));
    }
    let target = text.copy(vm);
    target.push_bytes(vm, b"\0")?;
    let kept = targets(vm, out).unwrap_or_else(|| Array::new(vm));
    kept.push(vm, target.value())?;
    vm.set_field(out.value(), sym!("%pointees"), kept.value());
    out.push_bytes(vm, &address(vm, target).to_ne_bytes())
}

/// Up to `length` bytes of the target, or else those before its first NUL.
pub(super) fn unpack(vm: &mut Vm, packed: RString, pointer: usize, length: Option<usize>) -> Result<Value> {
    if pointer == 0 {
        return Ok(Value::NIL);
    }
    let kept = targets(vm, packed).ok_or_else(|| vm.argument_error("no associated pointer"))?;
    let target = kept.iter().filter_map(Value::as_string).find(|&target| address(vm, target) == pointer);
    let target = target.ok_or_else(|| vm.argument_error("non associated pointer"))?;
    let length = length.or_else(|| memchr::memchr(0, target.as_bytes(vm))).unwrap_or(0);
    let text = target.substring(vm, 0..length.min(target.len() - 1));
    if text.len() < target.len() - 1 {
        text.set_encoding(Encoding::BINARY);
    }
    Ok(text.value())
}
