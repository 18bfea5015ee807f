//! Input, output, files, loading and the process.

mod environment;
pub mod errno;
mod exit;
mod file;
pub mod io;
mod load;
pub mod os;
mod process;
mod program;
mod ruby_vm;
pub(crate) mod signal;
mod startup;
pub mod time;
pub mod waiting;

use monoruby_vm::Vm;

pub use crate::kernel::limit_backtraces;
pub use errno::describe;
pub use exit::{Status, shut_down};
pub use io::flush_all;
pub use load::{add_load_path, enable_gems, require};
pub(crate) use load::{copy_autoloads, loaded_from, show_autoloads_to};
pub use os::ruby_string;
pub use program::{DESCRIPTION, run_main, set_arguments};
pub use signal::handle_signals;
pub use startup::{StartupImage, define_library, define_line_editing};

pub(crate) fn define(vm: &mut Vm) {
    errno::define(vm);
    io::define(vm);
    file::define(vm);
    process::define(vm);
    load::define(vm);
    program::define(vm);
    signal::define(vm);
}
