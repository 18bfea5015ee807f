//! Tests of the optimising compiler's own stages, on graphs built from Ruby.

mod self_checks;

use std::sync::Mutex;

use jitgen::build::EntryPoint;
use jitgen::ir::Graph;
use monoruby::Vm;
use monoruby_vm::{MethodBody, sym};

/// Interprets `source`, which defines and warms a method named `test`, and gives `work` that method's optimised graph.
fn with_graph<T>(source: &str, work: impl FnOnce(&Vm, Graph) -> T) -> T {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut outcome = None;
    monoruby::run(&mut Vm::new().expect("a VM starts"), |vm| {
        monoruby::eval(vm, source)?;
        let method = vm.find_method(vm.classes.object, sym!("test")).map(|method| method.body);
        if let Some(MethodBody::Bytecode(code)) = method {
            vm.without_collection(|vm| {
                let graph = jitgen::optimize(vm, EntryPoint { code, at_loop: None }, None).graph;
                outcome = Some(work(vm, graph));
            });
        }
        Ok(())
    });
    outcome.expect("the source runs and defines `test`")
}
