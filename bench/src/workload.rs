//! What is run: start-up, the project's own programs, and optcarrot.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace;

const MAIN_GAME: &str = "Lan_Master.nes";

pub struct Workload {
    pub name: String,
    pub folder: PathBuf,
    pub arguments: Vec<OsString>,
    /// The right output, where it is known beforehand.
    pub expected: Option<String>,
    /// Samples for each requested run; more for a workload so short that noise would swamp it.
    pub repeats: usize,
    pub environment: Vec<(&'static str, OsString)>,
    /// The argument that makes a second run report its warm time.
    pub warming: Option<&'static str>,
}

impl Workload {
    pub fn new(name: String, folder: &Path, arguments: Vec<OsString>) -> Self {
        let (folder, environment) = (folder.to_owned(), Vec::new());
        Self { name, folder, arguments, expected: None, repeats: 1, environment, warming: None }
    }

    pub fn startup() -> Self {
        let workload = Self::new("startup".to_owned(), workspace(), vec!["-e".into(), "1".into()]);
        Self { expected: Some(String::new()), repeats: 10, ..workload }
    }

    pub fn programs() -> Result<Vec<Self>> {
        let folder = workspace().join("bench/programs");
        let program = |path: PathBuf| {
            let expected = path.with_extension("out");
            let expected = Some(fs::read_to_string(&expected).with_context(|| expected.display().to_string())?);
            Ok(Self { expected, ..Self::new(name("programs", &path), &folder, vec![path.into()]) })
        };
        files(&folder, "rb")?.into_iter().map(program).collect()
    }
}

/// A checkout of optcarrot, and how to run it.
pub struct Optcarrot {
    checkout: PathBuf,
    frames: u32,
    hash_frames: bool,
}

impl Optcarrot {
    pub fn new(checkout: PathBuf, frames: u32, hash_frames: bool) -> Result<Self> {
        ensure!(checkout.join("bin/optcarrot").is_file(), "{} is not a checkout of optcarrot", checkout.display());
        Ok(Self { checkout, frames, hash_frames })
    }

    pub fn both_modes(&self) -> [Workload; 2] {
        let game = Path::new("examples").join(MAIN_GAME);
        [self.play("optcarrot/opt".into(), &["--opt"], &game), self.play("optcarrot/default".into(), &[], &game)]
    }

    /// Unpacks the games in `examples/*.zip` into `scratch`.
    pub fn other_games(&self, scratch: &Path) -> Result<Vec<Workload>> {
        for archive in files(&self.checkout.join("examples"), "zip")? {
            let mut unzip = Command::new("unzip");
            let status = unzip.arg("-qjo").arg(&archive).args(["*.nes", "-d"]).arg(scratch).status();
            ensure!(status.context("cannot run unzip")?.success(), "cannot unpack {}", archive.display());
        }
        let games = files(scratch, "nes")?.into_iter().filter(|game| !game.ends_with(MAIN_GAME));
        Ok(games.map(|game| self.play(name("games", &game), &["--opt"], &game)).collect())
    }

    fn play(&self, name: String, mode: &[&str], game: &Path) -> Workload {
        let mut arguments: Vec<OsString> = if self.hash_frames {
            vec![workspace().join("bench/frame_hashes.rb").into(), "-b".into()]
        } else {
            vec!["bin/optcarrot".into(), "-b".into(), "--print-fps-history".into()]
        };
        arguments.extend(mode.iter().map(OsString::from));
        arguments.extend(["--frames".into(), self.frames.to_string().into(), game.into()]);
        Workload::new(name, &self.checkout, arguments)
    }
}

pub fn name(group: &str, path: &Path) -> String {
    format!("{group}/{}", path.file_stem().unwrap_or_default().display()).to_lowercase()
}

pub fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension() == Some(OsStr::new(extension)));
    paths.sort();
    Ok(paths)
}
