//! Defines builtins against a mock VM, and calls them through their entries.

extern crate self as monoruby_vm;

mod vm;

use monoruby_macros::{primitive, ruby_method};
pub use vm::*;

#[ruby_method("Integer", "+", "plus", intrinsic = Add)]
#[ruby_method("A", "private", private)]
#[ruby_method("A", "singleton", singleton)]
#[ruby_method("A", "both", singleton, private)]
#[ruby_method("A", "function", module_function)]
fn call(_: &Vm, this: i64, other: i64, block: Option<Block>) -> String {
    format!("{} {block:?}", this + other)
}

#[primitive]
fn values(_: &mut Vm, a: i64, b: Option<i64>, c: Option<i64>, rest: &[Value], d: i64, keywords: Keywords) -> String {
    format!("{a} {b:?} {c:?} {} {d} {}", rest.len(), keywords.0)
}

#[primitive("optional_first")]
fn args(_: &mut Vm, a: Option<i64>, b: i64, c: i64) -> String {
    format!("{a:?} {b} {c}")
}

#[primitive]
fn r#loop(_: &Vm) -> String {
    "nothing".into()
}

macro_rules! define {
    ($function:ident, $name:literal, $argument:ident: $type:ty => $result:expr) => {
        #[ruby_method("A", $name)]
        fn $function(_: &mut Vm, _: Value, $argument: $type) -> String {
            format!("{:?}", $result)
        }
    };
}
define!(raw, "raw", all: &Args => all.values().len());
define!(rest, "rest", all: &[Value] => all.len());
define!(optional, "optional", value: Option<Value> => value);

fn builtin(name: &str) -> &'static Builtin {
    BUILTINS.iter().find(|builtin| builtin.names.contains(&name)).unwrap()
}

fn send(name: &str, values: &[Value]) -> String {
    let mut vm = Vm::default();
    let result = (builtin(name).entry)(&mut vm, Value::Integer(100), &Args(values.to_vec(), Some(Block)));
    result.err().unwrap_or(vm.output)
}

fn integers(count: i64) -> Vec<Value> {
    (1..=count).map(Value::Integer).collect()
}

#[test]
fn entries_describe_their_builtins() {
    let plus = builtin("+");
    assert_eq!((plus.owner, plus.names, &plus.intrinsic), ("Integer", &["+", "plus"][..], &Some(Intrinsic::Add)));
    assert_eq!((builtin("loop").owner, &builtin("loop").intrinsic), ("", &None));
    assert_eq!(
        ["+", "loop", "values", "raw", "rest", "optional"].map(|name| builtin(name).arity),
        [1, 0, -1, -1, -1, -1]
    );

    use Placement::*;
    assert_eq!(
        ["+", "private", "singleton", "both", "function", "loop"].map(|name| &builtin(name).placement),
        [&Public, &Private, &Singleton, &PrivateSingleton, &ModuleFunction, &Primitive]
    );
}

#[test]
fn required_parameters_are_served_first() {
    assert_eq!(send("+", &integers(1)), "101 Some(Block)");
    assert_eq!(send("values", &integers(2)), "1 None None 0 2 false");
    assert_eq!(send("values", &integers(3)), "1 Some(2) None 0 3 false");
    assert_eq!(send("values", &integers(4)), "1 Some(2) Some(3) 0 4 false");
    assert_eq!(send("values", &integers(6)), "1 Some(2) Some(3) 2 6 false");
    assert_eq!(send("optional_first", &integers(2)), "None 1 2");
    assert_eq!(send("optional_first", &integers(3)), "Some(1) 2 3");
    assert_eq!([send("rest", &[]), send("rest", &integers(3)), send("raw", &integers(9))], ["0", "3", "9"]);
}

#[test]
fn keywords_do_not_count_as_values() {
    assert_eq!(send("values", &[Value::Integer(1), Value::Integer(2), Value::Hash]), "1 None None 0 2 true");
    assert_eq!(send("values", &[Value::Integer(1), Value::Hash]), "given 1, expected 2..None");
}

#[test]
fn the_count_is_checked_before_any_conversion() {
    assert_eq!(send("+", &[Value::Nil, Value::Nil]), "given 2, expected 1..Some(1)");
    assert_eq!(send("optional_first", &integers(4)), "given 4, expected 2..Some(3)");
    assert_eq!([send("loop", &[]), send("loop", &integers(1))], ["nothing", "given 1, expected 0..Some(0)"]);
}

#[test]
fn an_explicit_nil_is_converted() {
    assert_eq!([send("optional", &[]), send("optional", &[Value::Nil])], ["None", "Some(Nil)"]);
    assert_eq!(send("optional_first", &[Value::Nil, Value::Integer(1), Value::Integer(2)]), "Nil is no integer");
}

#[test]
fn conversions_run_from_left_to_right() {
    let mut vm = Vm::default();
    (builtin("+").entry)(&mut vm, Value::Integer(100), &Args(integers(1), None)).unwrap();
    (builtin("values").entry)(&mut vm, Value::Nil, &Args(integers(5), None)).unwrap();
    assert_eq!(vm.converted, [100, 1, 1, 2, 3, 5]);
}
