//! Environments: the registers of one run of a function.
//!
//! That of a function with blocks is on the heap, where they can refer to it. Any other is on the register stack, and
//! moves to the heap only if a builtin asks for it. Its own function writes to it without the write barrier, so the
//! collector rescans the environments of running functions, and each takes the barrier when its function ends.

use std::ptr::NonNull;

use monoruby_bytecode::{FunctionKind, Reg};
use monoruby_heap::CellKind;

use crate::{Block, Change, Class, Code, Definee, Proc, Result, Value, Visibility, Vm};

/// The registers follow this header.
#[repr(C)]
pub struct EnvCell {
    pub code: &'static Code,
    /// The Proc that a block was called through.
    pub closure: Option<Proc>,
    pub outer: Option<Env>,
    pub block: Option<Block>,
    specials: Option<NonNull<Specials>>,
    /// Whether a Proc or a Binding may refer to it after the call that was given its block has ended.
    pub captured: u64,
}

/// Rarely used state, made on demand.
#[repr(C)]
struct Specials {
    last_match: Value,
    last_line: Value,
    visibility: Option<DefaultVisibility>,
}

/// What a bare `private` or the like has set for the `def`s that follow.
#[derive(Clone, Copy, PartialEq)]
pub enum DefaultVisibility {
    Plain(Visibility),
    ModuleFunction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Env(NonNull<EnvCell>);

impl Env {
    pub const HEADER_WORDS: usize = size_of::<EnvCell>() / size_of::<Value>();

    /// # Safety
    /// `memory` has room for the header and the code's registers.
    #[inline]
    pub(crate) unsafe fn initialize(
        memory: *mut Value,
        code: &'static Code,
        closure: Option<Proc>,
        block: Option<Block>,
    ) -> Env {
        let cell = memory.cast::<EnvCell>();
        // SAFETY: as the caller promises.
        unsafe {
            cell.write(EnvCell {
                code,
                closure,
                outer: closure.and_then(Proc::env),
                block,
                specials: None,
                captured: 0,
            });
            Env(NonNull::new_unchecked(cell))
        }
    }

    /// Sets the locals that are not parameters to nil.
    #[inline(always)]
    pub(crate) fn clear_locals(self) {
        let layout = self.code().layout.get();
        for local in layout.bound..layout.locals {
            // SAFETY: the register exists. The write is volatile so that so short a loop is not vectorised.
            unsafe { self.registers().add(local.into()).write_volatile(Value::NIL) };
        }
    }

    /// On the heap, with every register false. The code must be linked.
    #[inline]
    pub fn new(vm: &mut Vm, code: &'static Code, closure: Option<Proc>, block: Option<Block>) -> Env {
        let memory = vm.allocate(CellKind::Words, Env::size_for(code));
        // SAFETY: the cell is of the size that the code needs.
        unsafe { Env::initialize(memory.cast().as_ptr(), code, closure, block) }
    }

    #[inline]
    pub fn size_for(code: &Code) -> usize {
        size_of::<EnvCell>() + usize::from(code.layout.get().registers) * size_of::<Value>()
    }

    /// # Safety
    /// `address` is that of a live environment.
    #[inline]
    pub unsafe fn from_address(address: usize) -> Option<Env> {
        NonNull::new(address as *mut EnvCell).map(Env)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline]
    fn cell<'a>(self) -> &'a mut EnvCell {
        // SAFETY: the environment is live, and each borrow is brief.
        unsafe { &mut *self.0.as_ptr() }
    }

    #[inline]
    pub fn registers(self) -> *mut Value {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline]
    pub fn code(self) -> &'static Code {
        self.cell().code
    }

    #[inline]
    pub fn closure(self) -> Option<Proc> {
        self.cell().closure
    }

    #[inline]
    pub fn outer(self) -> Option<Env> {
        self.cell().outer
    }

    /// The block that this very function was given.
    #[inline]
    pub fn own_block(self) -> Option<Block> {
        self.cell().block
    }

    /// This environment and those around it.
    #[inline]
    pub fn outwards(self) -> impl Iterator<Item = Env> {
        std::iter::successors(Some(self), |env| env.outer())
    }

    /// The environment of the method, class body or script around it.
    #[inline]
    pub fn home(self) -> Env {
        self.outwards().last().unwrap_or(self)
    }

    /// The block that `yield` calls.
    #[inline]
    pub fn block(self) -> Option<Block> {
        self.home().own_block()
    }

    #[inline]
    pub fn receiver(self) -> Value {
        self.get(Reg::SELF)
    }

    #[inline]
    pub fn get(self, reg: Reg) -> Value {
        assert!(reg.0 < self.code().layout.get().registers);
        // SAFETY: the register exists.
        unsafe { *self.registers().add(reg.index()) }
    }

    #[inline]
    pub fn set(self, vm: &Vm, reg: Reg, value: Value) {
        assert!(reg.0 < self.code().layout.get().registers);
        let slot = self.registers().wrapping_add(reg.index());
        // SAFETY: the register exists.
        unsafe { slot.write(value) };
        if vm.heap.contains(slot as usize) {
            vm.heap.write_barrier(slot as usize);
        }
    }

    #[inline]
    pub fn is_captured(self) -> bool {
        self.cell().captured != 0
    }

    /// Also captures what it can reach: the environments around it, and those of their blocks.
    #[inline]
    pub fn capture(self) {
        for env in self.outwards().take_while(|env| !env.is_captured()) {
            env.cell().captured = 1;
            env.own_block().map(Block::to_proc);
        }
    }

    /// Records that a Binding can now read and write all its locals and those around it.
    pub fn expose(self, vm: &mut Vm) {
        // The main script's is known from the start, although a compiled loop may now hold its locals.
        let is_its_frame =
            |live: &crate::LiveFrame| matches!(live.frame, crate::Frame::Ruby { code, .. } if code == self.code());
        if self.code().function().kind == FunctionKind::Script && !self.is_captured() {
            vm.find_frame(|live| Some(live).filter(is_its_frame)).map(|live| vm.env_of(live));
        }
        self.capture();
        for env in self.outwards() {
            if !env.code().exposed.replace(true) {
                vm.notify_jit(Change::Exposed(env.code()));
            }
        }
    }

    /// Takes the write barrier for everything that its function stored.
    #[inline]
    pub fn publish(self, vm: &Vm) {
        if vm.heap.contains(self.address()) {
            vm.heap.write_barrier_range(self.address(), Env::size_for(self.code()));
        }
    }

    /// A copy on the heap.
    pub(crate) fn copy_to_heap(self, vm: &mut Vm) -> Env {
        let size = Env::size_for(self.code());
        let copy = vm.allocate(CellKind::Words, size);
        // SAFETY: both are `size` bytes long.
        unsafe { copy.copy_from_nonoverlapping(self.0.cast(), size) };
        Env(copy.cast())
    }

    fn specials<'a>(self) -> Option<&'a Specials> {
        // SAFETY: the environment keeps them alive.
        self.cell().specials.map(|specials| unsafe { specials.as_ref() })
    }

    fn change_specials(self, vm: &mut Vm, change: impl FnOnce(&mut Specials)) {
        let mut specials = self.cell().specials.unwrap_or_else(|| {
            let specials = vm.allocate(CellKind::Words, size_of::<Specials>()).cast();
            // SAFETY: the cell is large enough.
            unsafe { specials.write(Specials { last_match: Value::NIL, last_line: Value::NIL, visibility: None }) };
            self.cell().specials = Some(specials);
            self.publish(vm);
            specials
        });
        // SAFETY: the environment keeps them alive.
        change(unsafe { specials.as_mut() });
        vm.heap.write_barrier_range(specials.as_ptr() as usize, size_of::<Specials>());
    }

    /// Sets this home's `$~` and `$_`, and returns what they were.
    pub fn exchange_match_and_line(self, vm: &mut Vm, values: [Value; 2]) -> [Value; 2] {
        let old = self.specials().map_or([Value::NIL; 2], |specials| [specials.last_match, specials.last_line]);
        if old != values {
            self.change_specials(vm, |specials| [specials.last_match, specials.last_line] = values);
        }
        old
    }

    /// The environment that decides where `def` goes: that of a `class_eval` or the like, or else the home.
    fn definition_site(self) -> Env {
        let redirects = |env: &Env| env.closure().is_some_and(|closure| closure.definee() != Definee::Inherited);
        self.outwards().find(redirects).unwrap_or_else(|| self.home())
    }

    pub fn definee(self, vm: &mut Vm) -> Result<Class> {
        let site = self.definition_site();
        match site.closure().map_or(Definee::Inherited, Proc::definee) {
            Definee::Inherited => Ok(site.code().definee),
            Definee::Singleton => vm.singleton_class(site.receiver()),
            Definee::Module(module) => Ok(module),
        }
    }

    pub fn default_visibility(self) -> DefaultVisibility {
        let site = self.definition_site();
        let top_level = site.code().function().kind == FunctionKind::Script && !site.code().source.builtin;
        let initial = if top_level { Visibility::Private } else { Visibility::Public };
        let set_in = |env: Env| env.specials()?.visibility;
        let set = self.outwards().take_while(|&env| env != site).chain([site]).find_map(set_in);
        set.unwrap_or(DefaultVisibility::Plain(initial))
    }

    /// What an eval sets ends with the eval.
    pub fn set_default_visibility(self, vm: &mut Vm, visibility: DefaultVisibility) {
        let site = self.definition_site();
        let holder = self.outwards().find(|&env| env == site || env.code().function().kind == FunctionKind::Eval);
        holder.unwrap_or(site).change_specials(vm, |specials| specials.visibility = Some(visibility));
    }
}

impl Vm {
    /// The caller's `$~`.
    pub fn last_match(&mut self) -> Value {
        self.caller_home().and_then(Env::specials).map_or(Value::NIL, |specials| specials.last_match)
    }

    pub fn set_last_match(&mut self, found: Value) {
        if let Some(home) = self.caller_home().filter(|home| !found.is_nil() || home.specials().is_some()) {
            home.change_specials(self, |specials| specials.last_match = found);
        }
    }

    /// Gives `block` the caller's `$~`, for when other Ruby code stands between its method and the match.
    pub fn share_last_match(&mut self, block: Block) {
        let found = self.last_match();
        if let Some(env) = block.to_proc().env().filter(|env| !env.code().source.builtin) {
            env.home().change_specials(self, |specials| specials.last_match = found);
        }
    }

    /// The caller's `$_`.
    pub fn last_line(&mut self) -> Value {
        self.caller_home().and_then(Env::specials).map_or(Value::NIL, |specials| specials.last_line)
    }

    pub fn set_last_line(&mut self, line: Value) {
        if let Some(home) = self.caller_home() {
            home.change_specials(self, |specials| specials.last_line = line);
        }
    }
}
