//! The command line.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::Parser;
use monoruby_vm::{Result, Symbol, Value, Vm, sym};

use crate::jit::JitOptions;

/// Runs a Ruby program: FILE, the lines given with -e, or else standard input.
#[derive(Parser)]
#[command(name = "monoruby", override_usage = "monoruby [OPTIONS] [FILE] [ARGS]...", args_override_self = true)]
pub struct Options {
    /// Run this line in place of a file; may be repeated
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    lines: Vec<OsString>,

    /// Add a folder to $LOAD_PATH
    #[arg(short = 'I', value_name = "FOLDER", value_delimiter = ':')]
    pub load_path: Vec<PathBuf>,

    /// Require a library before the program runs
    #[arg(short = 'r', value_name = "LIBRARY")]
    pub libraries: Vec<OsString>,

    /// Print the version, and run any program as with -w
    #[arg(short = 'v')]
    verbose_version: bool,

    /// Print the version and exit
    #[arg(long)]
    version: bool,

    /// Turn on all warnings
    #[arg(short = 'w')]
    verbose: bool,

    /// Set warnings: -W0 silent, -W1 normal, -W or -W2 all; -W:deprecated or -W:no-deprecated for one category
    #[arg(short = 'W', value_name = "LEVEL")]
    warnings: Vec<String>,

    /// Accepted as CRuby accepts it; no gems are loaded in any case
    #[arg(long)]
    disable_gems: bool,

    /// The program's file (- is standard input), then its ARGV
    #[arg(value_name = "FILE ARGS", trailing_var_arg = true)]
    words: Vec<OsString>,

    #[command(flatten)]
    pub jit: JitOptions,
}

impl Options {
    pub fn from_command_line() -> Options {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        // The level of `-W` is always attached. Left bare, it would take the file's name for one.
        let mut index = 1;
        while let Some(word) = words.get_mut(index).filter(|word| word.as_bytes().starts_with(b"-")) {
            match word.as_bytes() {
                b"-" | b"--" => break,
                b"-W" => word.push("2"),
                b"-e" | b"-I" | b"-r" | b"--jit-threshold" => index += 1,
                _ => {}
            }
            index += 1;
        }
        Options::try_parse_from(words).unwrap_or_else(|error| {
            _ = error.print();
            std::process::exit(error.use_stderr().into())
        })
    }

    pub fn prints_version(&self) -> bool {
        self.version || self.verbose_version
    }

    pub fn runs_program(&self) -> bool {
        !(self.version || self.verbose_version && self.lines.is_empty() && self.words.is_empty())
    }

    /// `$0`
    pub fn program_name(&self) -> String {
        match self.words.first() {
            _ if !self.lines.is_empty() => "-e".into(),
            Some(file) => file.to_string_lossy().into_owned(),
            None => "-".into(),
        }
    }

    /// `ARGV`
    pub fn arguments(&self) -> &[OsString] {
        self.words.get(self.lines.is_empty().into()..).unwrap_or_default()
    }

    pub fn read_program(&self) -> io::Result<Vec<u8>> {
        if !self.lines.is_empty() {
            return Ok(self.lines.iter().flat_map(|line| [line.as_bytes(), b"\n"]).flatten().copied().collect());
        }
        if let Some(file) = self.words.first().filter(|file| *file != "-") {
            return std::fs::read(file);
        }
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text).map(|_| text)
    }

    pub fn set_warnings(&self, vm: &mut Vm) -> Result<()> {
        let implied = (self.verbose || self.verbose_version).then_some("2");
        for level in implied.into_iter().chain(self.warnings.iter().map(String::as_str)) {
            (vm.verbose, vm.warn_deprecated) = match level {
                "0" => (Value::NIL, false),
                "1" => (Value::FALSE, false),
                "2" => (Value::TRUE, true),
                _ => {
                    let category = level
                        .strip_prefix(':')
                        .ok_or_else(|| vm.argument_error(format!("invalid option -W{level}")))?;
                    let (name, on) = category.strip_prefix("no-").map_or((category, true), |name| (name, false));
                    vm.send(vm.classes.warning.value(), sym!("[]="), &[Symbol::new(name).into(), on.into()])?;
                    continue;
                }
            };
        }
        Ok(())
    }
}
