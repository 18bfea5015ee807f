//! Things that can be called: blocks, Procs and Methods.

use monoruby_heap::CellKind;

use super::handle;
use crate::{Class, Code, Env, Header, Kind, Method, ShapeId, Symbol, Value, Vm};

/// Never changes once Ruby code can see it.
#[repr(C)]
pub struct ProcCell {
    pub header: Header,
    /// Always linked.
    pub code: &'static Code,
    pub env: Option<Env>,
    pub receiver: Value,
    /// A [`Definee`]: false, true or the class.
    pub definee: Value,
    pub lambda: bool,
}

handle!(Proc(ProcCell), Proc, as_proc);

/// The block of a call in progress. To keep it past the call, or to hand it to Ruby code, use [`Block::to_proc`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Block(pub(crate) Proc);

/// Where `def` puts a method.
#[derive(Clone, Copy, PartialEq)]
pub enum Definee {
    /// Wherever the code around the block would.
    Inherited,
    /// The singleton class of `self`, made only if it is needed.
    Singleton,
    Module(Class),
}

impl Block {
    /// Records that the block's environment is captured.
    #[inline]
    pub fn to_proc(self) -> Proc {
        if let Some(env) = self.0.env() {
            env.capture();
        }
        self.0
    }

    #[inline]
    pub fn code(self) -> &'static Code {
        self.0.code()
    }

    pub fn is_lambda(self) -> bool {
        self.0.is_lambda()
    }

    /// The underlying object, for compiled code and deoptimisation.
    #[inline]
    pub fn uncaptured(self) -> Proc {
        self.0
    }
}

impl From<Proc> for Block {
    #[inline]
    fn from(procedure: Proc) -> Block {
        Block(procedure)
    }
}

impl Proc {
    #[inline]
    pub fn new(vm: &mut Vm, code: &'static Code, env: Option<Env>, receiver: Value, lambda: bool) -> Proc {
        let procedure = Proc(vm.allocate_object(CellKind::Object, ShapeId::PROC, size_of::<ProcCell>()));
        let cell = procedure.0.as_ptr();
        // SAFETY: the cell has just been made with this layout.
        unsafe {
            (&raw mut (*cell).code).write(code);
            ((*cell).env, (*cell).receiver, (*cell).lambda) = (env, receiver, lambda);
        }
        procedure
    }

    /// A copy that is an instance of `class`.
    pub fn copy(self, vm: &mut Vm, class: Class, lambda: bool) -> Proc {
        let shape = vm.instance_shape(class, Kind::Proc);
        let copy = Proc::new(vm, self.code(), self.env(), self.receiver(), lambda);
        (copy.cell().header.shape, copy.cell().definee) = (shape, self.cell().definee);
        copy
    }

    /// A copy that runs with another `self`, as `instance_exec` and `class_exec` need.
    pub fn rebind(self, vm: &mut Vm, receiver: Value, definee: Definee) -> Proc {
        let copy = Proc::new(vm, self.code(), self.env(), receiver, self.is_lambda());
        copy.cell().definee = match definee {
            Definee::Inherited => self.cell().definee,
            Definee::Singleton => Value::TRUE,
            Definee::Module(module) => module.value(),
        };
        copy
    }

    #[inline]
    pub fn code(self) -> &'static Code {
        self.cell().code
    }

    #[inline]
    pub fn env(self) -> Option<Env> {
        self.cell().env
    }

    #[inline]
    pub fn receiver(self) -> Value {
        self.cell().receiver
    }

    #[inline]
    pub fn is_lambda(self) -> bool {
        self.cell().lambda
    }

    pub fn definee(self) -> Definee {
        match self.cell().definee {
            Value::TRUE => Definee::Singleton,
            definee => definee.as_class().map_or(Definee::Inherited, Definee::Module),
        }
    }
}

#[repr(C)]
pub struct BoundMethodCell {
    pub header: Header,
    /// For an UnboundMethod, the class that it was taken from.
    pub receiver: Value,
    pub method: &'static Method,
    /// The Symbol that it was asked for by. It differs from the method's name for `method_missing`.
    pub name: Value,
}

handle!(
    /// A Method or an UnboundMethod. Never changes.
    BoundMethod(BoundMethodCell), BoundMethod, as_bound_method
);

impl BoundMethod {
    pub fn new(vm: &mut Vm, class: Class, receiver: Value, method: &'static Method, name: Symbol) -> BoundMethod {
        let shape = vm.instance_shape(class, Kind::BoundMethod);
        let bound = BoundMethod(vm.allocate_object(CellKind::Object, shape, size_of::<BoundMethodCell>()));
        let cell = bound.0.as_ptr();
        // SAFETY: the cell has just been made with this layout.
        unsafe {
            (&raw mut (*cell).method).write(method);
            ((*cell).receiver, (*cell).name) = (receiver, name.into());
        }
        bound
    }

    #[inline]
    pub fn receiver(self) -> Value {
        self.cell().receiver
    }

    #[inline]
    pub fn method(self) -> &'static Method {
        self.cell().method
    }

    #[inline]
    pub fn name(self) -> Symbol {
        self.cell().name.as_symbol().unwrap_or(self.method().name)
    }
}
