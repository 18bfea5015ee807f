//! The `monoruby` command: its options, its exit status, and how it ends. Messages are as CRuby 4.0 words them.

mod cruby_options;
mod faults;
mod installations;
mod jit_diagnostics;
mod repl;

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use harness::Ruby;
use tempfile::TempDir;

const SIGINT: i32 = 2;
const SIGPIPE: i32 = 13;
const SIGTERM: i32 = 15;

/// A folder of files that the command runs in.
struct Project(TempDir);

#[derive(Debug)]
struct Finished {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Project(folder)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Ruby::under_test(option_env!("CARGO_BIN_EXE_monoruby")).unwrap().command();
        command.args(arguments).current_dir(&self.0).env_remove("RUBYLIB").env_remove("MONORUBY_STDLIB");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str]) -> Finished {
        finish(self.command(arguments).spawn().unwrap())
    }
}

fn finish(child: Child) -> Finished {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { status: output.status, stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn run(arguments: &[&str]) -> Finished {
    Project::new(&[]).run(arguments)
}

fn run_with_input(arguments: &[&str], input: &str) -> Finished {
    let project = Project::new(&[]);
    let mut child = project.command(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    finish(child)
}

impl Finished {
    #[track_caller]
    fn is(&self, code: i32, stdout: &str, stderr: &str) {
        assert_eq!((self.status.code(), &*self.stdout, &*self.stderr), (Some(code), stdout, stderr));
    }
}

#[test]
fn words_after_the_file_belong_to_the_program() {
    let project = Project::new(&[("main.rb", "p $0, __FILE__, ARGV")]);
    let expected = "\"main.rb\"\n\"main.rb\"\n[\"-e\", \"--help\", \"-W\", \"--\", \"a\"]\n";
    project.run(&["main.rb", "-e", "--help", "-W", "--", "a"]).is(0, expected, "");
}

#[test]
fn lines_given_with_e_are_one_program() {
    run(&["-e", "x = -1", "-e", "-x.abs; p [$0, x, ARGV, __LINE__]", "a"]).is(0, "[\"-e\", -1, [\"a\"], 2]\n", "");
}

#[test]
fn program_comes_from_standard_input() {
    run_with_input(&[], "p $0, DATA.read\n__END__\nrest\n").is(0, "\"-\"\n\"rest\\n\"\n", "");
    run_with_input(&["-", "a"], "p ARGV").is(0, "[\"a\"]\n", "");
}

#[test]
fn gets_reads_the_named_files_or_standard_input() {
    let program = "print $., $_ while gets";
    Project::new(&[("a", "x\n"), ("b", "y\nz")]).run(&["-e", program, "a", "b"]).is(0, "1x\n2y\n3z", "");
    run_with_input(&["-e", program], "q\n").is(0, "1q\n", "");
}

#[test]
fn libraries_load_before_the_program() {
    let project = Project::new(&[("lib/one.rb", "puts :one"), ("more/two.rb", "puts :two"), ("last/two.rb", "")]);
    let mut command =
        project.command(&["-Ilib", "-I", "more", "-rone", "-r", "two", "-e", "puts $:.first(3).map { it[-3..] }"]);
    finish(command.env("RUBYLIB", "last").spawn().unwrap()).is(0, "one\ntwo\nlib\nore\nast\n", "");
}

#[test]
fn warning_options_set_verbose() {
    let show = "p [$VERBOSE, Warning[:deprecated]]";
    let project = Project::new(&[("show.rb", show)]);
    project.run(&["show.rb"]).is(0, "[false, false]\n", "");
    project.run(&["-w", "show.rb"]).is(0, "[true, true]\n", "");
    project.run(&["-W", "show.rb"]).is(0, "[true, true]\n", "");
    project.run(&["-W0", "show.rb"]).is(0, "[nil, false]\n", "");
    project.run(&["-W:deprecated", "show.rb"]).is(0, "[false, true]\n", "");
}

#[test]
fn version_and_help_run_nothing() {
    let description = run(&["-e", "puts RUBY_DESCRIPTION"]).stdout;
    assert!(description.starts_with("monoruby "));
    run(&["-v"]).is(0, &description, "");
    run(&["--version", "-e", "p 1"]).is(0, &description, "");
    run(&["-ve", "p $VERBOSE"]).is(0, &format!("{description}true\n"), "");
    assert!(run(&["--help"]).stdout.contains("--jit-threshold <N>"));
}

#[test]
fn bad_command_lines_fail() {
    run(&["absent.rb"]).is(1, "", "monoruby: No such file or directory -- absent.rb (LoadError)\n");
    run(&["."]).is(1, "", "monoruby: Is a directory -- . (LoadError)\n");
    for option in ["--unknown", "--jit-threshold=many"] {
        let finished = run(&[option, "-e", "p 1"]);
        assert_eq!((finished.status.code(), &*finished.stdout), (Some(1), ""));
        assert!(finished.stderr.contains(option.split('=').next().unwrap()), "{finished:?}");
    }
}

#[test]
fn syntax_error_shows_the_source() {
    let expected = "bad.rb: bad.rb:2: syntax error found (SyntaxError)\n  1 | puts 1\n> 2 | x = 1 2\n    \
                    |       ^ unexpected integer, expecting end-of-input\n\n";
    Project::new(&[("bad.rb", "puts 1\nx = 1 2")]).run(&["bad.rb"]).is(1, "", expected);
}

#[test]
fn uncaught_exception_is_reported_after_the_exit_hooks() {
    let program = "at_exit { warn $!.message }; def f = raise('boom'); print 'before'; f";
    run(&["-e", program]).is(1, "before", "boom\n-e:1:in 'Object#f': boom (RuntimeError)\n\tfrom -e:1:in '<main>'\n");
}

#[test]
fn output_survives_every_way_out() {
    for (ending, code, stderr) in
        [("exit 3", 3, ""), ("exit false", 1, ""), ("abort 'no'", 1, "no\n"), ("exit! 4", 4, "")]
    {
        let project = Project::new(&[]);
        project.run(&["-e", "print 'out'; File.open('log', 'w') << 'kept'", "-e", ending]).is(code, "out", stderr);
        assert_eq!(std::fs::read_to_string(project.0.path().join("log")).unwrap(), "kept");
    }
}

#[test]
fn exit_hook_changes_the_status() {
    run(&["-e", "at_exit { puts 1 }; at_exit { exit 5 }; END { puts 2 }"]).is(5, "2\n1\n", "");
}

#[test]
fn output_that_cannot_be_written_fails_the_program() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let project = Project::new(&[]);
    let finished = finish(project.command(&["-e", "puts 1"]).stdout(full).spawn().unwrap());
    finished.is(1, "", "monoruby: output was lost: No space left on device\n");
}

#[test]
fn closed_pipe_ends_the_program_quietly() {
    let project = Project::new(&[]);
    let mut child = project.command(&["-e", "loop { puts 'y' }"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let finished = finish(child);
    assert_eq!((finished.status.signal(), &*finished.stderr), (Some(SIGPIPE), ""));
}

/// Sends a signal to a program once it is in `work`.
fn signalled(work: &str, signal: &str) -> Finished {
    // A test runner in the background has SIGINT ignored, and its children would inherit that.
    let program = format!("trap :INT, 'DEFAULT'; begin; warn 'ready'; {work}; ensure; puts 'cleaned up'; end");
    let project = Project::new(&[]);
    let mut child = project.command(&["-e", &program]).spawn().unwrap();
    let _open_input = child.stdin.take();
    BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    run(&["-e", &format!("Process.kill :{signal}, {}", child.id())]).is(0, "", "");
    finish(child)
}

#[test]
fn ctrl_c_raises_interrupt() {
    for work in ["i = 0; i += 1 while true", "sleep", "$stdin.gets"] {
        let finished = signalled(work, "INT");
        assert_eq!((finished.status.signal(), &*finished.stdout), (Some(SIGINT), "cleaned up\n"));
        assert!(finished.stderr.lines().next().unwrap().ends_with("': Interrupt"), "{finished:?}");
    }
}

#[test]
fn termination_runs_ensure_clauses() {
    let finished = signalled("sleep", "TERM");
    assert_eq!((finished.status.signal(), &*finished.stdout, &*finished.stderr), (Some(SIGTERM), "cleaned up\n", ""));
}
