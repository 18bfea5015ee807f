//! Making an `Enumerator::ArithmeticSequence`, whose methods are in `startup/range/`.

use monoruby_vm::{Result, Value, Vm, primitive, sym};

/// Takes the receiver, name and arguments of the call that makes it, and then its begin, end, step and exclude_end.
#[primitive]
fn range_arithmetic_sequence(vm: &mut Vm, fields: &[Value]) -> Result<Value> {
    let class = vm.class_named("Enumerator::ArithmeticSequence");
    let class = class.ok_or_else(|| vm.type_error("Enumerator::ArithmeticSequence has been removed"))?;
    let sequence = vm.new_object(class);
    let call = [sym!("%receiver"), sym!("%method"), sym!("%arguments")];
    let terms = [sym!("%begin"), sym!("%end"), sym!("%sequence_step"), sym!("%exclude_end")];
    for (name, &value) in call.into_iter().chain(terms).zip(fields) {
        vm.set_field(sequence, name, value);
    }
    Ok(sequence)
}
