//! `--jit-perf`: the file in which `perf report` looks up the names of generated code.

use std::cell::RefCell;
use std::fs::File;
use std::path::PathBuf;

use crate::output::{Output, WriteError};

pub struct PerfMap {
    /// The file, and the process that it is for.
    file: RefCell<(Output, u32)>,
    /// All its lines, with which a forked process starts a file of its own.
    lines: RefCell<String>,
}

fn create_file() -> Result<(Output, u32), WriteError> {
    let process = std::process::id();
    let path = PathBuf::from(format!("/tmp/perf-{process}.map"));
    // Anyone can put a link in that folder, so the file must be a new one.
    _ = std::fs::remove_file(&path);
    Ok((Output::opened(File::create_new(&path), &path)?, process))
}

impl PerfMap {
    pub fn create() -> Result<PerfMap, WriteError> {
        Ok(PerfMap { file: RefCell::new(create_file()?), lines: RefCell::default() })
    }

    pub fn add(&self, code: &[u8], name: &str) {
        let line = format!("{:x} {:x} {}\n", code.as_ptr() as usize, code.len(), name.replace('\n', " "));
        let (mut file, mut lines) = (self.file.borrow_mut(), self.lines.borrow_mut());
        *lines += &line;
        if file.1 == std::process::id() {
            file.0.write(&line);
        } else if let Ok(own) = create_file() {
            *file = own;
            file.0.write(&lines);
        }
    }

    pub fn outcome(&self) -> Result<(), WriteError> {
        self.file.borrow().0.outcome()
    }
}
