//! Code: a function bound to one lexical scope and one method, with its caches and feedback.
//!
//! Running the same `def` in another class makes another `Code`. So a constant or `super` in one always resolves from
//! the same place, frames need not carry a scope, and the JIT can treat it as a constant.

use std::cell::{Cell, OnceCell};

use monoruby_bytecode::{
    Child, ChildId, Function, FunctionKind, Literal, NameId, Op, Operand, Pc, Source, StringEncoding,
};
use num_bigint::{BigInt, Sign};

use crate::interpreter::Insn;
use crate::{Chill, Class, Encoding, LexicalScope, RString, Symbol, Value, Vm};

/// So many arguments always fit in the margin of the register stack.
pub(crate) const MAX_PLAIN_ARITY: usize = 128;

/// Which method a piece of code is the body of, for `super`, `__method__` and backtraces.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodIdentity {
    pub owner: Class,
    pub name: Symbol,
    /// How often the owner comes earlier in the lookup order.
    pub occurrence: usize,
}

pub struct Code {
    /// What compiled code calls: an [`Entry`](crate::Entry) into compiled code, or else into the interpreter.
    pub entry: Cell<usize>,
    pub(crate) is_compiled: Cell<bool>,
    pub(crate) layout: Cell<Layout>,
    /// How many arguments may go to its entry as they are. Negative if none may, and until it is linked.
    pub direct_arity: Cell<i32>,
    /// Calls left before the JIT is asked to compile it. None are left while it is compiled.
    pub countdown: Cell<i32>,
    /// For a block: iterations left before the JIT is asked to compile the loop that yields to it.
    pub iterator_countdown: Cell<i32>,
    /// Interpreted calls so far.
    pub calls: Cell<u32>,
    /// A builtin has asked for its environment, so compiled code keeps a real one.
    pub needs_env: Cell<bool>,
    /// A Binding has seen it, so any call may change any of its locals.
    pub exposed: Cell<bool>,
    pub ruby2_keywords: Cell<bool>,
    /// What `__callee__` says, in a copy that was made for an alias.
    pub alias: Cell<Option<Symbol>>,

    body: &'static Child,
    pub source: &'static Source,
    pub scope: &'static LexicalScope,
    /// Where `def` goes unless a closure says otherwise.
    pub definee: Class,
    pub identity: Option<MethodIdentity>,
    /// The code that a block or an eval is written in.
    pub parent: Option<&'static Code>,
    linked: OnceCell<Linked>,
}

/// What a call needs, copied from the function to save a pointer chase.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub start: *const Insn,
    pub registers: u16,
    /// These two count `self` as well.
    pub locals: u16,
    pub bound: u16,
    /// The number of parameters if all are required, and otherwise -1.
    pub plain_arity: i16,
    /// The fewest and the most arguments that only need the missing ones marked, where no parameter is a rest or
    /// required after an optional one. Otherwise the first is the greater.
    pub simple_arity: (u8, u8),
    /// Closures outlive the register stack, so their environment goes on the heap.
    pub on_heap: bool,
    pub spreads_array: bool,
    pub is_iterator: bool,
    /// A file or a class body with no loop.
    pub is_straight_body: bool,
}

struct Linked {
    names: Box<[Symbol]>,
    literals: Box<[Value]>,
    children: Box<[Cell<Option<&'static Code>>]>,
    insns: OnceCell<Box<[Insn]>>,
}

/// What distinguishes one `Code` of a function from another.
#[derive(Clone, Copy)]
pub struct CodeContext {
    pub scope: &'static LexicalScope,
    pub definee: Class,
    pub identity: Option<MethodIdentity>,
    pub parent: Option<&'static Code>,
}

impl PartialEq for Code {
    #[inline]
    fn eq(&self, other: &Code) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Code {}

impl std::hash::Hash for Code {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Code {
    pub(crate) fn new(vm: &Vm, body: &'static Child, source: &'static Source, binding: CodeContext) -> &'static Code {
        let layout = Layout {
            start: std::ptr::null(),
            registers: 0,
            locals: 0,
            bound: 0,
            plain_arity: -1,
            simple_arity: (1, 0),
            on_heap: false,
            spreads_array: false,
            is_iterator: false,
            is_straight_body: false,
        };
        Box::leak(Box::new(Code {
            entry: Cell::new(crate::interpreter::entry_from_compiled_code as *const () as usize),
            is_compiled: Cell::new(false),
            layout: Cell::new(layout),
            direct_arity: Cell::new(-1),
            countdown: Cell::new(vm.first_countdown),
            iterator_countdown: Cell::new(vm.first_countdown),
            calls: Cell::new(0),
            needs_env: Cell::new(false),
            exposed: Cell::new(false),
            ruby2_keywords: Cell::new(false),
            alias: Cell::new(None),
            body,
            source,
            scope: binding.scope,
            definee: binding.definee,
            identity: binding.identity,
            parent: binding.parent,
            linked: OnceCell::new(),
        }))
    }

    #[inline]
    pub fn function(&self) -> &'static Function {
        self.body.get()
    }

    /// The instance variables that a method and its blocks assign.
    pub(crate) fn assigned_fields(&self) -> Vec<&'static [u8]> {
        self.body.assigned_fields()
    }

    /// Whether this is the first run of code that is not likely to have a second.
    #[inline]
    pub(crate) fn runs_once(&self) -> bool {
        self.layout.get().is_straight_body && self.calls.get() <= 1
    }

    pub(crate) fn binding(&self) -> CodeContext {
        CodeContext { scope: self.scope, definee: self.definee, identity: self.identity, parent: self.parent }
    }

    /// This code and the code around it, up to the method, class body or script.
    pub fn outwards(&'static self) -> impl Iterator<Item = &'static Code> {
        std::iter::successors(Some(self), |code| code.parent)
    }

    /// Makes calls go to compiled code, or with `None` back to the interpreter.
    pub fn install(&self, entry: Option<usize>) {
        self.is_compiled.set(entry.is_some());
        self.countdown.set(0);
        self.entry.set(entry.unwrap_or(crate::interpreter::entry_from_compiled_code as *const () as usize));
    }

    /// The file and line where the program defines it. Builtins have none.
    pub fn user_location(&self) -> Option<(&'static str, i32)> {
        let is_users = !self.source.builtin && self.function().kind != FunctionKind::SymbolProc;
        is_users.then(|| (self.source.path.as_str(), self.function().position.line))
    }

    #[inline(always)]
    pub(crate) fn count_call(&self) {
        self.calls.set(self.calls.get().wrapping_add(1));
        self.countdown.set(self.countdown.get() - 1);
    }

    /// The module whose class variables it uses.
    pub fn class_variable_scope(&self) -> Option<Class> {
        self.scope.nesting().find(|module| !module.is_singleton())
    }

    pub fn encoding(&self) -> Encoding {
        Encoding::find(&self.source.encoding).unwrap_or(Encoding::UTF_8)
    }

    /// Prepares the code to run. Everything below needs this first.
    #[inline]
    pub fn link(&'static self, vm: &mut Vm) {
        if self.layout.get().start.is_null() {
            self.link_now(vm);
        }
    }

    #[cold]
    fn link_now(&'static self, vm: &mut Vm) {
        let function = self.function();
        let encoding = self.encoding();
        let names: Box<[Symbol]> = function.names.iter().map(|name| Symbol::from_bytes(name, encoding)).collect();
        let literals = function.literals.iter().map(|literal| vm.literal_value(literal, &names, encoding)).collect();
        let children = function.children.iter().map(|_| Cell::new(None)).collect();
        let linked = self.linked.get_or_init(|| Linked { names, literals, children, insns: OnceCell::new() });
        let yields = |op: &Op| matches!(op, Op::Call(call) if call.callee == monoruby_bytecode::Callee::Yield);
        let is_iterator = function.kind == FunctionKind::Method
            && function.ops.contains(&Op::Loop)
            && function.ops.iter().any(yields);
        let insns = linked.insns.get_or_init(|| crate::interpreter::translate(vm, self, is_iterator));
        let parameters = &function.parameters;
        let plain = parameters.bound_count() == usize::from(parameters.required)
            && parameters.keyword_rest == monoruby_bytecode::KeywordRest::Absent;
        let is_simple = !parameters.rest
            && parameters.post == 0
            && parameters.keyword_rest == monoruby_bytecode::KeywordRest::Absent
            && parameters.keywords.iter().all(|keyword| !keyword.required)
            && parameters.bound_count() < MAX_PLAIN_ARITY;
        self.layout.set(Layout {
            start: insns.as_ptr(),
            registers: function.register_count,
            locals: function.locals.len() as u16 + 1,
            bound: parameters.bound_count() as u16 + 1,
            plain_arity: if plain && usize::from(parameters.required) < MAX_PLAIN_ARITY {
                parameters.required as i16
            } else {
                -1
            },
            simple_arity: if is_simple {
                (parameters.required as u8, parameters.positional_count() as u8)
            } else {
                (1, 0)
            },
            on_heap: function.ops.iter().any(|op| op.closure().is_some()),
            spreads_array: parameters.spreads_array(),
            is_iterator,
            is_straight_body: matches!(function.kind, FunctionKind::Script | FunctionKind::ClassBody)
                && !function.ops.contains(&Op::Loop),
        });
        vm.note_linked(self);
        let Layout { plain_arity, spreads_array, .. } = self.layout.get();
        self.direct_arity.set(if plain_arity == 1 && spreads_array { -1 } else { plain_arity.into() });
    }

    #[inline]
    fn linked(&self) -> &Linked {
        self.linked.get().expect("code is linked before it is used")
    }

    #[inline]
    pub fn name(&self, name: NameId) -> Symbol {
        self.linked().names[name.0 as usize]
    }

    #[inline]
    pub fn literal(&self, literal: monoruby_bytecode::LiteralId) -> Value {
        self.linked().literals[literal.0 as usize]
    }

    /// The operand's value, if it is a literal.
    pub fn constant(&self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Literal(literal) => Some(self.literal(literal)),
            Operand::Reg(_) => None,
        }
    }

    /// The interpreter's form of an instruction, which holds its feedback.
    #[inline]
    pub fn insn(&self, pc: Pc) -> &Insn {
        &self.linked().insns.get().expect("code is linked before it is used")[pc as usize]
    }

    #[inline]
    pub(crate) fn pc_of(&self, insn: *const Insn) -> Pc {
        ((insn as usize - self.layout.get().start as usize) / size_of::<Insn>()) as Pc
    }

    #[inline]
    pub fn op(&self, pc: Pc) -> &'static Op {
        &self.function().ops[pc as usize]
    }

    /// Where an instruction came from. Past the last one, where the function starts.
    pub fn position(&self, pc: Pc) -> monoruby_bytecode::Position {
        self.function().positions.get(pc as usize).copied().unwrap_or(self.function().position)
    }

    /// Whether it has a loop and yields. Such code is compiled for each block that it is given.
    #[inline]
    pub fn is_iterator(&self) -> bool {
        self.layout.get().is_iterator
    }

    /// The linked code of one of its block literals.
    #[inline]
    pub fn block(&'static self, vm: &mut Vm, child: ChildId) -> &'static Code {
        self.last_child(child).unwrap_or_else(|| {
            let block = self.child(vm, child, CodeContext { parent: Some(self), ..self.binding() });
            block.link(vm);
            block
        })
    }

    #[inline]
    pub(crate) fn last_child(&self, child: ChildId) -> Option<&'static Code> {
        self.linked().children[child.0 as usize].get()
    }

    /// The code for a nested function, which is the last one made if that is bound alike.
    pub(crate) fn child(&self, vm: &Vm, child: ChildId, binding: CodeContext) -> &'static Code {
        let reusable = |last: &&Code| {
            std::ptr::eq(last.scope, binding.scope)
                && last.definee == binding.definee
                && last.identity == binding.identity
        };
        self.last_child(child).filter(reusable).unwrap_or_else(|| {
            let code = Code::new(vm, &self.function().children[child.0 as usize], self.source, binding);
            self.linked().children[child.0 as usize].set(Some(code));
            code
        })
    }
}

impl Encoding {
    /// The encoding of a literal in a source of this encoding.
    pub(crate) fn of_literal(self, literal: StringEncoding) -> Encoding {
        match literal {
            StringEncoding::Source => self,
            StringEncoding::Utf8 => Encoding::UTF_8,
            StringEncoding::Binary => Encoding::BINARY,
            StringEncoding::UsAscii => Encoding::US_ASCII,
        }
    }
}

impl Vm {
    /// Another copy of `code`, bound otherwise.
    pub fn rebind_code(&mut self, code: &Code, change: impl FnOnce(&mut CodeContext)) -> &'static Code {
        let mut binding = code.binding();
        change(&mut binding);
        let copy = Code::new(self, code.body, code.source, binding);
        copy.ruby2_keywords.set(code.ruby2_keywords.get());
        copy
    }

    pub(crate) fn code_with_identity(&mut self, code: &Code, identity: Option<MethodIdentity>) -> &'static Code {
        self.rebind_code(code, |binding| binding.identity = identity)
    }

    fn literal_value(&mut self, literal: &'static Literal, names: &[Symbol], source_encoding: Encoding) -> Value {
        let value = match literal {
            Literal::Nil => Value::NIL,
            Literal::True => Value::TRUE,
            Literal::False => Value::FALSE,
            Literal::Integer(number) => self.integer(*number),
            Literal::BigInteger { negative, digits } => {
                self.big_integer(BigInt::from_slice(if *negative { Sign::Minus } else { Sign::Plus }, digits))
            }
            Literal::Float(number) => self.float(*number),
            Literal::Symbol(name) => names[name.0 as usize].into(),
            Literal::String(bytes, encoding) => {
                return self.string_literal(bytes, source_encoding.of_literal(*encoding)).value();
            }
            Literal::ChilledString(bytes, encoding) => {
                let model = RString::from_static(self, bytes, source_encoding.of_literal(*encoding));
                model.code_range();
                model.chill(Chill::Literal).value().freeze()
            }
        };
        self.keep(value)
    }

    /// The one frozen String with these contents that all literals share.
    pub fn string_literal(&mut self, bytes: &'static [u8], encoding: Encoding) -> RString {
        if let Some(&string) = self.string_literals.get(&crate::symbol::Probe(bytes, encoding)) {
            return string;
        }
        let string = RString::from_static(self, bytes, encoding);
        string.code_range();
        self.keep(string.mark_interned().value());
        self.string_literals.insert((bytes, encoding), string);
        string
    }
}
