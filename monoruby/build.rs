//! Compiles the Ruby files under `startup/` to one bytecode image, so that start-up parses nothing.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use monoruby_compiler::{Instrumentation, LiteralSwitches, Options, Unit};

/// Files run in the order of their paths.
fn ruby_files(folder: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort();
    for path in entries {
        if path.is_dir() {
            ruby_files(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "rb") {
            found.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../startup");
    let root = Path::new("../startup").canonicalize()?;
    let mut paths = Vec::new();
    ruby_files(&root, &mut paths)?;
    let (mut image, mut table) = (Vec::new(), String::new());
    for file in paths {
        let path = format!("<internal:{}>", file.strip_prefix(&root)?.with_extension("").display());
        let options = Options {
            path: &path,
            first_line: 1,
            kind: Unit::Required,
            encoding: None,
            literals: LiteralSwitches::NONE,
            instrumentation: Instrumentation::NONE,
            builtin: true,
            stack_limit: 0,
        };
        match monoruby_compiler::compile(&fs::read(&file)?, &options) {
            Ok(mut compiled) => {
                writeln!(table, "({path:?}, {}, include_bytes!({file:?})),", compiled.function.encode(&mut image))?
            }
            Err(error) => error.message.lines().for_each(|line| println!("cargo::error={line}")),
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("startup.bin"), image)?;
    fs::write(out.join("startup.rs"), format!("&[{table}]"))?;
    Ok(())
}
