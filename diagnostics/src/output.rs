//! Where diagnostics are written.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Unbuffered, so that what was written survives a crash, `exit!` and `fork`.
pub struct Output {
    file: Option<(File, PathBuf)>,
    /// A write happens in the middle of the program, which must go on, so its failure waits here.
    failure: Cell<Option<io::Error>>,
}

impl Output {
    pub fn stderr() -> Output {
        Output { file: None, failure: Cell::new(None) }
    }

    pub fn create(path: &Path) -> Result<Output, WriteError> {
        Output::opened(File::create(path), path)
    }

    pub fn opened(file: io::Result<File>, path: &Path) -> Result<Output, WriteError> {
        let file = file.map_err(|cause| WriteError { path: path.into(), cause })?;
        Ok(Output { file: Some((file, path.into())), failure: Cell::new(None) })
    }

    pub fn write(&self, text: &str) {
        let written = match self.file.as_ref() {
            Some((file, _)) => (&*file).write_all(text.as_bytes()),
            None => io::stderr().write_all(text.as_bytes()),
        };
        written.unwrap_or_else(|error| self.failure.set(Some(error)));
    }

    /// Whether everything has reached the file.
    pub fn outcome(&self) -> Result<(), WriteError> {
        match (self.failure.take(), &self.file) {
            (Some(cause), Some((_, path))) => Err(WriteError { path: path.clone(), cause }),
            _ => Ok(()),
        }
    }
}
