//! Identity, truth and class tests.

use monoruby_vm::{Class, Intrinsic, sym};

use crate::build::calls::CallInfo;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::dependencies::Assumption;
use crate::ir::{Kinds, Val};
use crate::machine::Comparison;

impl Builder<'_> {
    pub(super) fn object_intrinsic(&mut self, intrinsic: Intrinsic, info: &CallInfo) -> Flow<Val> {
        let this = info.receiver;
        match (intrinsic, &info.args[..]) {
            (Intrinsic::Identical, &[other]) => self.identical(this, other),
            (Intrinsic::Not, []) => Ok(self.negate(this)),
            (Intrinsic::NotEqual, [_]) => {
                let equal = self.builtin_equal(info)?;
                Ok(self.negate(equal))
            }
            (Intrinsic::CaseEqual, [_]) if !self.kinds(this).overlaps(Kinds::FLOAT) => self.builtin_equal(info),
            (Intrinsic::IsNil, []) => Ok(self.boolean(Condition::is(this, Kinds::NIL))),
            (Intrinsic::IsA, &[module]) => self.is_a(this, module),
            (Intrinsic::ModuleIncludes, &[value]) => self.is_a(value, this),
            (Intrinsic::ClassOf, []) => {
                let class = self
                    .known_shape(this)
                    .and_then(|shape| self.vm.shapes[shape].class.lineage().find(|it| !it.is_singleton()));
                self.or_decline(class).map(|class| self.constant(class))
            }
            (Intrinsic::Itself, []) => Ok(this),
            (Intrinsic::DoNothing, []) => Ok(self.nil()),
            (Intrinsic::BlockGiven, []) if !self.code().source.builtin => Ok(self.has_block()),
            _ => Err(self.decline()),
        }
    }

    fn negate(&mut self, value: Val) -> Val {
        let is_truthy = self.is_truthy(value);
        self.boolean(!is_truthy)
    }

    fn identical(&mut self, one: Val, other: Val) -> Flow<Val> {
        Ok(self.boolean(Condition::words(Comparison::Equal, one, other)))
    }

    /// `==`, if that is an intrinsic that calls nothing.
    fn builtin_equal(&mut self, info: &CallInfo) -> Flow<Val> {
        let method = self.known_shape(info.receiver).and_then(|shape| self.assume_method(shape, sym!("==")));
        match method.and_then(|method| Some((method, method.intrinsic()?))) {
            Some((method, intrinsic @ (Intrinsic::Identical | Intrinsic::NumberEqual | Intrinsic::StringEqual))) => {
                self.intrinsic(intrinsic, method, info)
            }
            _ => Err(self.decline()),
        }
    }

    /// The class or module that a value is known to be. Each has a shape of its own.
    pub(super) fn known_module(&mut self, value: Val) -> Option<Class> {
        self.graph.known_value(value).and_then(|it| it.as_class()).or_else(|| {
            let shape = self.known_shape(value)?;
            self.vm.shapes[shape].class.data().attached.get()?.as_class().filter(|class| {
                !class.is_singleton()
                    && shape.kind() == monoruby_vm::Kind::Class
                    && self.vm.class_of(class.value()) == self.vm.shapes[shape].class
            })
        })
    }

    fn is_a(&mut self, value: Val, module: Val) -> Flow<Val> {
        let class = self.known_module(module);
        let class = self.or_decline(class)?;
        if let Some(shape) = self.known_shape(value) {
            let own = self.vm.shapes[shape].class;
            if class.is_module() && !own.inherits(class) {
                self.assumptions.add(Assumption::Outside { class: own, module: class });
            }
            return Ok(self.constant(own.inherits(class)));
        }
        let classes = self.vm.classes;
        let whole = [(classes.symbol, Kinds::SYMBOL), (classes.nil, Kinds::NIL)].into_iter().find(|it| it.0 == class);
        if let Some((_, kinds)) = whole {
            return Ok(self.boolean(Condition::is(value, kinds)));
        }
        let by_table = |this: &mut Self| this.is_a_by_table(value, class);
        if class == classes.integer {
            return self.if_else(Condition::is(value, Kinds::FIXNUM), 0.7, |this| Ok(this.constant(true)), by_table);
        }
        by_table(self)
    }
}
