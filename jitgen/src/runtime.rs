//! The Rust functions that compiled code calls. Those that can fail return [`Value::UNDEFINED`] when they do.

use monoruby_vm::bytecode::Op;
use monoruby_vm::heap::CellKind;
use monoruby_vm::{Args, Array, Block, Code, Env, Method, Raised, Site, Unwind, Value, Vm, to_raw_result};

use crate::ir::Routine;

/// Declares each function, and a [`Routine`] for it.
macro_rules! routines {
    ($($(#[$doc:meta])* $routine:ident = fn $name:ident($vm:ident $(, $parameter:ident: $type:ty)*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        pub fn $routine() -> Routine {
            extern "C" fn $name($vm: &mut Vm $(, $parameter: $type)*) -> $result $body
            Routine { name: stringify!($routine), address: $name as *const () as usize }
        }
    )*};
}

/// The values that compiled code has laid out for a call.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Values(*const Value);

impl Values {
    fn take<'a>(self, count: usize) -> &'a [Value] {
        // SAFETY: compiled code passes the count with them, and keeps them in its frame until the call returns.
        unsafe { std::slice::from_raw_parts(self.0, count) }
    }

    fn of_site<'a>(self, site: &Site) -> &'a [Value] {
        self.take(site.call().args.len() + 1)
    }
}

routines! {
    allocate = fn run(vm, size: usize, is_object: usize) -> usize {
        vm.allocate(if is_object == 0 { CellKind::Words } else { CellKind::Object }, size).as_ptr() as usize
    }

    box_float = fn run(vm, bits: u64) -> Value {
        vm.float(f64::from_bits(bits))
    }

    /// False if there is no memory. The interpreter then tries again, and raises.
    grow_array = fn run(vm, array: Array, extra: usize) -> Value {
        array.reserve(vm, extra).is_ok().into()
    }

    copy_string = fn run(vm, literal: Value) -> Value {
        vm.copy_string_literal(literal)
    }

    strings_equal = fn run(_vm, one: monoruby_vm::RString, other: monoruby_vm::RString) -> Value {
        one.equals(other).into()
    }

    /// The Proc for a block, or nil.
    capture_block = fn run(_vm, block: Option<Block>) -> Value {
        block.map(Block::to_proc).into()
    }

    is_a = fn run(vm, value: Value, module: monoruby_vm::Class) -> Value {
        vm.is_a(value, module).into()
    }

    float_power = fn run(_vm, base: u64, exponent: u64) -> u64 {
        f64::from_bits(base).powf(f64::from_bits(exponent)).to_bits()
    }

    new_array = fn run(vm, count: usize, values: Values) -> Value {
        to_raw_result(Array::from_slice(vm, values.take(count)).map(Array::value))
    }

    call_site = fn run(vm, site: &'static Site, block: Option<Block>, values: Values) -> Value {
        to_raw_result(vm.call_site(site, values.of_site(site), block))
    }

    /// For a `&value` that may need converting.
    call_site_converting_block = fn run(vm, site: &'static Site, block: Value, values: Values) -> Value {
        to_raw_result(vm.to_block(block).and_then(|block| vm.call_site(site, values.of_site(site), block)))
    }

    /// `values` holds the receiver and then `count` arguments.
    call_method = fn run(vm, method: &'static Method, block: Option<Block>, count: usize, values: Values) -> Value {
        let values = values.take(count + 1);
        to_raw_result(vm.invoke(method, values[0], &Args::new(&values[1..]).with_block(block)))
    }

    get_ivar = fn run(vm, site: &'static Site, holder: Value) -> Value {
        vm.get_ivar_at(site, holder)
    }

    set_ivar = fn run(vm, site: &'static Site, holder: Value, value: Value) -> Value {
        to_raw_result(vm.set_ivar_at(site, holder, value).map(|()| Value::NIL))
    }

    /// Reads a global or a constant, or writes a global. `operand` is the scope or the new value.
    access_name = fn run(vm, site: &'static Site, operand: Value) -> Value {
        let code = site.code;
        to_raw_result(match *site.op {
            Op::GetGlobal { name, .. } => vm.get_global(code.name(name)),
            Op::SetGlobal { name, .. } => vm.set_global(code.name(name), operand).map(|()| Value::NIL),
            Op::GetConstant { name, .. } => vm.get_lexical_constant(code, code.name(name)),
            Op::GetScopedConstant { name, .. } => vm.scoped_constant_at(site, operand, code.name(name)),
            _ => unreachable!("the builder calls this for no other instruction"),
        })
    }

    array_to_expand = fn run(vm, site: &'static Site, value: Value) -> Value {
        to_raw_result(vm.array_to_expand(site, value))
    }

    /// The elements of `array` but the first `before` and the last `after`. Sharing them would stop `array` being
    /// writable, which compiled code may know that it is.
    array_rest = fn run(vm, array: Array, before: usize, after: usize) -> Value {
        let count = array.len().saturating_sub(before + after);
        let rest = Array::from_fn(vm, count, |at| array.get(before + at).unwrap_or_default());
        rest.unwrap_or_else(|_| monoruby_vm::out_of_memory()).value()
    }

    rethrow = fn run(vm, held: Value) -> Value {
        to_raw_result(Err(vm.rethrow(held)))
    }

    catch_any = fn run(vm) -> Value {
        vm.hold_unwinding(Raised::already())
    }

    catch_exception = fn run(vm) -> Value {
        if let Unwind::Raise(_) = vm.unwinding { vm.hold_unwinding(Raised::already()) } else { Value::UNDEFINED }
    }

    catch_break = fn run(vm, env: Env, code: &'static Code) -> Value {
        match vm.unwinding {
            Unwind::Break { target, block, value } if target == env && block == code => value,
            _ => Value::UNDEFINED,
        }
    }

    catch_return = fn run(vm, env: Env) -> Value {
        match vm.unwinding {
            Unwind::Return { target, value } if target == env => value,
            _ => Value::UNDEFINED,
        }
    }

    enter_handler = fn run(vm, held: Value) -> Value {
        vm.enter_handler(held)
    }

    start_return = fn run(vm, outer: Env, value: Value) -> Value {
        to_raw_result(Err(vm.return_from(outer, value)))
    }

    start_break = fn run(vm, outer: Env, block: &'static Code, value: Value) -> Value {
        to_raw_result(Err(vm.break_to(outer, block, value)))
    }
}
