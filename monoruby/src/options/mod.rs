//! The options, from the command line, `RUBYOPT` and the program's `#!` line.

mod apply;
mod scan;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::Parser;
use monoruby_vm::ProgramSwitches;

use crate::jit::JitOptions;
use scan::Origin;

/// A message for what goes wrong while there is no program to raise it in.
pub type Failure = String;

#[derive(Default)]
pub struct Options {
    /// `-e`
    pub lines: Vec<OsString>,
    /// The program's file, unless there are `lines`, and then its arguments.
    pub words: Vec<OsString>,
    /// `-S`
    pub search_path: bool,
    /// `-x`
    pub embedded: bool,
    /// `-c`
    pub check_only: bool,
    /// `-K`
    pub source_encoding: Option<&'static str>,
    pub switches: ProgramSwitches,
    pub prints_version: bool,
    /// `--version`
    pub version_only: bool,
    /// After `-v` or `--verbose`, standard input is not read for a program.
    needs_named_program: bool,
    load_path: Vec<PathBuf>,
    libraries: Vec<OsString>,
    warnings: Vec<WarningSwitch>,
    debug: bool,
    /// -1 is no limit.
    backtrace_limit: Option<i32>,
    /// `-s`
    switches_in_arguments: bool,
    /// `-0`
    line_separator: Option<Separator>,
    /// `-l`
    output_separator: Option<Separator>,
    /// `-F`
    field_pattern: Option<OsString>,
    /// `-i`
    backup_extension: Option<OsString>,
    external_encoding: Option<String>,
    internal_encoding: Option<String>,
    uses_gems: Option<bool>,
    /// `--enable=did_you_mean`
    suggests_names: Option<bool>,
    ignores_rubyopt: bool,
    freezes_literals: Option<bool>,
    debugs_literals: bool,
    /// What [`OwnOptions`] parses.
    own_words: Vec<OsString>,
}

#[derive(Clone, Copy)]
enum Separator {
    Byte(u8),
    Paragraph,
    WholeFile,
}

enum WarningSwitch {
    Level(u32),
    Category(String, bool),
}

/// The options that CRuby does not have, and the help.
#[derive(Parser)]
#[command(name = "monoruby", no_binary_name = true, args_override_self = true, about = None)]
#[command(override_usage = "monoruby [OPTIONS] [FILE] [ARGS]...")]
#[command(help_template = concat!("{usage-heading} {usage}\n\n", include_str!("help.txt"), "\n{all-args}"))]
struct OwnOptions {
    #[command(flatten)]
    jit: JitOptions,
}

impl Options {
    /// Reads the command line and `RUBYOPT`. `-C` takes effect here.
    pub fn from_process() -> Result<Options, Failure> {
        let mut options = Options::default();
        options.words = options.scan(std::env::args_os().skip(1), Origin::CommandLine)?;
        if let Some(text) = std::env::var_os("RUBYOPT").filter(|_| !options.ignores_rubyopt) {
            let mut inherited = Options::default();
            inherited.scan(split_words(text.as_bytes()), Origin::Environment)?;
            options.fall_back_on(inherited);
        }
        if options.own_words.iter().any(|word| word == "--help") {
            options.jit();
        }
        Ok(options)
    }

    /// Adds the options that follow `ruby` on a `#!` line.
    pub fn read_shebang(&mut self, switches: &[u8]) -> Result<(), Failure> {
        self.scan(split_words(switches), Origin::Shebang).map(drop)
    }

    fn fall_back_on(&mut self, inherited: Options) {
        self.load_path.extend(inherited.load_path);
        self.libraries.extend(inherited.libraries);
        self.warnings.splice(..0, inherited.warnings);
        self.own_words.splice(..0, inherited.own_words);
        self.source_encoding = self.source_encoding.or(inherited.source_encoding);
        self.external_encoding = self.external_encoding.take().or(inherited.external_encoding);
        self.internal_encoding = self.internal_encoding.take().or(inherited.internal_encoding);
        self.backtrace_limit = self.backtrace_limit.or(inherited.backtrace_limit);
        self.uses_gems = self.uses_gems.or(inherited.uses_gems);
        self.suggests_names = self.suggests_names.or(inherited.suggests_names);
        self.debug |= inherited.debug;
        self.prints_version |= inherited.prints_version;
        self.freezes_literals = self.freezes_literals.or(inherited.freezes_literals);
        self.debugs_literals |= inherited.debugs_literals;
    }

    /// Exits after printing the help or what is wrong.
    pub fn jit(&self) -> JitOptions {
        let own = OwnOptions::try_parse_from(&self.own_words).unwrap_or_else(|error| {
            _ = error.print();
            std::process::exit(error.use_stderr().into())
        });
        own.jit
    }

    /// Whether a person is at the terminal, and nothing names a program or says what to do with one.
    pub fn is_interactive(&self) -> bool {
        let wants_program = self.check_only || self.embedded || self.switches.loops;
        self.lines.is_empty() && self.words.is_empty() && !wants_program && std::io::stdin().is_terminal()
    }

    pub fn runs_program(&self) -> bool {
        !(self.version_only || self.needs_named_program && self.lines.is_empty() && self.words.is_empty())
    }
}

fn split_words(text: &[u8]) -> impl Iterator<Item = OsString> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map(scan::os_string)
}
