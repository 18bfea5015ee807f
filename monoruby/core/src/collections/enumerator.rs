//! Making Enumerators, and the primitives of Enumerable. The rest of both is in `startup/`.

use monoruby_vm::{
    Args, Array, Block, Class, FieldShortcut, FromValue, NativeData, Result, Symbol, Value, Vm, primitive, ruby_method,
    sym,
};

use super::array::ordering_from;

#[derive(Default)]
struct Classes(Option<EnumeratorClasses>);

impl NativeData for Classes {}

#[derive(Clone, Copy)]
struct EnumeratorClasses {
    eager: Class,
    lazy: Class,
    fields: &'static FieldShortcut,
}

pub(super) fn define(vm: &mut Vm) {
    let eager = vm.define_class("Enumerator", vm.classes.object);
    vm.mix_in(eager, vm.classes.enumerable, false);
    let lazy = vm.define_class("Enumerator::Lazy", eager);
    let several = vm.define_class("Enumerable::SeveralYielded", vm.classes.array);
    vm.classes.array.data().subclasses.borrow_mut().pop();
    vm.several_yielded = vm.instance_shape(several, monoruby_vm::Kind::Array);
    vm.state::<Classes>().0 = Some(EnumeratorClasses { eager, lazy, fields: Box::leak(Box::default()) });
}

fn classes(vm: &mut Vm) -> EnumeratorClasses {
    vm.state::<Classes>().0.expect("the classes are defined at start-up")
}

/// `call` starts with the method's name. `size` is a callable, nil, or true to ask the receiver.
fn new_enumerator(vm: &mut Vm, receiver: Value, call: &Args, size: Value) -> Result<Value> {
    let method = call.values().first().map_or(Ok(sym!("each")), |&name| Symbol::from_value(vm, name))?;
    let (arguments, keywords) = call.without_first().split_keywords();
    let arguments = if arguments.is_empty() { None } else { Some(Array::from_slice(vm, arguments)?) };
    let classes = classes(vm);
    let enumerator = vm.new_object(if vm.is_a(receiver, classes.lazy) { classes.lazy } else { classes.eager });
    let fields = [
        (sym!("%receiver"), receiver),
        (sym!("%method"), method.into()),
        (sym!("%arguments"), arguments.into()),
        (sym!("%keywords"), keywords.0.into()),
        (sym!("%size"), size),
    ];
    vm.set_fields(enumerator, fields.into_iter(), classes.fields);
    Ok(enumerator)
}

#[ruby_method("Kernel", "to_enum", "enum_for")]
fn to_enum(vm: &mut Vm, this: Value, args: &Args) -> Result<Value> {
    new_enumerator(vm, this, args, args.block().map(Block::to_proc).into())
}

/// `(receiver, method, arguments...) { size }`: `to_enum`, whether or not the receiver overrides it.
#[primitive]
fn enumerator(vm: &mut Vm, args: &Args) -> Result<Value> {
    to_enum(vm, args.values()[0], &args.without_first())
}

/// `(receiver, method, arguments...)`: an Enumerator whose size is the receiver's.
#[primitive]
fn sized_enumerator(vm: &mut Vm, args: &Args) -> Result<Value> {
    new_enumerator(vm, args.values()[0], &args.without_first(), Value::TRUE)
}

/// What a `|packed|` block would have got in place of a SeveralYielded.
#[primitive]
fn enumerable_pack(vm: &mut Vm, several: Array) -> Result<Option<Array>> {
    if several.is_empty() { Ok(None) } else { several.copy_range(vm, 0..several.len()).map(Some) }
}

/// nil if the receiver has no such method.
#[primitive]
fn enumerable_try_send(vm: &mut Vm, receiver: Value, name: Symbol) -> Result<Option<Value>> {
    vm.send_if_responds(receiver, name, &[])
}

#[primitive]
fn enumerable_equal(vm: &mut Vm, item: Value, wanted: Value) -> Result<bool> {
    vm.is_equal(item, wanted)
}

#[primitive]
fn enumerable_method_name(_vm: &Vm, name: Symbol) -> Symbol {
    name
}

/// Whether the block is a lambda that a Hash's pair must be taken apart for.
#[primitive]
fn enumerable_block_needs_pair(vm: &mut Vm, block: Option<Block>) -> Result<bool> {
    let Some(lambda) = block.filter(|block| block.is_lambda()) else { return Ok(false) };
    let arity = vm.send(lambda.to_proc().value(), sym!("arity"), &[])?;
    Ok(arity.as_fixnum().is_some_and(|arity| !(-2..=1).contains(&arity)))
}

#[primitive]
fn enumerable_share_match(vm: &mut Vm, block: Option<Block>) {
    block.into_iter().for_each(|block| vm.share_last_match(block));
}

/// Yields, or gives nil if the receiver is already being inspected.
#[primitive]
fn enumerable_inspecting(vm: &mut Vm, receiver: Value, block: Option<Block>) -> Result<Option<Value>> {
    let block = block.ok_or_else(|| vm.no_block_error())?;
    vm.guard_recursion(sym!("inspect"), receiver, Value::NIL, |vm| vm.call_block(block, &[]))
}

/// Negative, zero or positive.
#[primitive]
fn enumerable_compare(vm: &mut Vm, left: Value, right: Value) -> Result<i64> {
    if let (Some(left), Some(right)) = (left.as_fixnum(), right.as_fixnum()) {
        return Ok(left.cmp(&right) as i64);
    }
    let order = vm.send(left, sym!("<=>"), &[right])?;
    Ok(ordering_from(vm, order, left, right)? as i64)
}

#[primitive]
fn enumerator_stop_iteration(vm: &mut Vm, result: Value) -> Value {
    let stop = vm.new_exception(vm.classes.stop_iteration, "iteration reached an end");
    vm.set_field(stop, sym!("%result"), result);
    stop
}
