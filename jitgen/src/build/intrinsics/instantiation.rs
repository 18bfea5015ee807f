//! `new`: a plain object with its `initialize` inlined, or a Struct or Data made whole.

use monoruby_vm::{Allocator, FieldSlot, Header, Intrinsic, Kind, MethodBody, RecordLayout, ShapeId, Value, sym};

use crate::build::calls::CallInfo;
use crate::build::frames::Invocation;
use crate::build::{Builder, Flow};
use crate::ir::{Field, Reason, Val};

impl Builder<'_> {
    /// A Data's `new` passes its arguments on `by_name`.
    pub(super) fn instantiate(&mut self, info: &CallInfo, by_name: bool) -> Flow<Val> {
        let class =
            self.known_module(info.receiver).filter(|class| matches!(class.data().allocator.get(), Allocator::Object));
        let shape = class.and_then(|class| class.known_instance_shape()).filter(|shape| shape.kind() == Kind::Object);
        let shape = self.or_decline(shape)?;
        let initialize = self.assume_method(shape, sym!("initialize"));
        let initialize = self.or_decline(initialize)?;
        let layout = self.vm.record_layout(self.vm.shapes[shape].class);
        let mut info = info.clone();
        if by_name && !info.args.is_empty() {
            let members =
                layout.map(|it| it.members).filter(|it| info.keywords.is_empty() && info.args.len() <= it.len());
            let members = self.or_decline(members)?;
            info.keywords = members.iter().map(|member| member.name).zip(info.args.drain(..)).collect();
        }
        match (initialize.body, initialize.intrinsic(), layout) {
            (MethodBody::Bytecode(code), ..) => {
                let (object, closure) =
                    (self.allocate_object(shape, false, self.cell_size(shape), &[]), self.no_block());
                let invocation =
                    Invocation { code, closure, lambda: None, block: info.block, via: info.via, returns_self: true };
                self.invoke(invocation, object, &info)
            }
            (_, Some(Intrinsic::DoNothing), _) if info.args.is_empty() && info.keywords.is_empty() => {
                Ok(self.allocate_object(shape, false, self.cell_size(shape), &[]))
            }
            (_, Some(kind @ (Intrinsic::InitializeStruct | Intrinsic::InitializeData)), Some(layout)) => {
                let is_data = kind == Intrinsic::InitializeData;
                let values = self.member_values(layout, is_data, &info);
                let values = self.or_decline(values)?;
                self.allocate_record(shape, layout, is_data, &values)
            }
            _ => Err(self.decline()),
        }
    }

    fn cell_size(&self, shape: ShapeId) -> usize {
        size_of::<Header>() + self.vm.shapes[shape].inline_capacity as usize * size_of::<Value>()
    }

    /// `None` if the arguments are wrong, or unusual.
    fn member_values(&mut self, layout: RecordLayout, is_data: bool, info: &CallInfo) -> Option<Vec<Val>> {
        let (members, padding) = (layout.members, (!is_data).then(|| self.nil()));
        if info.keywords.is_empty() {
            let fits = !is_data && layout.keyword_init != Some(true) && info.args.len() <= members.len();
            return (0..members.len())
                .map(|at| info.args.get(at).copied().or(padding))
                .collect::<Option<_>>()
                .filter(|_| fits);
        }
        let are_members = info.keywords.iter().all(|given| members.iter().any(|member| member.name == given.0));
        let fits = info.args.is_empty() && layout.keyword_init != Some(false) && are_members;
        let value = |name| info.keywords.iter().find(|given| given.0 == name).map(|given| given.1).or(padding);
        members.iter().map(|member| value(member.name)).collect::<Option<_>>().filter(|_| fits)
    }

    fn allocate_record(&mut self, mut shape: ShapeId, layout: RecordLayout, frozen: bool, values: &[Val]) -> Flow<Val> {
        for (member, &value) in layout.members.iter().zip(values) {
            let step =
                self.vm.shapes.known_transition(shape, member.field).filter(|it| matches!(it.1, FieldSlot::Inline(_)));
            let (next, slot) = self.or_decline(step)?;
            if let Some(held) = self.vm.shapes.field_type(self.vm.shapes.field_id(shape, slot)) {
                self.require(self.has_shape(value, held), Reason::Operand(held), false)?;
            }
            shape = next;
        }
        let record = self.allocate_object(shape, frozen, self.cell_size(shape), values);
        for ((member, &value), index) in layout.members.iter().zip(values).zip(0..) {
            self.remember(Field::Ivar(member.field, FieldSlot::Inline(index)), record, value);
        }
        Ok(record)
    }
}
