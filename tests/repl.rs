//! The prompt, driven through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};

use nix::pty::{Winsize, openpty};
use nix::sys::termios::{LocalFlags, tcgetattr};

use crate::Project;

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

struct Session {
    child: Child,
    terminal: File,
    output: Receiver<Vec<u8>>,
    unread: String,
}

impl Session {
    fn start(project: &Project) -> Session {
        let pty = openpty(&Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let mut command = project.command(&[]);
        command.env("XDG_STATE_HOME", project.0.path()).env("TERM", "xterm");
        command.stdin(pty.slave.try_clone().unwrap()).stdout(pty.slave.try_clone().unwrap()).stderr(pty.slave);
        let master = pty.master.as_raw_fd();
        let control_terminal = move || {
            // SAFETY: these take only integers.
            _ = unsafe { (libc::close(master), libc::setsid(), libc::ioctl(0, libc::TIOCSCTTY, 0)) };
            // A shell ignores Ctrl-C for a job in the background, and that would be inherited.
            // SAFETY: the default action is no function.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: the closure makes only system calls, which is allowed between `fork` and `exec`.
        let child = unsafe { command.pre_exec(control_terminal) }.spawn().unwrap();

        let terminal = File::from(pty.master);
        let (mut screen, (sender, output)) = (terminal.try_clone().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut session = Session { child, terminal, output, unread: String::new() };
        session.expect(">> ");
        session
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.terminal.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn expect(&mut self, text: &str) -> &mut Self {
        while !self.unread.contains(text) {
            let more = self.output.recv_timeout(harness::time_limit().unwrap());
            self.unread +=
                &String::from_utf8_lossy(&more.unwrap_or_else(|_| panic!("no {text:?} in {:?}", self.unread)));
        }
        self.unread.drain(..self.unread.find(text).unwrap() + text.len());
        self
    }

    fn answers(&mut self, keys: &str, answer: &str) {
        self.press(keys).press("\r").expect(answer).expect(">> ");
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn entries_span_lines_and_keep_their_locals() {
    let project = Project::new(&[]);
    let mut session = Session::start(&project);
    session.answers("width = 6", "=> 6");
    session.answers("def area(side)\rside *\r7\rend", "=> :area");
    session.answers("area(width)", "=> 42");
    session.answers("_ + width /2", "=> 45");
    assert_eq!(session.press(CTRL_D).child.wait().unwrap().code(), Some(0));
}

#[test]
fn errors_and_ctrl_c_leave_it_running() {
    let project = Project::new(&[]);
    let mut session = Session::start(&project);
    session.answers("kept = 2 * 4; 1 / 0", "(repl):1:in 'Integer#/'");
    session.answers("1 )", "SyntaxError");
    session.answers("def deep = deep; deep", "SystemStackError");
    session.answers("BasicObject.new", "NoMethodError");
    session.press("[1,\rdropped").expect("dropped").press(CTRL_C).expect(">> ");
    session.press("puts 'spin' * 2; loop { }\r").expect("spinspin").press(CTRL_C).expect("Interrupt").expect(">> ");
    session.answers("kept", "=> 8");
    assert_eq!(session.press("exit 5\r").child.wait().unwrap().code(), Some(5));
}

#[test]
fn tab_completes_locals_methods_and_constants() {
    let project = Project::new(&[]);
    let mut session = Session::start(&project);
    session.answers("greeting = 'hello'", "=> \"hello\"");
    session.answers("greet\t.byteind\t('l')", "=> 2");
    session.answers("Floa\t::INFI\t", "=> Infinity");
    session.answers("12.pre\t", "=> 11");
}

#[test]
fn threads_run_while_it_waits_for_keys() {
    let project = Project::new(&[]);
    let mut session = Session::start(&project);
    session.answers("Thread.new { sleep 0.01 until File.exist?('go'); puts 'went' * 2 }; 1", "=> 1");
    std::fs::write(project.0.path().join("go"), "").unwrap();
    session.expect("wentwent");
}

#[test]
fn history_outlives_the_session() {
    let project = Project::new(&[]);
    Session::start(&project).answers("[20,\r3].sum", "=> 23");
    Session::start(&project).answers(UP, "=> 23");
}

#[test]
fn termination_at_the_prompt_restores_the_terminal() {
    let project = Project::new(&[]);
    let mut session = Session::start(&project);
    // SAFETY: the process is our child, and has not been waited for.
    unsafe { libc::kill(session.child.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!(session.child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert!(tcgetattr(&session.terminal).unwrap().local_flags.contains(LocalFlags::ECHO | LocalFlags::ICANON));
}
