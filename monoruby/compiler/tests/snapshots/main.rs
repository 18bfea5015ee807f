//! Ruby beside its bytecode. `UPDATE_EXPECT=1 cargo test -p monoruby-compiler` rewrites the snapshots.

mod assignment;
mod calls;
mod control;
mod exceptions;
mod limits;
mod literals;
mod operands;
mod patterns;
mod units;
mod verifier;

use expect_test::Expect;
use monoruby_bytecode::Function;
use monoruby_compiler::{Instrumentation, LiteralSwitches, Options, ProgramSwitches, Unit, compile};

const OPTIONS: Options = Options {
    path: "test.rb",
    first_line: 1,
    kind: Unit::Main(ProgramSwitches::NONE),
    encoding: None,
    literals: LiteralSwitches::NONE,
    instrumentation: Instrumentation::NONE,
    builtin: false,
    stack_limit: 0,
};

fn function_of(source: &str, options: &Options) -> Function {
    compile(source.as_bytes(), options).unwrap().function
}

/// Verifies and disassembles a function and its descendants.
fn listing(function: &Function) -> String {
    assert_eq!(function.verify(), Ok(()));
    function.children.iter().fold(function.disassemble(), |text, child| text + &listing(child.get()))
}

/// Where the source only defines methods, shows only those.
fn check(source: &str, expected: Expect) {
    let source = source.trim_start();
    let script = function_of(source, &OPTIONS);
    if source.starts_with("def ") {
        expected.assert_eq(&script.children.iter().map(|method| listing(method.get())).collect::<String>());
    } else {
        expected.assert_eq(&listing(&script));
    }
}
