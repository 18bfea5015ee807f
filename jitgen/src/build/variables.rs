//! Instance variables, globals, constants and multiple assignment.

use monoruby_vm::bytecode::{Expansion, Operand};
use monoruby_vm::{ShapeId, Site, Symbol, TypeSet};

use super::paths::Condition;
use super::{Builder, Flow};
use crate::dependencies::{Assumption, constant_value};
use crate::ir::{Check, Field, Reason, Type, Val};
use crate::machine::{BinaryOp, Comparison};
use crate::runtime;

impl Builder<'_> {
    /// The shapes worth a case at this site, with their weights. Every Float counts as a flonum.
    pub(super) fn likely_shapes(&self, site: &Site) -> Vec<(ShapeId, u32)> {
        let mut shapes: Vec<(ShapeId, u32)> = Vec::new();
        for seen in site.observations() {
            let shape = if seen.shape == ShapeId::FLOAT { ShapeId::FLONUM } else { seen.shape };
            match shapes.iter_mut().find(|case| case.0 == shape) {
                Some(case) => case.1 = case.1.saturating_add(seen.count),
                None => shapes.push((shape, seen.count)),
            }
        }
        // A shape that grew into another of these was probably that of an object still being built.
        let seen = shapes.clone();
        let is_outgrown = |&(shape, count): &(ShapeId, u32)| {
            let replaces_it =
                |later: &(ShapeId, u32)| site.latest_shape().map_or(count < later.1 / 32, |latest| latest != shape);
            seen.iter().any(|later| self.vm.shapes.grows_into(shape, later.0) && replaces_it(later))
        };
        shapes.retain(|case| self.lessons().has_strikes() || !is_outgrown(case));
        shapes
    }

    fn access_ivar(&mut self, arm: impl FnMut(&mut Self, ShapeId) -> Flow<Val>) -> Flow<Val> {
        let (site, holder) = (self.site()?, self.receiver());
        let shapes = if site.megamorphic.get() { Vec::new() } else { self.likely_shapes(site) };
        self.dispatch(holder, &shapes, false, Reason::Receiver, arm)
    }

    pub(super) fn get_ivar(&mut self, name: Symbol) -> Flow<Val> {
        let (site, holder) = (self.site()?, self.receiver());
        let by_shape = |this: &mut Self| this.access_ivar(|this, shape| Ok(this.read_field(holder, shape, name)));
        self.with_fallback(
            |this| this.with_fallback(by_shape, |this| this.get_ivar_by_table(site, holder)),
            |this| {
                let site = this.address(site);
                Ok(this.call_leaf(runtime::get_ivar(), &[site, holder], Type::ANY))
            },
        )
    }

    pub(super) fn set_ivar(&mut self, name: Symbol, src: Operand) -> Flow<Val> {
        let (site, holder, value) = (self.site()?, self.receiver(), self.read(src));
        self.with_fallback(
            |this| this.access_ivar(|this, shape| this.write_field(holder, shape, name, value)),
            |this| {
                let site = this.address(site);
                Ok(this.call_routine(runtime::set_ivar(), &[site, holder, value], &[]))
            },
        )
    }

    /// Reads the class variable that `name` names, or assigns it.
    pub(super) fn access_class_variable(&mut self, name: Val, assigned: Option<Val>) -> Flow<Val> {
        let (name, scope) = (self.known_symbol(name), self.code().class_variable_scope());
        let found = name.zip(scope).and_then(|(name, scope)| Some((name, scope, scope.variable_cell(name)?)));
        let (name, scope, (holder, cell)) = self.or_decline(found)?;
        self.assumptions.add(Assumption::ClassVariable { scope, name, cell });
        let (holder, cell, first) = (self.constant(holder), self.constant(cell), self.fixnum(0));
        let Some(value) = assigned else { return Ok(self.element(cell, first)) };
        let is_frozen = self.is_frozen(holder);
        self.require_usual(!is_frozen)?;
        let items = self.load(Field::Items, cell);
        self.store_element(items, first, value);
        Ok(value)
    }

    fn access_name(&mut self, operand: Option<Val>) -> Flow<Val> {
        let site = self.site()?;
        let args = [self.address(site), operand.unwrap_or_else(|| self.nil())];
        Ok(self.call_routine(runtime::access_name(), &args, &[]))
    }

    pub(super) fn access_global(&mut self, name: Symbol, assigned: Option<Operand>) -> Flow<Val> {
        self.site()?;
        let (global, value) = (self.vm.global(name), assigned.map(|operand| self.read(operand)));
        if global.hooks.is_some() || !global.assigned.get() {
            return self.access_name(value);
        }
        self.assumptions.add(Assumption::Global(name));
        let address = self.address(global);
        value.into_iter().for_each(|value| self.store(Field::Global, address, value));
        Ok(self.load(Field::Global, address))
    }

    pub(super) fn get_constant(&mut self, scope: Option<Val>, name: Symbol) -> Flow<Val> {
        self.site()?;
        let (code, module) = (self.code(), scope.and_then(|scope| self.graph.known_value(scope)?.as_class()));
        let Some(value) = constant_value(self.vm, code, module, name).filter(|_| scope.is_none() || module.is_some())
        else {
            return self.access_name(scope);
        };
        self.assumptions.add(Assumption::Constant { code, scope: module, name, value });
        Ok(self.constant(value))
    }

    pub(super) fn expand_array(&mut self, expansion: &'static Expansion) -> Flow<()> {
        let (site, source) = (self.site()?, self.read(expansion.src));
        let only_arrays = site.argument_types[0].get().is_within(TypeSet::ARRAY);
        let array = self.with_fallback(
            |this| {
                let is_array = this.has_shape(source, ShapeId::ARRAY);
                this.require(is_array, Reason::Operand(ShapeId::ARRAY), !only_arrays).map(|()| source)
            },
            |this| {
                let site = this.address(site);
                Ok(this.call_routine(runtime::array_to_expand(), &[site, source], &[]))
            },
        )?;
        let (before, after) = (expansion.before.len() as i64, expansion.after.len() as i64);
        let length = self.load(Field::Length, array);
        let wanted = self.fixnum(before + after);
        // After `to_ary` has run, the instruction cannot start again.
        let may_be_short = array != source || self.lessons().saw_unusual_operands();
        let long_enough = Condition::new(Check::Fixnums(Comparison::GreaterOrEqual), &[length, wanted]);
        let pads = may_be_short || self.decide(&long_enough) == Some(false);
        if !pads {
            self.guard(long_enough.clone(), Reason::Unusual)?;
        }
        let padded_length = if pads { self.select(long_enough, length, wanted) } else { length };
        let mut values = Vec::new();
        for at in 0..before + after {
            let index = if at < before {
                self.fixnum(at)
            } else {
                self.binary_with(BinaryOp::Sub, padded_length, 2 * (before + after - at), Type::FIXNUM)
            };
            values.push(if pads { self.element_or_nil(array, index)? } else { self.element(array, index) });
        }
        if expansion.rest.is_some() {
            let args = [array, self.word(before), self.word(after)];
            let rest = self.call_leaf(runtime::array_rest(), &args, Type::OBJECT);
            self.set_shape(rest, ShapeId::ARRAY, true);
            values.insert(before as usize, rest);
        }
        let targets = expansion.before.iter().chain(&expansion.rest).chain(&expansion.after);
        targets.zip(values).for_each(|(&reg, value)| self.write(reg, value));
        Ok(())
    }

    /// The index is a fixnum that is not negative.
    fn element_or_nil(&mut self, array: Val, index: Val) -> Flow<Val> {
        let length = self.load(Field::Length, array);
        self.if_else(
            Condition::words(Comparison::Below, index, length),
            0.8,
            |this| Ok(this.element(array, index)),
            |this| Ok(this.nil()),
        )
    }
}
