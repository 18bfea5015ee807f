//! What each instruction means, in full. Compiled code calls the public functions here for its own general cases.

use monoruby_bytecode::{BlockArgument, Callee, Expansion, Op, Operand, Switch};

use super::Step;
use super::insn::{Admits, Opcode};
use crate::site::Cached;
use crate::{
    Activation, Args, Array, Block, Code, Conversion, Env, FieldSlot, Intrinsic, Method, Proc, Result, ShapeId,
    Shortcut, Site, Symbol, Value, Vm, sym,
};

/// Calls with more operands than this gather them in an Array.
pub(super) const INLINE_OPERANDS: usize = 8;

pub(super) fn read(env: Env, operand: Operand) -> Value {
    match operand {
        Operand::Reg(reg) => env.get(reg),
        Operand::Literal(literal) => env.code().literal(literal),
    }
}

impl Vm {
    /// Runs the instruction that `activation` is at.
    #[inline(never)]
    pub(super) fn execute_generic(&mut self, activation: &Activation) -> Step {
        let (env, pc) = (activation.env(), activation.pc());
        let code = env.code();
        if code.runs_once()
            && let Some(result) = self.evaluate_uncached(env, pc)
        {
            return self.complete(activation, result);
        }
        let result = match *code.op(pc) {
            Op::Loop => return self.pause_at_loop(activation),
            Op::Switch(ref switch) => {
                // It runs again in its specialised form, unless `===` has been redefined.
                let site = code.site(pc);
                if !self.quicken_switch(site, switch) {
                    site.insn().counts[0].set(site.insn().counts[0].get().wrapping_add(1));
                    activation.move_to(env, pc + 1);
                }
                return Step::Continue;
            }
            Op::Once { dst, end } => {
                let saved = code.site(pc).saved();
                saved.into_iter().for_each(|value| env.set(self, dst, value));
                activation.move_to(env, if saved.is_some() { end } else { pc + 1 });
                return Step::Continue;
            }
            ref op => self.evaluate(op, env, code.site(pc)),
        };
        self.complete(activation, result)
    }

    /// The value of an instruction that does not jump.
    fn evaluate(&mut self, op: &'static Op, env: Env, site: &'static Site) -> Result<Value> {
        let (code, insn) = (site.code, site.insn());
        match *op {
            Op::Call(_) => self.call_and_quicken(site, env),
            Op::NewString { literal, .. } => Ok(self.copy_string_literal(code.literal(literal))),
            Op::NewArray { dst, ref items } => {
                if items.len() <= crate::ArrayCell::MAX_INLINE {
                    insn.dst.set(dst.0);
                    insn.opcode.set(Opcode::NewArray);
                }
                self.with_operands(site, env, |vm, items| Ok(Array::from_slice(vm, items)?.value()))
            }
            Op::NewLambda { body, .. } => {
                let body = code.block(self, body);
                Ok(Block::from(Proc::new(self, body, Some(env), env.receiver(), true)).to_proc().value())
            }
            Op::ExpandArray(ref expansion) => {
                let source = read(env, expansion.src);
                if source.shape() == ShapeId::ARRAY && expansion.rest.is_none() && expansion.after.is_empty() {
                    insn.encode(code, &insn.a, expansion.src);
                    insn.opcode.set(Opcode::ExpandArray);
                }
                if source.as_array().is_some_and(|array| array.len() < expansion.before.len() + expansion.after.len()) {
                    insn.note_unusual_operands();
                }
                self.array_to_expand(site, source)
            }
            Op::GetIvar { dst, .. } => {
                let value = self.get_ivar_at(site, env.receiver());
                insn.dst.set(dst.0);
                quicken_field_access(site, env.receiver().shape(), false);
                Ok(value)
            }
            Op::SetIvar { src, .. } => {
                let shape = env.receiver().shape();
                self.set_ivar_at(site, env.receiver(), read(env, src))?;
                insn.encode(code, &insn.a, src);
                quicken_field_access(site, shape, true);
                Ok(Value::NIL)
            }
            Op::GetGlobal { dst, name } => {
                let global = self.global(code.name(name));
                if global.hooks.is_none() && global.assigned.get() {
                    self.watch(site, code.name(name));
                    insn.opcode.set(Opcode::GetGlobal);
                    insn.dst.set(dst.0);
                    insn.immediate.set(std::ptr::from_ref(global) as u64);
                }
                self.get_global(code.name(name))
            }
            Op::SetGlobal { name, src } => self.set_global(code.name(name), read(env, src)).map(|()| Value::NIL),
            Op::GetConstant { dst, name } => {
                let name = code.name(name);
                let Some(value) = self.find_lexical_constant(code.scope, name).and_then(|found| found.1.plain_value())
                else {
                    return self.get_lexical_constant(code, name);
                };
                self.watch(site, name);
                insn.load_value(dst, value);
                Ok(value)
            }
            Op::GetScopedConstant { scope, name, .. } => {
                let scope = scope.map_or(self.classes.object.value(), |scope| read(env, scope));
                self.scoped_constant_at(site, scope, code.name(name))
            }
            Op::GetBlock { .. } => Ok(env.own_block().map(Block::to_proc).into()),
            Op::EndOnce { once, src } => {
                code.site(once).save(self.keep(env.get(src)));
                Ok(Value::NIL)
            }
            Op::ReturnFromMethod { src } => Err(self.return_from(env, read(env, src))),
            Op::Break { src } => Err(self.break_from(env, read(env, src))),
            Op::Rethrow { src } => Err(self.rethrow(env.get(src))),
            _ => unreachable!("{op:?} is always specialised"),
        }
    }

    /// Takes the outcome of the current instruction, and moves past it or starts to unwind.
    pub(super) fn complete(&mut self, activation: &Activation, result: Result<Value>) -> Step {
        let (env, pc) = (activation.env(), activation.pc());
        let delivered = result.and_then(|value| match env.code().op(pc) {
            Op::ExpandArray(expansion) => self.expand(env, expansion, value),
            op => {
                op.for_each_write(|dst| env.set(self, dst, value));
                Ok(())
            }
        });
        if let Err(raised) = delivered {
            return self.handle_unwinding(activation, raised);
        }
        activation.move_to(env, pc + 1);
        Step::Continue
    }

    fn pause_at_loop(&mut self, activation: &Activation) -> Step {
        let interrupted = self.is_interrupted();
        let outcome = match self.jit {
            Some(jit) if !interrupted => jit.loop_is_hot(self, activation),
            _ => Ok(None),
        };
        if self.jit.is_none() {
            activation.env().code().insn(activation.pc()).counts[1].set(i32::MAX as u32);
        }
        match outcome {
            Ok(Some(result)) => Step::Finish(Ok(result)),
            // Stepping over the loop's start keeps an exit there from entering the same code again.
            Ok(None) if matches!(activation.env().code().op(activation.pc()), Op::Loop) => {
                let polled = self.poll();
                self.complete(activation, polled.map(|()| Value::NIL))
            }
            Ok(None) => Step::Continue,
            Err(raised) => self.handle_unwinding(activation, raised),
        }
    }

    #[inline]
    fn with_operands<T>(
        &mut self,
        site: &Site,
        env: Env,
        work: impl FnOnce(&mut Vm, &[Value]) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the site belongs to the environment's code.
        let operands = site.operands.iter().map(|source| unsafe { source.read(env.registers()) });
        let mut inline = [Value::FALSE; INLINE_OPERANDS];
        let values = if operands.len() <= INLINE_OPERANDS {
            inline.iter_mut().zip(operands).for_each(|(slot, value)| *slot = value);
            &inline[..site.operands.len()]
        } else {
            let gathered = Array::with_capacity(self, operands.len())?;
            operands.into_iter().try_for_each(|value| gathered.push(self, value))?;
            gathered.unguarded_slice()
        };
        work(self, values)
    }

    /// The block for a call's literal, if it has one.
    #[inline]
    pub(super) fn literal_block(&mut self, op: &Op, env: Env) -> Option<Block> {
        let body = env.code().block(self, op.closure()?);
        Some(Proc::new(self, body, Some(env), env.receiver(), false).into())
    }

    #[inline]
    fn call_from_interpreter(&mut self, site: &'static Site, env: Env) -> Result<Value> {
        self.with_operands(site, env, |vm, values| {
            let call = site.call();
            let block = match call.block {
                _ if call.callee == Callee::Yield => env.block(),
                BlockArgument::None => None,
                BlockArgument::Literal(_) => vm.literal_block(site.op, env),
                BlockArgument::Value(value) => vm.to_block(read(env, value))?,
                BlockArgument::Symbol(name) => Some(vm.symbol_block_at(site, site.code.name(name)).into()),
                BlockArgument::Inherited => env.block(),
            };
            vm.call_site(site, values, block)
        })
    }

    /// The Proc for the `&:name` of a call.
    pub fn symbol_block_at(&mut self, site: &Site, name: Symbol) -> Proc {
        site.symbol_block().unwrap_or_else(|| {
            let block = self.symbol_proc_at(name, site.code, site.code.function().positions[site.pc as usize]);
            site.save(block.value());
            block
        })
    }

    /// A call is specialised on its second run, when its cache is filled, so code that runs once is spared the cost.
    /// It is specialised again if it comes to miss more than it hits.
    #[inline(never)]
    pub(super) fn call_and_quicken(&mut self, site: &'static Site, env: Env) -> Result<Value> {
        let (insn, misses) = (site.insn(), site.misses.get().wrapping_add(1));
        site.misses.set(misses);
        let is_due = match insn.opcode.get() {
            Opcode::Generic => site.watched.get() || site.call().callee == Callee::Yield,
            _ if misses < 8 || !misses.is_power_of_two() || site.quickened.get() == ShapeId::NONE => false,
            _ => misses > insn.counts[0].get() || !self.shapes[site.quickened.get()].stable,
        };
        if is_due {
            self.with_operands(site, env, |vm, values| {
                vm.quicken_call(site, values);
                Ok(())
            })?;
        }
        self.call_from_interpreter(site, env)
    }

    /// Calls the builtin that a site is specialised for. `values` holds the receiver and the arguments.
    #[inline(never)]
    pub(super) fn call_specialized_native(
        &mut self,
        site: &Site,
        method: &'static Method,
        values: &[Value],
    ) -> Result<Value> {
        let args = Args::new(&values[1..]);
        if let Some(intrinsic) = method.intrinsic().filter(|_| self.jit.is_some()) {
            site.observe_intrinsic(intrinsic, values[0], &args);
        }
        self.invoke(method, values[0], &args)
    }

    /// Whether `===` on the patterns of a switch still compares them as they are.
    pub fn switch_is_valid(&mut self, code: &Code, switch: &Switch) -> bool {
        let position = monoruby_bytecode::Position { line: i32::MAX, column: 0 };
        let mut classes: Vec<_> = switch.arms.iter().map(|arm| self.class_of(code.literal(arm.0))).collect();
        classes.dedup();
        classes.into_iter().all(|class| {
            let method = self.find_method_in_scope(code.scope, position, class, sym!("==="));
            matches!(
                method.and_then(|it| it.intrinsic()),
                Some(Intrinsic::NumberEqual | Intrinsic::Identical | Intrinsic::CaseEqual)
            )
        })
    }

    fn quicken_switch(&mut self, site: &'static Site, switch: &Switch) -> bool {
        let valid = self.switch_is_valid(site.code, switch);
        if valid {
            site.make_switch_table(switch);
            site.insn().a.set(switch.src.0);
            site.insn().opcode.set(Opcode::Switch);
            self.watch(site, sym!("==="));
        }
        valid
    }

    #[inline]
    pub fn copy_string_literal(&mut self, literal: Value) -> Value {
        literal.as_string().map_or(literal, |literal| literal.copy(self).chill_like(literal).value())
    }

    /// `scope::name`, through the site's cache. Its one entry is the value for the last scope.
    pub fn scoped_constant_at(&mut self, site: &'static Site, scope: Value, name: Symbol) -> Result<Value> {
        let insn = site.insn();
        if let Some(value) = site.saved().filter(|_| site.watched.get() && insn.immediate.get() == scope.bits()) {
            return Ok(value);
        }
        let found = scope.as_class().and_then(|scope| self.find_scoped_constant(scope, name));
        let Some(value) = found.filter(|found| !found.1.private).and_then(|found| found.1.plain_value()) else {
            return self.get_scoped_constant(scope, name);
        };
        self.watch(site, name);
        insn.immediate.set(scope.bits());
        site.save(value);
        Ok(value)
    }

    pub fn get_ivar_at(&mut self, site: &Site, holder: Value) -> Value {
        let (Some(object), &Op::GetIvar { name, .. }) = (holder.as_object(), site.op) else {
            site.megamorphic.set(true);
            return Value::NIL;
        };
        let slot = match site.observe(object.shape()) {
            Cached::Field(slot) => Some(slot),
            Cached::NoField => None,
            _ => {
                let slot = self.shapes.find_field(object.shape(), site.code.name(name));
                site.cache(object.shape(), slot.map_or(Cached::NoField, Cached::Field));
                slot
            }
        };
        if let Some((table, shortcut)) =
            site.shortcuts_in_use().zip(slot.and_then(|it| Shortcut::to_field(object.shape(), it)))
        {
            table.entry(object.shape()).set(shortcut);
        }
        slot.map_or(Value::NIL, |slot| object.read(slot))
    }

    pub fn set_ivar_at(&mut self, site: &Site, holder: Value, value: Value) -> Result<()> {
        let (Some(object), &Op::SetIvar { name, .. }) = (holder.as_object().filter(|it| !it.is_frozen()), site.op)
        else {
            site.megamorphic.set(true);
            return Err(self.frozen_error(holder));
        };
        let shape = object.shape();
        let mut cached = site.observe(shape);
        if let Cached::Nothing = cached {
            let name = site.code.name(name);
            cached = self.shapes.find_field(shape, name).map(Cached::Field).unwrap_or_else(|| {
                let (next, slot) = self.transition(shape, name);
                Cached::Transition(next, slot)
            });
            site.cache(shape, cached);
        }
        if let Cached::Transition(next, slot) = cached {
            self.add_field(object, next, slot);
        }
        if let Cached::Field(slot) | Cached::Transition(_, slot) = cached {
            self.write_field(object, slot, value);
        }
        Ok(())
    }

    /// The Array whose elements a multiple assignment from `value` takes.
    pub fn array_to_expand(&mut self, site: &Site, value: Value) -> Result<Value> {
        site.observe_arguments(&[value]);
        Ok(self.try_convert(value, Conversion::TO_ARY)?.unwrap_or_else(|| Array::of(self, [value])).value())
    }

    fn expand(&mut self, env: Env, expansion: &Expansion, array: Value) -> Result<()> {
        let array = self.convert(array, Conversion::TO_ARY)?;
        let (before, after) = (expansion.before.len(), expansion.after.len());
        let rest_end = array.len().saturating_sub(after).max(before);
        let rest = expansion.rest.map(|_| array.copy_range(self, before..rest_end)).transpose()?;
        for (at, &dst) in expansion.before.iter().enumerate() {
            env.set(self, dst, array.get(at).unwrap_or_default());
        }
        expansion.rest.into_iter().for_each(|dst| env.set(self, dst, rest.into()));
        for (at, &dst) in expansion.after.iter().enumerate() {
            env.set(self, dst, array.get(rest_end + at).unwrap_or_default());
        }
        Ok(())
    }
}

/// Specialises an instance variable's access for the shape that it has just seen.
fn quicken_field_access(site: &Site, shape: ShapeId, writes: bool) {
    let insn = site.insn();
    let (opcode, index) = match site.cached(shape) {
        Cached::Field(FieldSlot::Inline(index)) => {
            (if writes { Opcode::SetInlineField } else { Opcode::GetInlineField }, index)
        }
        Cached::Field(FieldSlot::Overflow(index)) if !writes && index < u16::MAX.into() => {
            (Opcode::GetOverflowField, index)
        }
        Cached::Transition(next, FieldSlot::Inline(index)) => {
            insn.counts[0].set(next.bits());
            (Opcode::AddInlineField, index)
        }
        _ => return,
    };
    insn.opcode.set(opcode);
    insn.dst.set(if writes { Admits::Unknown as u16 } else { insn.dst.get() });
    insn.b.set(index as u16);
    insn.counts[1].set(shape.bits());
}
