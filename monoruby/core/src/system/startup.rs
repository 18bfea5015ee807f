//! Running the compiled files of `startup/`.
//!
//! Those under `startup/deferred/` define constants that nothing else at start-up needs. Each such constant waits in
//! its table as an autoload does, and its files run when a program first reads it. The rest are
//! built-in libraries, which `require` runs.

use monoruby_vm::{Class, Constant, Library, NativeData, Result, Symbol, Vm};

/// The bytecode of every file, and each one's name, offset in it and text.
#[derive(Clone, Copy, Default)]
pub struct StartupImage {
    pub bytecode: &'static [u8],
    pub files: &'static [(&'static str, usize, &'static [u8])],
}

impl NativeData for StartupImage {}

const DEFERRED_FOLDER: &str = "<internal:deferred/";

struct Deferred {
    owner: &'static str,
    names: &'static [&'static str],
    define: fn(&mut Vm) -> Result<()>,
}

const DEFERRED: &[Deferred] = &[
    Deferred { owner: "Object", names: &["ARGF"], define: |vm| run_deferred(vm, "argf", super::io::define_argf) },
    Deferred { owner: "Object", names: &["Dir"], define: |vm| run_deferred(vm, "dir", |_| {}) },
    Deferred { owner: "Object", names: &["ENV"], define: |vm| run_deferred(vm, "environment", |_| {}) },
    Deferred { owner: "Object", names: &["Errno"], define: |vm| run_deferred(vm, "errno", super::errno::define_errno) },
    Deferred { owner: "Object", names: &["Marshal"], define: crate::marshal::load_library },
    Deferred { owner: "Object", names: &["ThreadGroup"], define: |vm| run_deferred(vm, "thread_group", |_| {}) },
    Deferred { owner: "Object", names: &["Pathname"], define: |vm| run_deferred(vm, "pathname", |_| {}) },
    Deferred { owner: "Object", names: &["Time"], define: super::time::load_library },
    Deferred { owner: "Object", names: &["TracePoint"], define: |vm| define_library(vm, &crate::tracing::LIBRARY) },
    Deferred { owner: "GC", names: &["Profiler"], define: |vm| run_deferred(vm, "gc_profiler", |_| {}) },
    Deferred { owner: "Process", names: &["Status"], define: |vm| run_deferred(vm, "child_status", |_| {}) },
    Deferred { owner: "IO", names: &["Buffer"], define: |vm| run_deferred(vm, "io_buffer", |_| {}) },
    Deferred { owner: "Process", names: &["GID", "Sys", "UID"], define: |vm| run_deferred(vm, "credentials", |_| {}) },
    Deferred { owner: "Process", names: &["Waiter"], define: |vm| run_deferred(vm, "child_waiter", |_| {}) },
    Deferred { owner: "Process", names: &["Tms"], define: |vm| run_deferred(vm, "process_times", |_| {}) },
    Deferred {
        owner: "IO",
        names: &[
            "EAGAINWaitReadable",
            "EAGAINWaitWritable",
            "EWOULDBLOCKWaitReadable",
            "EWOULDBLOCKWaitWritable",
            "EINPROGRESSWaitReadable",
            "EINPROGRESSWaitWritable",
        ],
        define: |vm| run_deferred(vm, "would_block", |_| {}),
    },
];

impl Deferred {
    fn declare(&self, vm: &mut Vm) {
        if let Some(owner) = vm.class_named(self.owner) {
            self.names.iter().for_each(|name| vm.put_constant(owner, Symbol::new(name), Constant::default()));
        }
    }
}

impl StartupImage {
    /// Runs every file that is not deferred.
    pub fn run(self, vm: &mut Vm) -> Result<()> {
        *vm.state() = self;
        DEFERRED.iter().for_each(|entry| entry.declare(vm));
        self.run_files(vm, |path| !path.starts_with(DEFERRED_FOLDER))
    }

    fn run_files(self, vm: &mut Vm, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let mut files = self.files.iter().filter(|file| wanted(file.0));
        files.try_for_each(|&(path, offset, text)| vm.run_builtin(self.bytecode, offset, path, text).map(drop))
    }
}

/// Runs `work` with Ruby's hooks off, as they are at start-up.
fn without_hooks(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<()>) -> Result<()> {
    let booted = std::mem::replace(&mut vm.booted, false);
    let result = work(vm);
    vm.booted = booted;
    result
}

/// Runs `prepare` and then the file or folder of this name.
pub(super) fn run_deferred(vm: &mut Vm, name: &str, prepare: fn(&mut Vm)) -> Result<()> {
    let is_named =
        |path: &str| path.strip_prefix(DEFERRED_FOLDER)?.strip_prefix(name)?.strip_prefix(['/', '>']).map(drop);
    without_hooks(vm, |vm| {
        prepare(vm);
        let image = *vm.state::<StartupImage>();
        image.run_files(vm, |path| is_named(path).is_some())
    })
}

/// Defines a native library: its classes, its builtins, and then its Ruby half in `startup/deferred/`, if it has one.
pub fn define_library(vm: &mut Vm, library: &Library) -> Result<()> {
    without_hooks(vm, |vm| {
        (library.define)(vm)?;
        vm.install_builtins(Some(library));
        run_deferred(vm, &library.feature.replace('/', "_"), |_| {})
    })
}

/// Defines the methods of `Kernel` that exist only under `-n` and `-p`.
pub fn define_line_editing(vm: &mut Vm) -> Result<()> {
    run_deferred(vm, "line_editing", |_| {})
}

/// Defines the constant if it is a deferred one.
pub(super) fn define_deferred(vm: &mut Vm, module: Class, name: Symbol) -> Result<()> {
    let is_named = |it: &&str| it.as_bytes() == name.bytes();
    let Some(entry) = DEFERRED.iter().find(|it| Some(it.owner) == module.name() && it.names.iter().any(is_named))
    else {
        return Ok(());
    };
    entry.names.iter().for_each(|name| _ = vm.remove_constant(module, Symbol::new(name)));
    // If the stack ran out or a signal came, the next read starts again.
    (entry.define)(vm).inspect_err(|_| entry.declare(vm))
}
