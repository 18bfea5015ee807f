//! What both directions know about classes: how they are named, and how their instances keep their state.

use hashbrown::HashMap;
use monoruby_vm::{Args, Class, Encoding, Result, Symbol, Value, Vm, sym};

/// How a plain object keeps its state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In instance variables alone.
    Plain,
    /// A Struct or a Data.
    Record,
    Exception,
    Set,
    ChildStatus,
    /// In hidden fields that a dump has no form for.
    Opaque,
}

#[derive(Default)]
pub struct Layouts(HashMap<Class, Layout>);

impl Layouts {
    pub fn of(&mut self, class: Class) -> Layout {
        let named = |name| match name {
            "Struct" | "Data" => Some(Layout::Record),
            "Exception" => Some(Layout::Exception),
            "Set" => Some(Layout::Set),
            "Process::Status" => Some(Layout::ChildStatus),
            "ARGF.class" | "Complex" | "Dir" | "Fiber" | "Monitor" | "Rational" | "StringIO" | "Time" => {
                Some(Layout::Opaque)
            }
            "Enumerator" | "Enumerator::Generator" | "Enumerator::Producer" | "Enumerator::Yielder" => {
                Some(Layout::Opaque)
            }
            "Thread" | "Thread::ConditionVariable" | "Thread::Mutex" | "Thread::Queue" => Some(Layout::Opaque),
            _ => None,
        };
        let search = || class.lineage().filter_map(Class::name).find_map(named).unwrap_or(Layout::Plain);
        *self.0.entry(class).or_insert_with(search)
    }
}

/// The details of an exception besides its message and backtrace: each one's name in a dump, and its hidden field.
pub fn exception_details() -> [(Symbol, Symbol); 13] {
    macro_rules! fields {
        ($($name:literal)*) => { [$((sym!($name), sym!(concat!("%", $name)))),*] };
    }
    fields!("cause" "name" "args" "key" "receiver" "matchee" "path" "errno" "status" "signo" "result" "reason" "exit_value")
}

/// The core class of this name, if the value is an instance of it.
pub fn core_class_of(vm: &Vm, value: Value, name: &str) -> Option<Class> {
    vm.class_of(value).lineage().find(|class| class.name() == Some(name))
}

/// Calls `owner`'s method, since the receiver may override it or be a BasicObject.
pub fn call_as(vm: &mut Vm, owner: Class, name: Symbol, receiver: Value, arguments: &[Value]) -> Result<Value> {
    let method = vm.require_method(owner, name)?;
    vm.invoke(method, receiver, &Args::new(arguments))
}

/// "class" or "module".
pub fn noun(module: Class) -> &'static str {
    if module.is_module() { "module" } else { "class" }
}

/// What a path such as `A::B` names. Private constants count, inherited ones do not, and autoloads run.
pub fn find_module(vm: &mut Vm, path: Symbol) -> Result<Class> {
    let bytes = path.bytes();
    if bytes.first().is_none_or(|&first| first == b'#') {
        return Err(vm.argument_error(format!("can't retrieve anonymous class {path}")));
    }
    let encoding = if path.encoding() == Encoding::BINARY { Encoding::UTF_8 } else { path.encoding() };
    let (mut scope, mut start) = (vm.classes.object, 0);
    for end in memchr::memmem::find_iter(bytes, "::").chain([bytes.len()]) {
        let name = Symbol::from_bytes(&bytes[start..end], encoding);
        start = bytes.len().min(end + 2);
        let Some(found) = vm.load_constant(name, |_| scope.find_own_constant(name))? else {
            let reached = String::from_utf8_lossy(&bytes[..start]);
            return Err(vm.argument_error(format!("undefined class/module {reached}")));
        };
        scope = found.as_class().ok_or_else(|| vm.argument_error(format!("{path} does not refer to class/module")))?;
    }
    Ok(scope)
}
