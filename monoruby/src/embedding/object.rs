//! Handles through which the host keeps Ruby objects alive.

use std::rc::{Rc, Weak};

use monoruby_vm::{NativeData, Result, Tracer, Value, Vm};

/// Any Ruby object. It is not collected while a clone of the handle exists.
#[derive(Clone)]
pub struct Object {
    value: Rc<Value>,
    /// An embedded VM is never freed, so its address tells it from every other.
    owner: *const Vm,
}

#[derive(Default)]
struct Handles(Vec<Weak<Value>>);

impl NativeData for Handles {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|value| tracer.mark(*value));
    }
}

impl Object {
    pub(super) fn hold(vm: &mut Vm, value: Value) -> Object {
        let object = Object { value: Rc::new(value), owner: vm };
        let handles = &mut vm.state::<Handles>().0;
        if handles.len() == handles.capacity() {
            handles.retain(|handle| handle.strong_count() > 0);
            handles.reserve(handles.len());
        }
        handles.push(Rc::downgrade(&object.value));
        object
    }

    pub(super) fn value(&self, vm: &mut Vm) -> Result<Value> {
        if std::ptr::eq(self.owner, vm) {
            Ok(*self.value)
        } else {
            Err(vm.argument_error("the object belongs to another interpreter"))
        }
    }
}

impl std::fmt::Debug for Object {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Object({:#x})", self.value.bits())
    }
}
