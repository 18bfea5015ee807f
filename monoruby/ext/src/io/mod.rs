//! The libraries that add to IO.

mod console;
mod nonblock;

/// Its methods are all in the core now.
mod wait {
    monoruby_vm::library!("io/wait", |_| Ok(()));
}
