//! Making an `Enumerator::ArithmeticSequence`, whose methods are in `startup/range/`.

use monoruby_vm::{Allocator, Class, NativeData, Value, Vm, primitive, sym};

#[derive(Default)]
struct SequenceClass(Option<Class>);

impl NativeData for SequenceClass {}

pub(crate) fn define(vm: &mut Vm) {
    let enumerator = vm.class_named("Enumerator").expect("Enumerator is defined first");
    let class = vm.define_class("Enumerator::ArithmeticSequence", enumerator);
    class.data().allocator.set(Allocator::Undefined);
    vm.state::<SequenceClass>().0 = Some(class);
}

/// Takes the receiver, name, arguments and keywords of the call that makes it, and then its begin, end, step and
/// exclude_end.
#[primitive]
fn range_arithmetic_sequence(vm: &mut Vm, fields: &[Value]) -> Value {
    let class = vm.state::<SequenceClass>().0.expect("the class is defined at start-up");
    let sequence = vm.new_object(class);
    let call = [sym!("%receiver"), sym!("%method"), sym!("%arguments"), sym!("%keywords")];
    let terms = [sym!("%begin"), sym!("%end"), sym!("%sequence_step"), sym!("%exclude_end")];
    for (name, &value) in call.into_iter().chain(terms).zip(fields) {
        vm.set_field(sequence, name, value);
    }
    sequence
}
