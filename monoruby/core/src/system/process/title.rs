//! The command line that `ps` shows, which is the memory where the kernel put the arguments.

use std::ffi::c_char;
use std::sync::OnceLock;

use monoruby_vm::{RString, Result, Value, Vm, ruby_method};

unsafe extern "C" {
    /// The first argument. The others follow it directly.
    static program_invocation_name: *mut c_char;
}

/// A title is cut to the length of the original command line.
#[ruby_method("Process", "setproctitle", module_function)]
pub(in crate::system) fn set_title(vm: &mut Vm, _this: Value, title: RString) -> Result<RString> {
    static ROOM: OnceLock<usize> = OnceLock::new();
    if title.as_bytes(vm).contains(&0) {
        return Err(vm.argument_error("string contains null byte"));
    }
    let room = *ROOM.get_or_init(|| std::env::args_os().map(|argument| argument.len() + 1).sum());
    let text = &title.as_bytes(vm)[..title.len().min(room.saturating_sub(1))];
    // SAFETY: the arguments fill `room` writable bytes, which still end in a NUL afterwards.
    unsafe {
        program_invocation_name.write_bytes(0, room);
        program_invocation_name.copy_from_nonoverlapping(text.as_ptr().cast(), text.len());
    }
    Ok(title)
}
