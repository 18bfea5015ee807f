//! Finding and reading the main program.

use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use monoruby_core::system::describe;

use crate::options::{Failure, Options};

pub struct Source {
    /// `$0`
    pub name: String,
    pub text: Vec<u8>,
    pub first_line: i32,
}

impl Source {
    /// What stands for the program at the prompt.
    pub fn none() -> Source {
        Source { name: "monoruby".into(), text: Vec::new(), first_line: 1 }
    }

    /// Reads the program, and adds the options on its `#!` line.
    pub fn read(options: &mut Options) -> Result<Source, Failure> {
        options.switches.inline = !options.lines.is_empty();
        if options.switches.inline {
            let text = options.lines.iter().flat_map(|line| [line.as_bytes(), b"\n"]).flatten().copied().collect();
            return Ok(Source { name: "-e".into(), text, first_line: 1 });
        }
        let mut source = Source::from_file(options)?;
        source.follow_shebang(options)?;
        Ok(source)
    }

    fn from_file(options: &Options) -> Result<Source, Failure> {
        let given = options.words.first().map_or(Path::new("-"), Path::new);
        let found = options.search_path.then(|| search_path(given)).flatten();
        let path = found.as_deref().unwrap_or(given);
        let name = path.to_string_lossy().into_owned();
        let text = if name == "-" {
            let mut text = Vec::new();
            io::stdin().read_to_end(&mut text).map(|_| text)
        } else {
            std::fs::read(path)
        };
        let text = text.map_err(|error| format!("{} -- {name} (LoadError)", describe(&error)))?;
        Ok(Source { name, text, first_line: 1 })
    }

    /// With `-x`, or a `#!` line that names some other interpreter, the program starts at the first that names Ruby.
    fn follow_shebang(&mut self, options: &mut Options) -> Result<(), Failure> {
        if !options.embedded && !self.text.starts_with(b"#!") {
            return Ok(());
        }
        let mut start = 0;
        for line in self.text.split_inclusive(|&byte| byte == b'\n') {
            if let Some(name) = line.starts_with(b"#!").then(|| position(line, b"ruby")).flatten() {
                let line = &line[name..];
                options.read_shebang(position(line, b" -").map_or(&[], |switches| &line[switches..]))?;
                self.text.drain(..start);
                return Ok(());
            }
            start += line.len();
            self.first_line += 1;
        }
        Err("no Ruby script found in input (LoadError)".into())
    }
}

fn search_path(name: &Path) -> Option<PathBuf> {
    let lists = ["RUBYPATH", "PATH"].into_iter().filter_map(std::env::var_os);
    lists.filter_map(|list| std::env::split_paths(&list).map(|folder| folder.join(name)).find(|it| it.is_file())).next()
}

fn position(text: &[u8], part: &[u8]) -> Option<usize> {
    text.windows(part.len()).position(|window| window == part)
}
