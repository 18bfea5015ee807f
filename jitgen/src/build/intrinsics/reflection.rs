//! Questions about an object that its shape answers, and the builtins that turn a block into a Proc.

use monoruby_vm::{Header, Intrinsic, ShapeId, Symbol, Value, Visibility, sym};

use crate::build::calls::CallInfo;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Field, Kinds, Val};
use crate::machine::Comparison;

impl Builder<'_> {
    pub(super) fn reflection_intrinsic(&mut self, intrinsic: Intrinsic, info: &CallInfo) -> Flow<Val> {
        let (this, shape) = (info.receiver, self.known_shape(info.receiver));
        let shape = self.or_decline(shape)?;
        match (intrinsic, &info.args[..]) {
            (Intrinsic::IsFrozen, []) if self.kinds(this) != Kinds::OBJECT => Ok(self.constant(true)),
            (Intrinsic::IsFrozen, []) => {
                let is_frozen = self.is_frozen(this);
                Ok(self.boolean(is_frozen))
            }
            (Intrinsic::RespondsTo, &[name, ref flag @ ..]) if flag.len() <= 1 => {
                let private_too = flag.first().map_or(Some(Value::FALSE), |&flag| self.graph.known_value(flag));
                let (name, private_too) = self.or_decline(self.known_symbol(name).zip(private_too))?;
                let responds = self.known_response(shape, name, private_too.is_truthy());
                self.or_decline(responds).map(|responds| self.constant(responds))
            }
            (Intrinsic::IsInstanceOf, &[class]) => {
                let (class, own) = (self.known_module(class), self.vm.shapes[shape].class);
                let class = self.or_decline(class)?;
                Ok(self.constant(own.lineage().find(|it| !it.is_singleton()) == Some(class)))
            }
            (Intrinsic::GetIvar, &[name]) => self.ivar_name(name).map(|name| self.read_field(this, shape, name)),
            (Intrinsic::SetIvar, &[name, value]) => {
                self.ivar_name(name).and_then(|name| self.write_field(this, shape, name, value))
            }
            (Intrinsic::HasIvar, &[name]) => {
                let name = self.or_decline(self.known_symbol(name))?;
                let is_defined = self.vm.shapes.find_field(shape, name).is_some();
                Ok(self.constant(is_defined))
            }
            (Intrinsic::MakeProc, []) if self.closures.contains_key(&info.block) => Ok(self.block_to_proc(info.block)),
            (Intrinsic::MakeLambda, []) if !info.forwarded => {
                let body = self.or_decline(info.site.op.closure())?;
                let lambda = self.make_closure(body, true);
                Ok(self.block_to_proc(lambda))
            }
            _ => Err(self.decline()),
        }
    }

    pub(in crate::build) fn is_frozen(&mut self, object: Val) -> Condition {
        Condition::words(Comparison::AnyBits, self.load_header(Field::Header, object), self.word(Header::FROZEN as i64))
    }

    /// Any doubt whether the name is valid is left to the builtin.
    fn ivar_name(&mut self, name: Val) -> Flow<Symbol> {
        let is_valid = |name: &Symbol| match name.bytes() {
            [b'@', first, rest @ ..] => {
                !first.is_ascii_digit()
                    && rest.iter().chain([first]).all(|&it| it == b'_' || it.is_ascii_alphanumeric())
            }
            _ => false,
        };
        self.or_decline(self.known_symbol(name).filter(is_valid))
    }

    pub(super) fn has_builtin(&mut self, shape: ShapeId, name: Symbol) -> bool {
        self.assume_method(shape, name).is_some_and(|method| method.is_builtin())
    }

    /// What the builtin `respond_to?` answers, if it calls nothing to find out.
    pub(super) fn known_response(&mut self, shape: ShapeId, name: Symbol, private_too: bool) -> Option<bool> {
        if self.code().scope.has_refinements() {
            return None;
        }
        if let Some(method) =
            self.assume_method(shape, name).filter(|it| private_too || it.visibility == Visibility::Public)
        {
            return Some(!method.is_unimplemented());
        }
        let fallback = self.assume_method(shape, sym!("respond_to_missing?"));
        fallback.is_none_or(|method| method.owner == self.vm.classes.kernel && method.is_builtin()).then_some(false)
    }
}
