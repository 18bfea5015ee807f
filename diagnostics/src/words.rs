//! Causes, in a Ruby programmer's words. None holds an address, so they are the same on every run.

use jitgen::dependencies::Assumption;
use jitgen::ir::Reason;
use jitgen::{Cause, Obstacle};
use monoruby_vm::bytecode::Callee;
use monoruby_vm::{Class, Method, ShapeId, Site, Symbol, Value, Vm};

use crate::place::Place;

/// `is_valid` is whether the code that was left still is.
pub fn exit_kind(reason: Reason, is_valid: bool) -> &'static str {
    match reason {
        Reason::Unreached => "this path had not run before it was compiled",
        Reason::Receiver(_) => "unexpected receiver",
        Reason::Operand(_) => "unexpected operand",
        Reason::Callee => "another block, Proc or method name than before",
        Reason::Frozen(_) => "write to a frozen or unexpected object",
        Reason::Overflow => "Integer overflow",
        Reason::Unusual => "unusual operand, such as an index out of range",
        Reason::Hoisted => "a check that was moved out of the loop failed",
        Reason::Unwinding => "break or return passed an ensure clause that does not go on",
        Reason::Interrupt => "signal, thread switch or finalizer",
        Reason::StackFull => "stack overflow",
        Reason::Outgrown => "hot enough for more inlining",
        Reason::Stress => "--jit-stress",
        Reason::AfterCall if is_valid => "an exception, throw or break came out of this call",
        Reason::AfterCall => "the code was invalidated during this call",
    }
}

/// What a guard on a class found, and what it wanted.
pub fn failed_guard(vm: &Vm, reason: Reason, culprit: Option<Value>) -> Option<String> {
    let culprit = culprit?;
    let (role, expected) = match reason {
        Reason::Frozen(_) if culprit.is_frozen() => {
            return Some(format!("receiver was a frozen {}", shape_name(vm, culprit.shape())));
        }
        Reason::Receiver(expected) | Reason::Frozen(expected) => ("receiver", expected),
        Reason::Operand(expected) => ("operand", expected),
        _ => return None,
    };
    let found = culprit.shape();
    let name = shape_name(vm, found);
    Some(if expected == ShapeId::NONE || expected == found {
        format!("{role} was {name}, which was not expected")
    } else if name != shape_name(vm, expected) {
        format!("{role} was {name}, expected {}", shape_name(vm, expected))
    } else if vm.shapes[found].class != vm.shapes[expected].class {
        format!("{role} was {name}, expected another class of that name")
    } else {
        format!("{role} was {name}, but {}", field_difference(vm, found, expected))
    })
}

fn shape_name(vm: &Vm, shape: ShapeId) -> String {
    match shape {
        ShapeId::NIL => "nil".into(),
        ShapeId::TRUE => "true".into(),
        ShapeId::FALSE => "false".into(),
        ShapeId::BIGNUM => "a big Integer".into(),
        ShapeId::FLOAT => "a heap-allocated Float".into(),
        _ => class_name(vm.shapes[shape].class),
    }
}

/// How two shapes of one class differ.
fn field_difference(vm: &Vm, found: ShapeId, expected: ShapeId) -> String {
    let names = |shape| vm.shapes.fields(shape).map(|field| field.0);
    let only_in = |one, other| names(one).filter(|&name| names(other).all(|it| it != name)).last();
    match (only_in(found, expected), only_in(expected, found)) {
        (Some(extra), _) => format!("with {extra}, which the expected one lacked"),
        (_, Some(missing)) => format!("without {missing}, which the expected one had"),
        _ if names(found).eq(names(expected)) => "laid out otherwise than the expected one".into(),
        _ => "with its instance variables set in another order".into(),
    }
}

fn attached_class(class: Class) -> Option<Class> {
    class.data().attached.get().and_then(Value::as_class)
}

fn class_name(class: Class) -> String {
    let named = || class.lineage().filter(|class| !class.is_singleton()).find_map(Class::name);
    match (attached_class(class), class.name()) {
        (Some(attached), _) => format!("#<Class:{}>", class_name(attached)),
        _ if class.is_singleton() => format!("(singleton {})", named().unwrap_or("Object")),
        (_, Some(name)) if !name.starts_with("#<") => name.into(),
        _ => format!("(anonymous {})", named().filter(|name| !name.starts_with("#<")).unwrap_or("module")),
    }
}

fn qualified(class: Class, name: Symbol) -> String {
    match attached_class(class) {
        Some(attached) => format!("{}.{name}", class_name(attached)),
        None => format!("{}#{name}", class_name(class)),
    }
}

pub fn method_name(method: &Method) -> String {
    qualified(method.owner, method.name)
}

/// The name that a call is written with.
pub fn called_name(site: &Site) -> String {
    match (site.call().callee, site.method_name()) {
        (Callee::Yield, _) => "yield".into(),
        (Callee::Super { .. }, _) | (_, None) => "super".into(),
        (_, Some(name)) => name.to_string(),
    }
}

/// What has just happened to break the assumption.
pub fn broken(vm: &Vm, assumption: Assumption) -> String {
    match assumption {
        Assumption::Call { class, method, .. } | Assumption::Method { class, method: Some(method), .. } => match method
            .owner
            .own_method(method.name)
        {
            Some(now) if now.same_as(method) => format!("{} overridden for {}", method_name(method), class_name(class)),
            Some(_) => format!("{} redefined", method_name(method)),
            None => format!("{} removed", method_name(method)),
        },
        Assumption::Method { class, name, method: None } => format!("{} defined", qualified(class, name)),
        Assumption::Constant { name, .. } => format!("constant {name} changed"),
        Assumption::Switch(_) => "=== redefined".into(),
        Assumption::Global(name) => format!("{name} aliased"),
        Assumption::StableShape(shape) => {
            format!("an instance of {} gained an instance variable or a singleton class", shape_name(vm, shape))
        }
        Assumption::FieldType { shape, name, .. } => {
            format!("{name} of {} got a value of another class", vm.describe_class(vm.shapes[shape].class))
        }
        Assumption::Outside { .. } => "a module was included or prepended".into(),
        Assumption::ClassVariable { name, .. } => format!("class variable {name} was added or removed"),
        Assumption::Unexposed(code) => format!("binding or eval exposed the locals of {}", code.label()),
    }
}

/// Adds where the program is now.
pub fn at_caller(vm: &Vm, event: String) -> String {
    match Place::running(vm) {
        Some(place) => format!("{event} at {}:{}", place.code.source.path, place.position.line),
        None => event,
    }
}

pub fn discard_kind(cause: Cause) -> &'static str {
    match cause {
        Cause::Exits => "too many exits",
        Cause::Outgrown => "more inlining",
        Cause::Replaced => "replaced",
        Cause::Tracing => "tracing began",
        Cause::Broken(Assumption::Call { .. } | Assumption::Method { .. } | Assumption::Switch(_)) => "method changed",
        Cause::Broken(Assumption::Constant { .. }) => "constant changed",
        Cause::Broken(Assumption::FieldType { .. }) => "field type changed",
        Cause::Broken(Assumption::Outside { .. }) => "ancestors changed",
        Cause::Broken(Assumption::ClassVariable { .. }) => "class variable moved",
        Cause::Broken(Assumption::Unexposed(_)) | Cause::FrameNeeded(_) => "frame needed",
        Cause::Broken(_) => "object or variable changed",
    }
}

pub fn obstacle(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::MemoryFull => "code memory is full (see --jit-mem-size)",
        Obstacle::StackTooDeep => "too little stack is left to compile it",
    }
}

/// "1 exit", "2 exits"
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
