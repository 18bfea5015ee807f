//! Sites: the inline cache and the feedback of one instruction. An instruction gets one when it first runs.
//!
//! Feedback only grows. A redefinition drops what was cached for each shape, but not the shapes.

use std::cell::{Cell, OnceCell, RefCell};

use hashbrown::HashMap;
use monoruby_bytecode::{ArgumentKind, Callee, Op, Operand, Pc, Switch};

use crate::{Code, FieldSlot, Insn, Kind, Method, Proc, ShapeId, ShapeTable, Shortcut, Symbol, Value};

/// Beyond this many shapes a site is megamorphic.
pub const MAX_SHAPES: usize = 6;
const MAX_TARGETS: usize = 96;

/// Most instructions that run at all run once, so this is kept small.
pub struct Site {
    pub code: &'static Code,
    pub pc: Pc,
    pub op: &'static Op,
    /// For a call: the receiver, then the arguments.
    pub(crate) operands: Box<[Source]>,
    /// Whether every argument is positional.
    pub(crate) plain: bool,
    first: Cell<Observation>,
    pub megamorphic: Cell<bool>,
    /// The shape that the interpreter's specialised instruction serves. That counts its own hits.
    pub(crate) quickened: Cell<ShapeId>,
    /// How often that instruction has had to fall back.
    pub(crate) misses: Cell<u32>,
    pub(crate) watched: Cell<bool>,
    /// Of the first few arguments.
    pub argument_types: [Cell<TypeSet>; 3],
    /// See [`Site::saved`]. Undefined if there is none.
    saved: Cell<Value>,
    others: OnceCell<Box<OtherShapes>>,
    extras: OnceCell<Box<Extras>>,
}

/// For a site that has seen more than one shape.
#[derive(Default)]
struct OtherShapes {
    observations: [Cell<Observation>; MAX_SHAPES - 1],
    /// Visits by shapes that there was no room to count.
    uncounted: Cell<u32>,
}

#[derive(Default)]
struct Extras {
    targets: RefCell<Vec<(Target, u32)>>,
    /// Made once compiled code reads it.
    shortcuts: OnceCell<Box<ShapeTable<Shortcut>>>,
    switch: OnceCell<Box<SwitchTable>>,
}

/// An operand ready to read: a value, or a register's number above a tag that no value has.
#[derive(Clone, Copy)]
pub(crate) struct Source(u64);

#[derive(Clone, Copy)]
pub struct Observation {
    pub shape: ShapeId,
    pub count: u32,
    pub(crate) cached: Cached,
}

impl Default for Observation {
    fn default() -> Observation {
        Observation { shape: ShapeId::NONE, count: 0, cached: Cached::Nothing }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Cached {
    Nothing,
    Method(&'static Method),
    Field(FieldSlot),
    NoField,
    Transition(ShapeId, FieldSlot),
}

/// What a call that passes the call on has gone on to.
#[derive(Clone, Copy)]
pub enum Target {
    /// For `yield` and `Proc#call`.
    Block(&'static Code),
    /// For `send`, with the number of arguments after the name.
    Name(Symbol, usize),
    /// For `Method#call`, with its receiver's shape.
    Method(&'static Method, ShapeId),
    /// For `rotate!` and splats: not a callee, but the length of the array.
    Length(usize),
    /// For a Hash lookup of a Symbol literal: where the key was.
    Position(Option<usize>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeSet(u8);

pub struct SwitchTable {
    /// Arms by fixnum, counted from `first`. Gaps hold the number of arms, which stands for `otherwise`.
    dense: Box<[u32]>,
    first: i64,
    sparse: HashMap<Value, u32>,
    /// For each arm and then `otherwise`: where it goes, and how often it has.
    pub arms: Box<[(Pc, Cell<u32>)]>,
}

impl PartialEq for Target {
    #[inline]
    fn eq(&self, other: &Target) -> bool {
        match (*self, *other) {
            (Target::Block(one), Target::Block(other)) => one == other,
            (Target::Name(one, count), Target::Name(other, other_count)) => one == other && count == other_count,
            (Target::Method(one, shape), Target::Method(other, other_shape)) => {
                std::ptr::eq(one, other) && shape == other_shape
            }
            (Target::Length(one), Target::Length(other)) => one == other,
            (Target::Position(one), Target::Position(other)) => one == other,
            _ => false,
        }
    }
}

impl TypeSet {
    pub const FIXNUM: TypeSet = TypeSet(1);
    pub const FLOAT: TypeSet = TypeSet(2);
    pub const NUMBER: TypeSet = TypeSet(3);
    /// A direct instance with no fields.
    pub const ARRAY: TypeSet = TypeSet(4);
    /// nil, true, false or a Symbol.
    pub const ATOM: TypeSet = TypeSet(8);
    pub const OTHER: TypeSet = TypeSet(16);

    #[inline]
    pub fn of(value: Value) -> TypeSet {
        match value.shape() {
            ShapeId::FIXNUM => TypeSet::FIXNUM,
            ShapeId::FLONUM | ShapeId::FLOAT => TypeSet::FLOAT,
            ShapeId::ARRAY => TypeSet::ARRAY,
            shape if shape.kind() == Kind::Immediate => TypeSet::ATOM,
            _ => TypeSet::OTHER,
        }
    }

    pub fn is_within(self, other: TypeSet) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn overlaps(self, other: TypeSet) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn union(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 | other.0)
    }
}

impl Source {
    const REGISTER_TAG: u64 = 0x1c;

    fn new(code: &Code, operand: Operand) -> Source {
        match operand {
            Operand::Reg(reg) => Source(u64::from(reg.0) << 8 | Source::REGISTER_TAG),
            Operand::Literal(literal) => Source(code.literal(literal).bits()),
        }
    }

    #[inline]
    pub fn register(self) -> Option<u16> {
        (self.0 & 0xff == Source::REGISTER_TAG).then_some((self.0 >> 8) as u16)
    }

    /// # Safety
    /// `registers` are those of the site's code.
    #[inline]
    pub unsafe fn read(self, registers: *const Value) -> Value {
        // SAFETY: the operand is a register of that code, or one of its literals.
        unsafe { self.register().map_or_else(|| Value::from_bits(self.0), |reg| *registers.add(reg.into())) }
    }
}

impl Site {
    pub(crate) fn new(code: &'static Code, pc: Pc) -> &'static Site {
        let op = code.op(pc);
        let mut operands = Vec::new();
        let mut plain = true;
        match op {
            Op::Call(call) => {
                operands.reserve_exact(call.args.len() + 1);
                operands.push(match call.callee {
                    Callee::Method { receiver, .. } => Source::new(code, receiver),
                    _ => Source::new(code, Operand::Reg(monoruby_bytecode::Reg::SELF)),
                });
                operands.extend(call.args.iter().map(|argument| Source::new(code, argument.value)));
                plain = call.args.iter().all(|argument| argument.kind == ArgumentKind::Positional);
            }
            Op::NewArray { items, .. } => operands.extend(items.iter().map(|&item| Source::new(code, item))),
            _ => {}
        }
        Box::leak(Box::new(Site {
            code,
            pc,
            op,
            operands: operands.into(),
            plain,
            first: Cell::default(),
            megamorphic: Cell::new(false),
            quickened: Cell::new(ShapeId::NONE),
            misses: Cell::new(0),
            watched: Cell::new(false),
            argument_types: Default::default(),
            saved: Cell::new(Value::UNDEFINED),
            others: OnceCell::new(),
            extras: OnceCell::new(),
        }))
    }

    #[inline]
    pub fn insn(&self) -> &'static Insn {
        self.code.insn(self.pc)
    }

    /// Counts a visit by `shape`, and gives what is cached for it.
    #[inline]
    pub(crate) fn observe(&self, shape: ShapeId) -> Cached {
        let count = |cell: &Cell<Observation>| {
            let seen = Some(cell.get()).filter(|seen| seen.shape == shape || seen.shape == ShapeId::NONE)?;
            cell.set(Observation { shape, count: seen.count.saturating_add(1), ..seen });
            Some(seen.cached)
        };
        count(&self.first).unwrap_or_else(|| {
            let others = self.others.get_or_init(Box::default);
            others.observations.iter().find_map(count).unwrap_or_else(|| {
                self.megamorphic.set(true);
                others.uncounted.set(others.uncounted.get().saturating_add(1));
                Cached::Nothing
            })
        })
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = &Cell<Observation>> {
        [&self.first].into_iter().chain(self.others.get().into_iter().flat_map(|others| &others.observations))
    }

    /// Visits by shapes that [`Site::observations`] has no room for.
    pub fn uncounted_visits(&self) -> u32 {
        self.others.get().map_or(0, |others| others.uncounted.get())
    }

    #[inline]
    fn extras(&self) -> &Extras {
        self.extras.get_or_init(Box::default)
    }

    pub fn shortcuts(&self) -> &ShapeTable<Shortcut> {
        self.extras().shortcuts.get_or_init(Box::default)
    }

    #[inline]
    pub(crate) fn shortcuts_in_use(&self) -> Option<&ShapeTable<Shortcut>> {
        self.extras.get()?.shortcuts.get().map(|table| &**table)
    }

    /// The Proc for `&:name`, the value of a `Once`, or that of a scoped constant.
    #[inline]
    pub fn saved(&self) -> Option<Value> {
        Some(self.saved.get()).filter(|&value| value != Value::UNDEFINED)
    }

    pub(crate) fn save(&self, value: Value) {
        self.saved.set(value);
    }

    pub(crate) fn make_switch_table(&self, switch: &Switch) {
        self.extras().switch.get_or_init(|| Box::new(SwitchTable::new(self.code, switch)));
    }

    #[inline]
    pub(crate) fn cached(&self, shape: ShapeId) -> Cached {
        self.cells().map(Cell::get).find(|seen| seen.shape == shape).map_or(Cached::Nothing, |seen| seen.cached)
    }

    /// Has the specialised instruction serve `shape`, crediting the hits so far to the one that it did.
    pub(crate) fn specialize_for(&self, shape: ShapeId) {
        let (old, counts) = (self.quickened.replace(shape), &self.insn().counts);
        if let Some(cell) = self.cells().find(|cell| cell.get().shape == old && old != ShapeId::NONE) {
            cell.set(Observation { count: cell.get().count.saturating_add(counts[0].get()), ..cell.get() });
        }
        counts[0].set(0);
        counts[1].set(shape.bits());
    }

    /// Whether there was room for the shape.
    pub(crate) fn cache(&self, shape: ShapeId, cached: Cached) -> bool {
        let cell = self.cells().find(|cell| cell.get().shape == shape);
        cell.map(|cell| cell.set(Observation { cached, ..cell.get() })).is_some()
    }

    /// The shapes seen, commonest first.
    pub fn observations(&self) -> Vec<Observation> {
        let mut seen: Vec<_> = self.cells().map(Cell::get).filter(|it| it.shape != ShapeId::NONE).collect();
        for observation in seen.iter_mut().filter(|it| it.shape == self.quickened.get()) {
            observation.count = observation.count.saturating_add(self.insn().counts[0].get());
        }
        seen.sort_by_key(|observation| std::cmp::Reverse(observation.count));
        seen
    }

    #[inline]
    pub(crate) fn observe_arguments(&self, arguments: &[Value]) {
        for (types, &argument) in self.argument_types.iter().zip(arguments) {
            types.set(types.get().union(TypeSet::of(argument)));
        }
    }

    #[inline]
    pub(crate) fn observe_target(&self, target: Target) {
        let limit = if matches!(target, Target::Name(..) | Target::Method(..)) { MAX_TARGETS } else { MAX_SHAPES };
        let mut targets = self.extras().targets.borrow_mut();
        match targets.iter().position(|seen| seen.0 == target) {
            Some(at) => {
                targets[at].1 = targets[at].1.saturating_add(1);
                // Common targets drift to the front.
                if at > 0 && targets[at].1 > targets[at - 1].1 {
                    targets.swap(at, at - 1);
                }
            }
            None if targets.len() < limit => targets.push((target, 1)),
            None => {}
        }
    }

    /// With their counts, commonest first.
    pub fn targets(&self) -> Vec<(Target, u32)> {
        let mut targets = self.extras.get().map(|extras| extras.targets.borrow().clone()).unwrap_or_default();
        targets.sort_by_key(|target| std::cmp::Reverse(target.1));
        targets
    }

    pub fn has_too_many_targets(&self) -> bool {
        self.targets().len() == MAX_TARGETS
    }

    /// Whether a call on this shape has found a method that it may use, and nothing has changed since.
    pub fn has_resolved(&self, shape: ShapeId) -> bool {
        matches!(self.cached(shape), Cached::Method(_))
    }

    /// Whether its call finds what any other of that name would.
    pub fn resolves_plainly(&self) -> bool {
        matches!(self.call().callee, Callee::Method { .. })
            && !self.code.source.builtin
            && !self.code.scope.has_refinements()
    }

    /// For an instance variable: the shape that the interpreter met last.
    pub fn latest_shape(&self) -> Option<ShapeId> {
        matches!(self.op, Op::GetIvar { .. } | Op::SetIvar { .. })
            .then(|| ShapeId::from_bits(self.insn().counts[1].get()))
    }

    #[inline]
    pub fn switch_table(&self) -> Option<&SwitchTable> {
        self.extras.get()?.switch.get().map(|table| &**table)
    }

    pub fn symbol_block(&self) -> Option<Proc> {
        self.saved()?.as_proc()
    }

    /// Drops the caches, and makes the instruction generic again.
    pub(crate) fn reset(&self) {
        for cell in self.cells() {
            cell.set(Observation { cached: Cached::Nothing, ..cell.get() });
        }
        self.shortcuts_in_use().inspect(|table| table.clear());
        self.watched.set(false);
        self.insn().make_generic();
    }
}

impl SwitchTable {
    pub(crate) fn new(code: &Code, switch: &Switch) -> SwitchTable {
        let otherwise = switch.arms.len() as u32;
        let sparse: HashMap<Value, u32> =
            switch.arms.iter().zip(0..).map(|(arm, at)| (code.literal(arm.0), at)).collect();
        let numbers = || sparse.keys().filter_map(|key| key.as_fixnum());
        let (first, last) = (numbers().min().unwrap_or(0), numbers().max().unwrap_or(0));
        let last = last.min(first.saturating_add(i64::from(otherwise) * 8));
        let arm = |number| sparse.get(&Value::fixnum(number)).copied().unwrap_or(otherwise);
        let dense = (first..=last).map(arm).collect();
        let arms = switch.arms.iter().map(|arm| arm.1).chain([switch.otherwise]).map(|pc| (pc, Cell::new(0))).collect();
        SwitchTable { dense, first, sparse, arms }
    }

    /// Where `subject` goes, or `None` if only `===` can tell.
    #[inline]
    pub(crate) fn take(&self, subject: Value) -> Option<Pc> {
        let arm = match subject.as_fixnum().and_then(|number| self.dense.get(number.wrapping_sub(self.first) as usize))
        {
            Some(&arm) => arm as usize,
            None if subject.is_heap() || subject.is_flonum() => return None,
            None => self.sparse.get(&subject).map_or(self.arms.len() - 1, |&arm| arm as usize),
        };
        let (target, count) = &self.arms[arm];
        count.set(count.get().wrapping_add(1));
        Some(*target)
    }
}
