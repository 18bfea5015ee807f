//! Line editing and history. The editor runs on a native thread of its own, so that Ruby's threads and signal
//! handlers go on while it waits for keys. It asks the VM's thread for completions.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{env, fs, thread};

use monoruby_core::system::waiting::wait_until_ready;
use monoruby_core::system::{describe, flush_all};
use monoruby_vm::{Raised, Result, Vm};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, completion::Completer, highlight::Highlighter, hint::Hinter};

use super::syntax::is_incomplete;

const PROMPT: &str = ">> ";
const HISTORY_LENGTH: usize = 10_000;
/// Enough for the deepest nesting that Prism accepts.
const PARSER_STACK: usize = 64 << 20;

type Editor = rustyline::Editor<Assistant, FileHistory>;

pub enum Input {
    Entry(String),
    /// Ctrl-C
    Cancelled,
    /// Ctrl-D
    End,
}

/// From the editor's thread to the VM's.
enum Request {
    Complete(String, Sender<Vec<String>>),
    Finish(Box<Editor>, rustyline::Result<String>),
}

struct Outbox(Sender<Request>, PipeWriter);

impl Outbox {
    /// The byte ends the VM's wait. Nobody listens once the session has been killed.
    fn send(&self, request: Request) {
        _ = self.0.send(request);
        _ = (&self.1).write_all(&[0]);
    }

    fn try_clone(&self) -> io::Result<Outbox> {
        Ok(Outbox(self.0.clone(), self.1.try_clone()?))
    }
}

struct Assistant {
    locals: Vec<String>,
    outbox: Outbox,
}

impl rustyline::Helper for Assistant {}

impl Highlighter for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let needs_more = is_incomplete(context.input(), &self.locals);
        Ok(if needs_more { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let text = &line[..cursor];
        let start = text.trim_end_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | '@' | '$')).len();
        let (reply, names) = channel();
        self.outbox.send(Request::Complete(text.to_owned(), reply));
        Ok((start, names.recv().unwrap_or_default()))
    }
}

pub struct Console {
    /// It is away while a line is being read.
    editor: Option<Box<Editor>>,
    history: Option<PathBuf>,
    outbox: Outbox,
    requests: Receiver<Request>,
    doorbell: PipeReader,
}

fn failure(vm: &mut Vm, error: impl std::fmt::Display) -> Raised {
    vm.io_error(format!("cannot read the terminal: {error}"))
}

fn history_file() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("monoruby/history"))
}

impl Console {
    pub fn open(vm: &mut Vm) -> Result<Console> {
        Console::new().map_err(|error| failure(vm, error))
    }

    fn new() -> rustyline::Result<Console> {
        let config = Config::builder().max_history_size(HISTORY_LENGTH)?.completion_type(CompletionType::List);
        let editor = Some(Box::new(Editor::with_config(config.build())?));
        let ((sender, requests), (doorbell, button)) = (channel(), io::pipe()?);
        let mut console =
            Console { editor, history: history_file(), outbox: Outbox(sender, button), requests, doorbell };
        console.keep_history(|editor, file| {
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            if file.exists() { editor.load_history(file) } else { Ok(()) }
        });
        Ok(console)
    }

    /// After a failure the file is left alone, so that what it holds is not overwritten.
    fn keep_history(&mut self, work: impl FnOnce(&mut Editor, &PathBuf) -> rustyline::Result<()>) {
        if let (Some(editor), Some(file)) = (&mut self.editor, &self.history)
            && let Err(error) = work(editor, file)
        {
            let reason = if let ReadlineError::Io(error) = &error { describe(error) } else { error.to_string() };
            eprintln!("monoruby: history will not be saved in {}: {reason}", file.display());
            self.history = None;
        }
    }

    /// Reads one entry. `complete` gives the names that may end the text before the cursor.
    pub fn read(
        &mut self,
        vm: &mut Vm,
        locals: Vec<String>,
        complete: impl Fn(&mut Vm, &str) -> Result<Vec<String>>,
    ) -> Result<Input> {
        _ = flush_all();
        let settings = TerminalSettings::save();
        self.start_editor(locals).map_err(|error| failure(vm, error))?;
        match self.serve_editor(vm, complete).inspect_err(|_| settings.restore())? {
            Ok(entry) => {
                self.editor.iter_mut().for_each(|editor| _ = editor.add_history_entry(&entry));
                self.keep_history(|editor, file| editor.append_history(file));
                Ok(Input::Entry(entry))
            }
            Err(ReadlineError::Interrupted) => Ok(Input::Cancelled),
            Err(ReadlineError::Eof) => Ok(Input::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                eprintln!("monoruby: the entry is not valid UTF-8");
                Ok(Input::Cancelled)
            }
            Err(error) => Err(failure(vm, error)),
        }
    }

    fn start_editor(&mut self, locals: Vec<String>) -> io::Result<()> {
        let mut editor = self.editor.take().expect("a failed read ends the session");
        editor.set_helper(Some(Assistant { locals, outbox: self.outbox.try_clone()? }));
        let outbox = self.outbox.try_clone()?;
        let edit = move || {
            let outcome = editor.readline(PROMPT);
            outbox.send(Request::Finish(editor, outcome));
        };
        thread::Builder::new().stack_size(PARSER_STACK).spawn(edit).map(drop)
    }

    fn serve_editor(
        &mut self,
        vm: &mut Vm,
        complete: impl Fn(&mut Vm, &str) -> Result<Vec<String>>,
    ) -> Result<rustyline::Result<String>> {
        loop {
            let mut doorbell = [libc::pollfd { fd: self.doorbell.as_raw_fd(), events: libc::POLLIN, revents: 0 }];
            let rung = wait_until_ready(vm, &mut doorbell, None)?.and_then(|_| self.doorbell.read_exact(&mut [0]));
            rung.map_err(|error| failure(vm, error))?;
            match self.requests.recv().expect("the console holds a sender") {
                Request::Complete(text, reply) => _ = reply.send(complete(vm, &text)?),
                Request::Finish(editor, outcome) => {
                    self.editor = Some(editor);
                    return Ok(outcome);
                }
            }
        }
    }
}

/// What to put back when a signal ends the session while the editor has the terminal in raw mode.
struct TerminalSettings(Option<libc::termios>);

impl TerminalSettings {
    fn save() -> Self {
        let mut settings = MaybeUninit::zeroed();
        // SAFETY: the pointer is to room for a `termios`, whose fields are all integers.
        Self(unsafe {
            (libc::tcgetattr(libc::STDIN_FILENO, settings.as_mut_ptr()) == 0).then(|| settings.assume_init())
        })
    }

    fn restore(&self) {
        if let Some(settings) = &self.0 {
            // SAFETY: the pointer is to a `termios`.
            unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, settings) };
        }
    }
}
