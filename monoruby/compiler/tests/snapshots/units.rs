//! Evals, builtin source, and what `compile` reports besides code. Messages are those of CRuby 4.0.

use expect_test::expect;
use monoruby_bytecode::Position;
use monoruby_compiler::{Fault, Options, Unit, Warning, compile};

use crate::{OPTIONS, function_of, listing};

#[test]
fn eval_sees_the_functions_around_it() {
    let script = function_of("def f(a, b, *) = g { |a| }", &OPTIONS);
    let method = script.children[0].get();
    let options = Options { kind: Unit::Eval { outer: &[method.children[0].get(), method] }, ..OPTIONS };
    expect![[r#"
        Eval ()
           0  c = outer 1:1
           1  t0 = outer 2:3
           2  t1 = self.h(*t0, &#0) private
           3  t0 = outer 2:1
           4  t1 = outer 2:2
           5  t2 = outer 2:3
           6  t0 = super(t0, t1, *t2, &) implicit
           7  return_from_method t0
        Block ()
           0  t0 = outer 1:1
           1  outer 3:2 = t0
           2  return t0
    "#]]
    .assert_eq(&listing(&function_of("c = a; h(*) { b = c }; return super", &options)));
}

#[test]
fn eval_outside_a_method_cannot_yield() {
    let script = function_of("", &OPTIONS);
    let options = Options { kind: Unit::Eval { outer: &[&script] }, ..OPTIONS };
    assert_eq!(compile(b"yield", &options).unwrap_err().message, "test.rb:1: Invalid yield");
}

#[test]
fn builtin_source() {
    let source = "def f = block_given? ? Primitive.g(@a, &:b) : defined?(@a)";
    let script = function_of(source, &Options { builtin: true, ..OPTIONS });
    expect![[r#"
        Method f()
           0  t0 = has_block
           1  jump 5 if falsy t0
           2  t0 = ivar %a
           3  t1 = g(t0, &:b)
           4  return t1
           5  t1 = has_ivar(self, :%a)
           6  jump 9 if falsy t1
           7  t0 = "instance-variable"a
           8  jump 10
           9  t0 = nil
          10  return t0
    "#]]
    .assert_eq(&listing(script.children[0].get()));
}

#[test]
fn a_call_is_positioned_at_its_name() {
    let script = function_of("a\n  .b(\n1)", &Options { first_line: 10, ..OPTIONS });
    assert_eq!(script.positions[..2], [Position { line: 10, column: 0 }, Position { line: 11, column: 3 }]);
}

#[test]
fn syntax_error() {
    let error = compile(b"break", &OPTIONS).unwrap_err();
    assert_eq!(error.message, "test.rb:1: syntax error found\n> 1 | break\n    | ^~~~~ Invalid break\n");
    assert!(error.fault == Fault::Syntax);
}

#[test]
fn warnings_have_levels() {
    let warnings = compile(b"def f = (a = 1; nil)\np 1 if @b = 1", &OPTIONS).unwrap().warnings;
    let warning = |line, message: &str, verbose| Warning { line: Some(line), message: message.to_owned(), verbose };
    let unused = warning(1, "assigned but unused variable - a", true);
    assert_eq!(warnings, [unused, warning(2, "found '= literal' in conditional, should be ==", false)]);
}

#[test]
fn encoding_comes_from_the_magic_comment_or_the_options() {
    let options = Options { encoding: Some("EUC-JP"), ..OPTIONS };
    assert_eq!(compile(b"", &OPTIONS).unwrap().encoding, "UTF-8");
    assert_eq!(compile(b"", &options).unwrap().encoding, "EUC-JP");
    assert_eq!(compile(b"# coding: binary", &options).unwrap().encoding, "ASCII-8BIT");
}

#[test]
fn data_starts_after_the_end_marker() {
    let offset = |source: &[u8]| compile(source, &OPTIONS).unwrap().data_offset;
    assert_eq!([offset(b"1\n__END__\r\nx"), offset(b"__END__"), offset(b"1")], [Some(11), Some(7), None]);
}
