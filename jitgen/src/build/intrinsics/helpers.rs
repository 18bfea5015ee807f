//! Primitives: those that the compiler calls for the language's own work, and those of `startup/`.

use monoruby_vm::{ArrayCell, Intrinsic, Kind, Method, ShapeId, Symbol, sym};

use super::HashLiteral;
use crate::build::calls::CallInfo;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Kinds, Reason, Val};

impl Builder<'_> {
    pub(in crate::build) fn primitive_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        method: &'static Method,
        info: &CallInfo,
    ) -> Flow<Val> {
        match intrinsic {
            Intrinsic::BuildArray if info.args.len() <= ArrayCell::MAX_INLINE => {
                return Ok(self.allocate_array(&info.args));
            }
            Intrinsic::BuildHash => {
                let pairs = info
                    .args
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[key, value]| Some((self.graph.known_value(key)?, value)))
                    .collect();
                let pairs = self.or_decline(pairs)?;
                return self.allocate_hash(HashLiteral { pairs, as_keywords: false });
            }
            _ => {}
        }
        let (&subject, args) = self.or_decline(info.args.split_first())?;
        let inner = CallInfo { receiver: subject, args: args.to_vec(), ..info.clone() };
        match (intrinsic, args) {
            (Intrinsic::BuildRange, &[last, excludes_end]) => {
                self.require(Condition::is(subject, Kinds::FIXNUM), Reason::Unusual, true)?;
                self.require_usual(Condition::is(last, Kinds::FIXNUM))?;
                Ok(self.allocate_range(subject, last, excludes_end))
            }
            (Intrinsic::GetClassVariable, []) => self.access_class_variable(subject, None),
            (Intrinsic::SetClassVariable, &[value]) => self.access_class_variable(subject, Some(value)),
            (Intrinsic::FreezeLiteral, []) if self.has_builtin(ShapeId::STRING, sym!("freeze")) => Ok(subject),
            (Intrinsic::BuildArray | Intrinsic::FreezeLiteral, _) => Err(self.decline()),
            (Intrinsic::RestoreError, []) => {
                self.set_error_info(subject);
                Ok(self.nil())
            }
            (Intrinsic::Identical | Intrinsic::IsA, _) => self.intrinsic(intrinsic, method, &inner),
            _ => {
                let shapes = self.shapes_to_dispatch(info.site);
                self.dispatch(subject, &shapes, info.site.megamorphic.get(), Reason::Operand, |this, shape| {
                    match intrinsic {
                        Intrinsic::Stringify => this.stringify(subject, shape),
                        Intrinsic::Deconstruct => {
                            this.deconstruct(subject, shape, sym!("deconstruct"), Intrinsic::Itself)
                        }
                        Intrinsic::DeconstructKeys => {
                            this.deconstruct(subject, shape, sym!("deconstruct_keys"), Intrinsic::HashDeconstructKeys)
                        }
                        _ => this.intrinsic(intrinsic, method, &inner),
                    }
                })
            }
        }
    }

    /// Interpolation takes Strings as they are, and fixnums and Symbols too unless their `to_s` is the program's.
    fn stringify(&mut self, value: Val, shape: ShapeId) -> Flow<Val> {
        let is_written_in_place = (shape == ShapeId::FIXNUM || shape == ShapeId::SYMBOL)
            && !self.code().scope.has_refinements()
            && self.has_builtin(shape, sym!("to_s"));
        if shape.kind() == Kind::String || is_written_in_place { Ok(value) } else { Err(self.decline()) }
    }

    /// Where the method of this name returns its receiver, or there is none.
    fn deconstruct(&mut self, value: Val, shape: ShapeId, name: Symbol, identity: Intrinsic) -> Flow<Val> {
        let responds = self.has_builtin(shape, sym!("respond_to?")).then(|| self.known_response(shape, name, false));
        match self.or_decline(responds.flatten())? {
            false => Ok(self.nil()),
            true if self.assume_method(shape, name).and_then(Method::intrinsic) == Some(identity)
                && shape.kind() == if identity == Intrinsic::Itself { Kind::Array } else { Kind::Hash } =>
            {
                Ok(value)
            }
            true => Err(self.decline()),
        }
    }
}
