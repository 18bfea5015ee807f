//! A pattern compiled for one way of reading text.

use super::groups::Groups;
use super::oniguruma::{Charset, Compiled, Failure, Start};
use super::pattern::{IGNORE_CASE, MULTILINE};

pub(super) struct Program {
    compiled: Compiled,
}

impl Program {
    pub fn new(text: &[u8], charset: Charset, options: u8) -> Result<Program, String> {
        Ok(Program { compiled: Compiled::new(text, charset, options & IGNORE_CASE != 0, options & MULTILINE != 0)? })
    }

    pub fn names(&self) -> Vec<(Vec<u8>, Vec<usize>)> {
        self.compiled.names()
    }

    pub fn warnings(&self) -> &[String] {
        &self.compiled.warnings
    }

    pub fn run(&self, text: &[u8], start: Start, budget: u64, groups: &mut Groups) -> Result<Option<usize>, Failure> {
        self.compiled.run(text, start, budget, groups)
    }
}
