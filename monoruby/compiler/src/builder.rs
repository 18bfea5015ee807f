//! One function under construction: its instructions, labels, registers and tables.

use foldhash::HashMap;
use monoruby_bytecode::{
    Child, ChildId, Function, FunctionKind, Literal, LiteralId, NameId, Op, Operand, Pc, Position, Reg, StringEncoding,
    Test,
};

use crate::layout;

/// A place to jump to. Until [`Builder::finish`], instructions and handlers hold its number in place of a `Pc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub Pc);

/// The top of the stack of temporaries.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// What makes two literals the same object.
#[derive(PartialEq, Eq, Hash)]
enum LiteralKey {
    Nil,
    Boolean(bool),
    Integer(i64),
    Float(u64),
    Symbol(NameId),
    String(Box<[u8]>, StringEncoding),
    ChilledString(Box<[u8]>, StringEncoding),
}

pub struct Builder {
    pub function: Function,
    /// The place in the source that new instructions are attributed to.
    pub offset: u32,
    offsets: Vec<u32>,
    labels: Vec<Pc>,
    /// Register numbers are allowed to wrap, since [`Builder::finish`] then refuses the function.
    next_register: usize,
    register_count: usize,
    names: HashMap<Box<[u8]>, NameId>,
    literals: HashMap<LiteralKey, LiteralId>,
    locals: HashMap<NameId, Reg>,
}

impl Builder {
    pub fn new(kind: FunctionKind, name: String, offset: u32) -> Self {
        Builder {
            function: Function { kind, name, ..Function::default() },
            offset,
            offsets: Vec::new(),
            labels: Vec::new(),
            next_register: 1,
            register_count: 1,
            names: HashMap::default(),
            literals: HashMap::default(),
            locals: HashMap::default(),
        }
    }

    /// The finished function, or `None` if it needs more registers than there are.
    pub fn finish(mut self, position_of: impl Fn(u32) -> Position) -> Option<Function> {
        self.function.register_count = self.register_count.try_into().ok()?;
        self.function.position = position_of(self.offset);
        self.function.positions = self.offsets.into_iter().map(position_of).collect();
        layout::lay_out(&mut self.function, &self.labels);
        Some(self.function)
    }

    pub fn pc(&self) -> Pc {
        self.function.ops.len() as Pc
    }

    pub fn emit(&mut self, op: Op) {
        self.function.ops.push(op);
        self.offsets.push(self.offset);
    }

    pub fn copy(&mut self, dst: Reg, src: Operand) {
        if src != Operand::Reg(dst) {
            self.emit(Op::Move { dst, src });
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(Pc::MAX);
        Label(self.labels.len() as Pc - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.pc();
    }

    /// Binds `label` to the place of another.
    pub fn alias(&mut self, label: Label, bound: Label) {
        self.labels[label.0 as usize] = self.labels[bound.0 as usize];
    }

    /// Whether the code from `start` on has a plain jump to `target`.
    pub fn jumps_since(&self, start: Label, target: Label) -> bool {
        self.function.ops[self.labels[start.0 as usize] as usize..].contains(&Op::Jump { target: target.0 })
    }

    /// Starts what may be a loop. The instruction is dropped if nothing jumps back to it.
    pub fn loop_head(&mut self) -> Label {
        let head = self.label();
        self.bind(head);
        self.emit(Op::Loop);
        head
    }

    /// Binds `again` to a jump back to `head`, which the code before it skips. `redo` and `retry` go through here,
    /// at the end of their construct, because jumping back from its middle could make two loops overlap.
    pub fn back_edge(&mut self, again: Label, head: Label) {
        let skip = self.label();
        self.jump(skip);
        self.bind(again);
        self.jump(head);
        self.bind(skip);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit(Op::Jump { target: target.0 });
    }

    pub fn branch(&mut self, test: Test, src: Reg, target: Label) {
        self.emit(Op::Branch { test, src, target: target.0 });
    }

    /// Adds a local, before any temporary is taken. Where names repeat, [`Builder::local`] finds the first.
    pub fn declare(&mut self, name: &[u8]) -> Reg {
        let (name, reg) = (self.name(name), self.temporary());
        self.function.locals.push(name);
        self.locals.entry(name).or_insert(reg);
        reg
    }

    pub fn local(&self, name: &[u8]) -> Option<Reg> {
        self.locals.get(self.names.get(name)?).copied()
    }

    pub fn is_local(&self, reg: Reg) -> bool {
        (1..=self.function.locals.len()).contains(&reg.index())
    }

    /// The next temporary, without taking it.
    pub fn spare(&mut self) -> Reg {
        self.register_count = self.register_count.max(self.next_register + 1);
        Reg(self.next_register as u16)
    }

    pub fn temporary(&mut self) -> Reg {
        let reg = self.spare();
        self.next_register += 1;
        reg
    }

    pub fn mark(&self) -> Mark {
        Mark(self.next_register)
    }

    pub fn taken_since(&self, mark: Mark) -> usize {
        self.next_register - mark.0
    }

    /// Frees the temporaries taken since `mark`.
    pub fn release(&mut self, mark: Mark) {
        self.next_register = mark.0;
    }

    pub fn name(&mut self, name: &[u8]) -> NameId {
        if let Some(&id) = self.names.get(name) {
            return id;
        }
        let id = NameId(self.function.names.len() as u32);
        self.function.names.push(name.into());
        self.names.insert(name.into(), id);
        id
    }

    pub fn literal_id(&mut self, literal: Literal) -> LiteralId {
        let literals = &mut self.function.literals;
        let key = match &literal {
            Literal::Nil => Some(LiteralKey::Nil),
            Literal::True | Literal::False => Some(LiteralKey::Boolean(literal == Literal::True)),
            Literal::Integer(value) => Some(LiteralKey::Integer(*value)),
            Literal::Float(value) => Some(LiteralKey::Float(value.to_bits())),
            Literal::Symbol(name) => Some(LiteralKey::Symbol(*name)),
            Literal::String(bytes, encoding) => Some(LiteralKey::String(bytes.clone(), *encoding)),
            Literal::ChilledString(bytes, encoding) => Some(LiteralKey::ChilledString(bytes.clone(), *encoding)),
            Literal::BigInteger { .. } => None,
        };
        let add = || {
            literals.push(literal);
            LiteralId(literals.len() as u32 - 1)
        };
        match key {
            Some(key) => *self.literals.entry(key).or_insert_with(add),
            None => add(),
        }
    }

    pub fn literal(&mut self, literal: Literal) -> Operand {
        Operand::Literal(self.literal_id(literal))
    }

    pub fn nil(&mut self) -> Operand {
        self.literal(Literal::Nil)
    }

    pub fn boolean(&mut self, value: bool) -> Operand {
        self.literal(if value { Literal::True } else { Literal::False })
    }

    pub fn integer(&mut self, value: i64) -> Operand {
        self.literal(Literal::Integer(value))
    }

    pub fn symbol(&mut self, name: &[u8]) -> Operand {
        let name = self.name(name);
        self.literal(Literal::Symbol(name))
    }

    pub fn ascii_string(&mut self, text: &str) -> Operand {
        self.literal(Literal::String(text.as_bytes().into(), StringEncoding::UsAscii))
    }

    pub fn child(&mut self, function: Function) -> ChildId {
        self.function.children.push(Child::new(function));
        ChildId(self.function.children.len() as u32 - 1)
    }
}
