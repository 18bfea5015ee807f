//! Huge and contorted programs compile to valid code or get an error.

use monoruby_compiler::{Fault, Options, SyntaxError, compile};

use crate::{OPTIONS, function_of, listing};

fn error_on_small_stack(source: &str) -> SyntaxError {
    let here = 0u8;
    let options = Options { stack_limit: (&raw const here).addr() - 256 * 1024, ..OPTIONS };
    compile(source.as_bytes(), &options).map(drop).unwrap_err()
}

#[test]
fn long_literals_take_few_registers() {
    for (open, element, close) in [("[", "a,", "]"), ("f(", "a,", ")"), ("{", "a => b,", "}"), ("\"", "#{a}", "\"")] {
        let script = function_of(&format!("{open}{}{close}", element.repeat(70_000)), &OPTIONS);
        assert!(script.register_count < 300, "{open} takes {}", script.register_count);
    }
}

#[test]
fn too_many_locals_is_an_error() {
    let source: String = (0..66_000).map(|index| format!("_a{index} = 1;")).collect();
    let message = error_on_small_stack(&source).message;
    assert_eq!(message, "test.rb:1: too many local variables and intermediate values in one scope");
}

#[test]
fn deep_nesting_stops_at_the_stack_limit() {
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(1000), close.repeat(1000));
    let targets = format!("{} = 1", nested("(b, ", ")"));
    let pattern = format!("1 in {}", nested("[", "]"));
    let defined = format!("defined?({})", nested("", ".b"));
    for source in [nested("[", "]"), nested("f { ", "}"), nested("", " + 1"), targets, pattern, defined] {
        assert!(error_on_small_stack(&source).fault == Fault::TooDeep, "{}", &source[..20]);
    }
}

#[test]
fn exponentially_nested_ensure_is_an_error() {
    let source = format!("{}{}", "begin; a; ensure; ".repeat(24), "end;".repeat(24));
    assert_eq!(error_on_small_stack(&source).message, "test.rb:1: ensure clauses are nested too deeply");
}

#[test]
fn loops_nest_however_jumps_cross() {
    for source in [
        "begin; a; rescue; while b; retry if c; end; end",
        "while a; begin; redo if b; next if c; rescue; retry; end; break; end",
        "while (redo if a; next if b; c); d; end",
        "begin; redo if a; end while b || (next if c; redo if d; e)",
        "f { begin; redo if a; rescue; retry; ensure; next if b; end }",
    ] {
        assert!(listing(&function_of(source, &OPTIONS)).contains("loop"), "{source}");
    }
}

#[test]
fn a_cascade_of_errors_is_cut_to_the_first() {
    let source = format!("{}1{}", "if a then ".repeat(12_000), " end".repeat(12_000));
    assert_eq!(error_on_small_stack(&source).message, "test.rb:1: nesting too deep");
}
