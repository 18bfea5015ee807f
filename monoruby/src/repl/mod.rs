//! The prompt that a terminal gets when there is no program.

mod editor;
mod syntax;

use monoruby_core::system::{self, io::write_line};
use monoruby_vm::{Array, FromValue, RString, Raised, Result, Value, Vm, library, sym};

use editor::{Console, Input};

// Its Ruby half evaluates entries and completes names.
library!("monoruby/repl", |_| Ok(()));

/// Reads, evaluates and prints until the input ends or an entry exits.
pub fn run(vm: &mut Vm) -> Result<()> {
    monoruby::eval(vm, "")?;
    system::require(vm, "monoruby/repl.so")?;
    let class = vm.class_named("Monoruby::REPL").expect("the library defines it");
    let session = vm.send(class.value(), sym!("new"), &[])?;
    let mut console = Console::open(vm)?;
    loop {
        let locals = strings(vm, session, sym!("locals"), &[])?;
        let complete = |vm: &mut Vm, text: &str| {
            let text = RString::new(vm, text);
            strings(vm, session, sym!("complete"), &[text.value()])
        };
        let entry = match console.read(vm, locals, complete)? {
            Input::Entry(entry) => RString::new(vm, &entry),
            Input::Cancelled => continue,
            Input::End => return Ok(()),
        };
        if let Err(raised) = vm.send(session, sym!("evaluate"), &[entry.value()]) {
            report(vm, session, raised)?;
        }
    }
}

fn strings(vm: &mut Vm, session: Value, method: monoruby_vm::Symbol, arguments: &[Value]) -> Result<Vec<String>> {
    let answer = vm.send(session, method, arguments)?;
    Array::from_value(vm, answer)?.iter().map(|item| Ok(vm.to_s(item)?.to_string_lossy())).collect()
}

/// Shows an entry's exception, unless it is one that ends the session: `exit`, or a signal other than Ctrl-C.
fn report(vm: &mut Vm, session: Value, raised: Raised) -> Result<()> {
    let error = vm.rescue(raised, vm.classes.exception)?;
    let is_interrupt = vm.class_named("Interrupt").is_some_and(|class| vm.is_a(error, class));
    let is_signal = vm.class_named("SignalException").is_some_and(|class| vm.is_a(error, class));
    if vm.is_a(error, vm.classes.system_exit) || is_signal && !is_interrupt {
        return Err(vm.raise(error));
    }
    vm.error_info = Value::NIL;
    let shown = vm.send(session, sym!("describe"), &[error]).and_then(|text| {
        let stderr = vm.get_global(sym!("$stderr"))?;
        write_line(vm, stderr, text)
    });
    if let Err(raised) = shown {
        // The entry has broken `$stderr` or the exception's methods.
        vm.catch(raised);
        eprintln!("{}", vm.class_name_of(error));
    }
    Ok(())
}
