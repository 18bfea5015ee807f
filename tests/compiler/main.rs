//! Tests of the optimising compiler's own stages, on graphs built from Ruby.

mod builder;
mod inline_operations;
mod passes;
mod self_checks;

use std::collections::HashMap;
use std::sync::Mutex;

use expect_test::Expect;
use jitgen::build::EntryPoint;
use jitgen::ir::Graph;
use jitgen::{Engine, Options};
use monoruby::Vm;
use monoruby_vm::{MethodBody, sym};

/// Interprets `source`, which defines and warms a method named `test`, and gives `work` that method's optimised graph.
fn with_graph<T>(source: &str, work: impl FnOnce(&Vm, Graph) -> T) -> T {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut outcome = None;
    let mut vm = Vm::new().expect("a VM starts");
    // The interpreter gathers all its feedback only for a JIT. This one never finds anything hot.
    let options = Options { threshold: Some(u32::MAX), stress: false, code_limit: 0, unique_addresses: false };
    Engine::install(&mut vm, monoruby::host_backend(), options, None).expect("the JIT starts");
    monoruby::run(&mut vm, |vm| {
        monoruby::eval(vm, source)?;
        let method = vm.find_method(vm.classes.object, sym!("test")).map(|method| method.body);
        if let Some(MethodBody::Bytecode(code)) = method {
            vm.without_collection(|vm| {
                let graph =
                    jitgen::optimize(vm, EntryPoint { code, at_loop: None }, jitgen::build::Effort::MOST, None).graph;
                outcome = Some(work(vm, graph));
            });
        }
        Ok(())
    });
    outcome.expect("the source runs and defines `test`")
}

/// The optimised graph of `test`, without the entry checks and numbers that any change to the compiler would move.
fn listing(definitions: &str, warm_up: &str) -> String {
    let source = format!("{definitions}\n4.times {{ |round| {warm_up} }}");
    let text = with_graph(&source, |vm, graph| graph.to_text(vm));
    let (mut names, mut temporaries, mut out) = (HashMap::new(), 0, String::new());
    for line in text.lines().map(|line| line.split(" else exit").next().unwrap_or(line)) {
        if let Some((definition, rest)) = line.split_once(" = load Argument(") {
            let (value, index) = (definition.trim().split(':').next(), rest.split(')').next().unwrap_or(rest));
            names.insert(value.unwrap_or(line), if index == "0" { "self".into() } else { format!("arg{index}") });
        } else if !["parameter", "check_stack", "poll"].iter().any(|noise| line.contains(noise)) {
            let line = line.split_once("allocate").map_or(line, |(before, _)| &line[..before.len() + "allocate".len()]);
            // Shapes are numbered after those of the core library.
            let line = if line.contains("store Shape") { line.split(',').next().unwrap_or(line) } else { line };
            for piece in line.split(" @").next().unwrap_or(line).split_inclusive([' ', ',', ':']) {
                let word = piece.trim_end_matches([' ', ',', ':']);
                let is_value = word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
                let fresh = || {
                    format!("v{}", {
                        temporaries += 1;
                        temporaries
                    })
                };
                out += if is_value { names.entry(word).or_insert_with(fresh) } else { word };
                out += &piece[word.len()..];
            }
            out.push('\n');
        }
    }
    out
}

/// Compares the graph of `test` with a snapshot, once `warm_up` has run a few times.
fn check(definitions: &str, warm_up: &str, expected: Expect) {
    expected.assert_eq(&listing(definitions, warm_up));
}
