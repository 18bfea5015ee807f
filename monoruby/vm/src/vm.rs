//! The state of one Ruby program.

use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::{HashMap, HashSet};
use monoruby_compiler::LiteralSwitches;
use monoruby_heap::{Collection, Heap};

use crate::class::NameTable;
use crate::fiber::NativeStack;
use crate::gc::Roots;
use crate::globals::Globals;
use crate::states::States;
use crate::{
    Class, Code, CoreClasses, Encoding, EntryStub, Fiber, Jit, Method, Native, Proc, RString, Result, Shapes, Stacks,
    Symbol, Unwind, Value,
};

/// Compiled code reaches the public fields by their offsets. The collector scans all that come before `heap`.
#[repr(C)]
pub struct Vm {
    pub stack: Stacks,
    /// Set, perhaps by a signal handler, to have `interrupt_handler` called at the next poll.
    pub interrupt: AtomicBool,
    pub interrupt_handler: fn(&mut Vm) -> Result<()>,
    /// Why the stack is unwinding, while it is.
    pub unwinding: Unwind,
    /// `$!`
    pub error_info: Value,
    /// `$VERBOSE`
    pub verbose: Value,
    pub warn_deprecated: bool,
    /// `GC.disable`
    pub collection_disabled: bool,
    /// Only `GC.start` and a lack of memory bring a major collection.
    pub major_collection_disabled: bool,
    /// Must not allocate.
    pub after_collection: fn(&mut Vm, Collection),
    /// Runs once at the next poll. Set it with [`Vm::at_next_poll`].
    postponed: Option<fn(&mut Vm) -> Result<()>>,
    pub literal_switches: LiteralSwitches,
    /// Whether a required file's or an eval's text outlives its compilation, for diagnostics to quote.
    pub keeps_source_text: bool,
    /// False while the builtins are being defined.
    pub booted: bool,
    /// False until the core library is defined, before which nothing is compiled.
    pub has_started: bool,
    /// The top-level `self`.
    pub main: Value,
    pub classes: CoreClasses,
    /// The class of objects that Ruby code never sees.
    pub(crate) internal_class: Class,
    pub(crate) fiber: Option<Native<Fiber>>,

    pub heap: Heap,
    pub shapes: Shapes,
    pub(crate) roots: Roots,
    pub(crate) names: NameTable,
    pub(crate) globals: Globals,
    pub(crate) hasher: foldhash::fast::RandomState,
    pub(crate) primitives: HashMap<Symbol, &'static Method>,
    /// What builtin Ruby code calls on a fixnum, whatever has been redefined.
    pub(crate) original_integer_methods: HashMap<Symbol, &'static Method>,
    pub(crate) string_literals: HashMap<(&'static [u8], Encoding), RString>,
    pub(crate) symbol_procs: HashMap<Symbol, Proc>,
    pub(crate) object_ids: HashMap<Value, i64>,
    pub(crate) last_object_id: i64,
    pub(crate) recursions: HashSet<(Value, Symbol, Value, Value)>,
    pub(crate) tracing: crate::tracing::Tracing,
    pub coverage: Option<crate::Coverage>,
    pub(crate) states: States,

    /// Weak.
    pub(crate) fibers: Vec<Native<Fiber>>,
    pub(crate) fibers_that_ran: Vec<Native<Fiber>>,
    pub(crate) stack_pool: Vec<NativeStack>,

    pub(crate) jit: Option<&'static dyn Jit>,
    /// The shape of the Arrays that [`Gather::Marked`](crate::bytecode::Gather) makes.
    pub several_yielded: crate::ShapeId,
    /// For the report of an internal fault.
    pub being_compiled: Option<&'static Code>,
    pub(crate) entry_stub: Option<EntryStub>,
    pub(crate) first_countdown: i32,
}

impl Vm {
    /// A VM with the core classes and no methods. It is boxed because compiled code and fibers hold its address.
    pub fn new() -> std::io::Result<Box<Vm>> {
        let classes = CoreClasses::placeholder();
        let mut vm = Box::new(Vm {
            stack: Stacks::NONE,
            interrupt: AtomicBool::new(false),
            interrupt_handler: |_| Ok(()),
            unwinding: Unwind::Raise(Value::NIL),
            error_info: Value::NIL,
            verbose: Value::FALSE,
            warn_deprecated: false,
            collection_disabled: false,
            major_collection_disabled: false,
            after_collection: |_, _| {},
            postponed: None,
            literal_switches: LiteralSwitches::NONE,
            keeps_source_text: true,
            booted: false,
            has_started: false,
            main: Value::NIL,
            classes,
            internal_class: classes.object,
            fiber: None,
            heap: Heap::new()?,
            shapes: Shapes::default(),
            roots: Roots::default(),
            names: NameTable::default(),
            globals: Globals::default(),
            hasher: Default::default(),
            primitives: HashMap::new(),
            original_integer_methods: HashMap::new(),
            string_literals: HashMap::new(),
            symbol_procs: HashMap::new(),
            object_ids: HashMap::new(),
            last_object_id: 0,
            recursions: HashSet::new(),
            tracing: Default::default(),
            coverage: None,
            states: States::default(),
            fibers: Vec::new(),
            fibers_that_ran: Vec::new(),
            stack_pool: Vec::new(),
            jit: None,
            several_yielded: crate::ShapeId::ARRAY,
            being_compiled: None,
            entry_stub: None,
            first_countdown: i32::MAX,
        });
        vm.without_collection(|vm| {
            vm.define_core_classes();
            vm.internal_class = vm.new_class(vm.classes.basic_object);
            vm.classes.basic_object.data().subclasses.borrow_mut().pop();
            vm.create_root_fiber();
        });
        vm.add_weak_sweeper(|vm, is_live| vm.fibers.retain(|fiber| is_live(fiber.value())));
        Ok(vm)
    }

    #[inline]
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// For work that a collection finds, and that must wait until Ruby code may run. It replaces any earlier request.
    pub fn at_next_poll(&mut self, work: fn(&mut Vm) -> Result<()>) {
        self.postponed = Some(work);
        self.interrupt.store(true, Ordering::Relaxed);
    }

    #[cold]
    fn handle_interrupt(&mut self) -> Result<()> {
        let postponed = self.postponed.take();
        let work = |vm: &mut Vm| postponed.map_or(Ok(()), |work| work(vm)).and_then(|()| vm.raise_if_short_of_memory());
        self.ensure(work, self.interrupt_handler)
    }

    /// Handles any interrupt. Long loops in builtins call this.
    #[inline]
    pub fn poll(&mut self) -> Result<()> {
        if self.is_interrupted() && self.interrupt.swap(false, Ordering::Acquire) {
            return self.handle_interrupt();
        }
        Ok(())
    }
}
