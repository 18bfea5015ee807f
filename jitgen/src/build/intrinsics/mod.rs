//! The fast paths of builtins, written once in the IR. Each declines what it does not handle, before changing
//! anything, and the builtin itself is called for that. The receiver's shape has been checked.

mod array;
mod forwarding;
mod hash;
mod helpers;
mod instantiation;
mod integer;
mod number;
mod object;
mod reflection;
mod string;

use monoruby_vm::{Intrinsic, Kind, Method, ShapeId, TypeSet};

pub use self::hash::HashLiteral;
use super::calls::CallInfo;
use super::paths::Condition;
use super::{Builder, Flow};
use crate::ir::{Field, Kinds, Reason, Val};

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, method: &'static Method, info: &CallInfo) -> Flow<Val> {
        use Intrinsic::*;
        let kind = self.known_shape(info.receiver).map(ShapeId::kind);
        let kinds = self.kinds(info.receiver);
        match intrinsic {
            Send | PublicSend => self.send(intrinsic == PublicSend, method, info),
            ClassNew => self.instantiate(info, false),
            DataNew if info.via.is_none() => self.instantiate(&CallInfo { via: Some(method), ..info.clone() }, true),
            ProcCall if kind == Some(Kind::Proc) => {
                self.call_closure(self.blocks_of_procs.get(&info.receiver).copied().unwrap_or(info.receiver), info)
            }
            MethodCall if kind == Some(Kind::BoundMethod) => self.call_bound_method(method, info),
            SquareRoot => self.square_root(info),
            Identical | Not | NotEqual | CaseEqual | IsNil | IsA | ModuleIncludes | ClassOf | Itself | DoNothing
            | BlockGiven => self.object_intrinsic(intrinsic, info),
            IsFrozen | RespondsTo | IsInstanceOf | GetIvar | SetIvar | HasIvar | MakeProc | MakeLambda => {
                self.reflection_intrinsic(intrinsic, info)
            }
            _ if kinds == Kinds::FIXNUM || kinds == Kinds::FLOAT => self.number_intrinsic(intrinsic, info),
            _ if kind == Some(Kind::Array) => self.array_intrinsic(intrinsic, info),
            _ if kind == Some(Kind::Hash) => self.hash_intrinsic(intrinsic, info),
            _ if kind == Some(Kind::String) => self.string_intrinsic(intrinsic, info),
            _ if kind == Some(Kind::Range) && info.args.is_empty() => self.range_intrinsic(intrinsic, info.receiver),
            _ => Err(self.decline()),
        }
    }

    fn range_intrinsic(&mut self, intrinsic: Intrinsic, this: Val) -> Flow<Val> {
        match intrinsic {
            Intrinsic::RangeBegin => Ok(self.load(Field::RangeFirst, this)),
            Intrinsic::RangeEnd => Ok(self.load(Field::RangeLast, this)),
            Intrinsic::RangeExcludesEnd => {
                let flag = self.load(Field::RangeExcludesEnd, this);
                Ok(self.boolean(Condition::is(flag, Kinds::TRUE)))
            }
            _ => Err(self.decline()),
        }
    }

    /// What the site has seen of an argument. Without feedback it may be anything.
    fn seen_types(&self, info: &CallInfo, index: usize) -> TypeSet {
        let anything = TypeSet::NUMBER.union(TypeSet::ARRAY).union(TypeSet::ATOM).union(TypeSet::OTHER);
        info.types.get(index).copied().filter(|&types| types != TypeSet::default()).unwrap_or(anything)
    }

    /// Builds `arm` for each of the `wanted` types that the argument has had. Other types are declined.
    fn by_argument_type(
        &mut self,
        info: &CallInfo,
        index: usize,
        wanted: &[(TypeSet, ShapeId)],
        mut arm: impl FnMut(&mut Self, Val) -> Flow<Val>,
    ) -> Flow<Val> {
        let (value, seen) = (info.args[index], self.seen_types(info, index));
        let cases: Vec<_> = wanted.iter().filter(|case| seen.overlaps(case.0)).map(|case| (case.1, 1)).collect();
        let open = !seen.is_within(wanted.iter().fold(TypeSet::default(), |all, case| all.union(case.0)));
        self.dispatch(value, &cases, open, Reason::Operand, |this, shape| {
            if wanted.iter().any(|case| case.1 == shape) { arm(this, value) } else { Err(this.decline()) }
        })
    }

    fn fixnum_argument(&mut self, info: &CallInfo, index: usize) -> Flow<Val> {
        self.by_argument_type(info, index, &[(TypeSet::FIXNUM, ShapeId::FIXNUM)], |_, value| Ok(value))
    }
}
