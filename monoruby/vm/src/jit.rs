//! What the VM needs from a JIT. It knows nothing else about one.

use std::ops::ControlFlow;

use monoruby_heap::Collection;

use crate::{Activation, Block, Code, Env, LiveFrame, Proc, Raised, Result, ShapeId, Symbol, Tracer, Value, Vm};

/// How every function is called once its arguments are bound. `arguments` holds `self` and then the parameters, and
/// is read before anything else happens. Returns a value's bits, or [`Value::UNDEFINED`] when unwinding.
pub type Entry = unsafe extern "C" fn(
    vm: &mut Vm,
    code: &'static Code,
    closure: Option<Proc>,
    block: Option<Block>,
    arguments: *const Value,
) -> Value;

/// Calls a compiled [`Entry`] from Rust. Its arguments are those of the entry, then the entry's address.
pub type EntryStub = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> u64;

/// Something that compiled code may have assumed would not happen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Change {
    /// A call of this name may now find another method.
    Method(Symbol),
    Constant(Symbol),
    /// The name now stands for another variable.
    Global(Symbol),
    /// An object has left a shape that was stable.
    ShapeLeft(ShapeId),
    /// A field has been given a value of another shape than all before.
    FieldWidened(crate::FieldId),
    /// This module has become an ancestor of some class.
    MixedIn(crate::Class),
    /// A class variable of this name has been made or removed.
    ClassVariable(Symbol),
    /// A Binding can now see the locals of this code.
    Exposed(&'static Code),
    /// No code may be compiled for as long as [`Vm::is_jit_suspended`] holds.
    TracingBegan,
}

pub trait Jit {
    fn entry_stub(&self) -> EntryStub;

    /// How many calls or iterations new code runs before the JIT hears of it.
    fn first_countdown(&self) -> i32;

    /// The code's countdown has run out. The JIT may [install](Code::install) compiled code, and sets a new one.
    fn method_is_hot(&self, vm: &mut Vm, code: &'static Code);

    /// The countdown of the loop that `activation` is at has run out. The JIT may run compiled code in its place,
    /// and gives the function's result if that returned. Otherwise the activation goes on from where it is left.
    fn loop_is_hot(&self, vm: &mut Vm, activation: &Activation) -> Result<Option<Value>>;

    /// Invalidates the code that relied on it.
    fn notice(&self, vm: &mut Vm, change: Change);

    /// The frames that a compiled activation stands for, innermost first.
    fn visit_frames(&self, activation: *const Activation, visit: &mut dyn FnMut(LiveFrame) -> ControlFlow<()>);

    /// A quick way to the environment of the innermost of those frames that is not a builtin's, if it has one.
    fn program_env(&self, activation: *const Activation) -> Option<Env>;

    /// Builds the environment of a frame that has none. The frame goes on with it, in the interpreter.
    fn materialize(&self, vm: &mut Vm, frame: LiveFrame) -> Env;

    /// A call has had to look its method up.
    #[cfg(feature = "profile")]
    fn method_cache_missed(&self, vm: &Vm, site: &'static crate::Site);

    fn trace(&self, tracer: &mut Tracer);

    fn after_collection(&self, vm: &Vm, collection: Collection);
}

/// What an [`Entry`] returns for `result`.
#[inline]
pub fn to_raw_result(result: Result<Value>) -> Value {
    result.unwrap_or(Value::UNDEFINED)
}

#[inline]
pub fn from_raw_result(raw: Value) -> Result<Value> {
    if raw == Value::UNDEFINED { Err(Raised::already()) } else { Ok(raw) }
}

impl Vm {
    /// Call before any code is loaded.
    pub fn install_jit(&mut self, jit: &'static dyn Jit) {
        self.jit = Some(jit);
        self.entry_stub = Some(jit.entry_stub());
        self.first_countdown = jit.first_countdown();
    }

    #[inline]
    pub(crate) fn notify_jit(&mut self, change: Change) {
        if let Some(jit) = self.jit.filter(|_| self.has_started) {
            jit.notice(self, change);
        }
    }

    /// # Safety
    /// `entry` is compiled code that is valid for these arguments.
    #[inline]
    pub unsafe fn call_compiled(&mut self, entry: usize, arguments: [usize; 4]) -> Value {
        let [first, second, third, fourth] = arguments;
        // SAFETY: there is compiled code, so a JIT has installed its stub. Compiled code returns values.
        unsafe {
            let stub = self.entry_stub.unwrap_unchecked();
            Value::from_bits(stub(std::ptr::from_mut(self) as usize, first, second, third, fourth, entry))
        }
    }
}
