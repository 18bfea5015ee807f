//! Finding the installed CRuby 4.0 whose pure-Ruby standard library and gems this Ruby shares.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use monoruby_vm::{NativeData, Vm};

use super::expand;

const LIBRARY_VERSION: &str = "4.0.0";

/// A file that the standard library has had since 4.0.
const VERSION_MARK: &str = "set/subclass_compatible.rb";

/// Prints what [`Installation::ask`] reads. It stops at once on monoruby, which would otherwise ask in turn.
const QUESTION: &str = r#"exit 1 unless RUBY_ENGINE == "ruby"
require "rbconfig"
print [RUBY_VERSION, *RbConfig::CONFIG.values_at("rubylibdir", "archdir"), *$LOAD_PATH].join("\0")"#;

pub struct Installation {
    /// `rubylibdir`
    pub library: PathBuf,
    /// `archdir`, which holds `rbconfig.rb`.
    pub machine_library: Option<PathBuf>,
    /// CRuby's initial `$LOAD_PATH`.
    pub load_path: Vec<PathBuf>,
}

/// Why there is none, as the end of a LoadError's message.
type Advice = String;

#[derive(Default)]
struct Search(Option<&'static Result<Installation, Advice>>);

impl NativeData for Search {}

/// Looks for it the first time.
pub fn installation(vm: &mut Vm) -> &'static Result<Installation, Advice> {
    vm.state::<Search>().0.get_or_insert_with(|| Box::leak(Box::new(find())))
}

fn find() -> Result<Installation, Advice> {
    if let Some(folder) = env::var_os("MONORUBY_STDLIB").filter(|folder| !folder.is_empty()) {
        return Installation::at(&expand(folder.as_ref())).ok_or_else(|| {
            format!(
                "MONORUBY_STDLIB is {}, which is not Ruby 4.0's standard library: install CRuby 4.0 and name its \
                 lib/ruby/{LIBRARY_VERSION}",
                folder.display()
            )
        });
    }
    let mut others = String::new();
    for ruby in rubies_on_path() {
        match Installation::beside(&ruby).map_or_else(|| Installation::ask(&ruby), Ok) {
            Ok(installation) => return Ok(installation),
            Err(Some(version)) if others.is_empty() => others = format!("; {} is Ruby {version}", ruby.display()),
            Err(_) => {}
        }
    }
    Err(format!(
        "for the standard library, install CRuby 4.0 and put it on PATH, or set MONORUBY_STDLIB to its \
         lib/ruby/{LIBRARY_VERSION}{others}"
    ))
}

/// Debian's `ruby4.0` stays when `ruby` is made a link to monoruby. Relative folders are passed over, so that the
/// working folder cannot choose a program to run.
fn rubies_on_path() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let folders = folders.into_iter().filter(|folder| folder.is_absolute());
    folders.flat_map(|folder| ["ruby", "ruby4.0"].map(|name| folder.join(name))).filter(|ruby| ruby.is_file())
}

impl Installation {
    /// The installation around a standard library, laid out as `make install` leaves it.
    fn at(library: &Path) -> Option<Self> {
        let library = library.canonicalize().ok().filter(|library| library.join(VERSION_MARK).is_file())?;
        let version = library.file_name()?.as_bytes();
        if version.first().is_some_and(u8::is_ascii_digit) && !version.starts_with(b"4.0.") {
            return None;
        }
        let names = library.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let platform = names
            .filter(|name| name.to_string_lossy().contains("-linux"))
            .find(|name| library.join(name).join("rbconfig.rb").is_file());
        let with_platform = |folder: PathBuf| {
            let inner = platform.as_ref().map(|platform| folder.join(platform));
            [folder].into_iter().chain(inner)
        };
        let additions = ["site_ruby", "vendor_ruby"].map(|name| library.with_file_name(name));
        let additions = additions.into_iter().flat_map(|it| with_platform(it.join(LIBRARY_VERSION)).chain([it]));
        Some(Self {
            load_path: additions.chain(with_platform(library.clone())).collect(),
            machine_library: platform.map(|platform| library.join(platform)),
            library,
        })
    }

    /// The usual layout needs no process. The link itself counts too, since monoruby may have taken CRuby's place.
    fn beside(ruby: &Path) -> Option<Self> {
        [ruby.canonicalize().ok()?, ruby.to_owned()].iter().find_map(|ruby| {
            let library = ruby.parent()?.with_file_name("lib").join("ruby").join(LIBRARY_VERSION);
            Self::at(&library).filter(|found| found.machine_library.is_some())
        })
    }

    /// Only running it tells what a version manager's shim selects, or where a distribution has put things. The
    /// error holds the version of a CRuby that is not 4.0.
    fn ask(ruby: &Path) -> Result<Self, Option<String>> {
        let mut command = Command::new(ruby);
        command.args(["--disable-gems", "-e", QUESTION]).env_remove("RUBYOPT").env_remove("RUBYLIB");
        let answer = command.stdin(Stdio::null()).output().ok().filter(|it| it.status.success()).ok_or(None)?.stdout;
        let fields: Vec<_> = answer.split(|&byte| byte == 0).map(OsStr::from_bytes).collect();
        let [version, library, machine_library, load_path @ ..] = &fields[..] else { return Err(None) };
        if !version.as_bytes().starts_with(b"4.0.") {
            return Err(Some(version.display().to_string()));
        }
        let load_path = load_path.iter().map(PathBuf::from).collect();
        Ok(Self { library: library.into(), machine_library: Some(machine_library.into()), load_path })
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.load_path.iter().any(|folder| file.starts_with(folder))
    }
}
