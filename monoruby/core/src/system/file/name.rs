//! File names as text. Results keep the encoding of their argument.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use monoruby_vm::{Array, Encoding, FromValue, RString, Result, Value, Vm, primitive, ruby_method, sym};

use crate::system::errno::os_error;
use crate::system::os::{FilePath, c_string, normalize, path_string, ruby_string};

struct Name {
    bytes: Vec<u8>,
    encoding: Encoding,
}

impl FromValue for Name {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Name> {
        let string = path_string(vm, value)?;
        Ok(Name { bytes: string.as_bytes(vm).to_vec(), encoding: string.encoding() })
    }
}

impl Name {
    fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.bytes))
    }

    /// As `derive`, without the `.` and `..` of an absolute path. All its leading slashes stay.
    fn derive_normal(&self, vm: &mut Vm, path: &Path) -> Result<RString> {
        let bytes = path.as_os_str().as_bytes();
        let extra_roots = bytes.iter().take_while(|&&byte| byte == b'/').count().saturating_sub(1);
        self.derive(vm, &[&bytes[..extra_roots], normalize(path).as_os_str().as_bytes()].concat())
    }

    fn derive(&self, vm: &mut Vm, bytes: &[u8]) -> Result<RString> {
        let fits = self.encoding != Encoding::US_ASCII || bytes.is_ascii();
        RString::from_bytes(vm, bytes, if fits { self.encoding } else { Encoding::UTF_8 })
    }
}

fn trim_slashes(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

/// The folder and the last component.
fn split_name(name: &[u8]) -> (&[u8], &[u8]) {
    let trimmed = trim_slashes(name);
    let start = memchr::memrchr(b'/', trimmed).map_or(0, |slash| slash + 1);
    let folder = trim_slashes(&trimmed[..start]);
    let extra_roots = folder.iter().take_while(|&&byte| byte == b'/').count().saturating_sub(1);
    match (folder, name) {
        ([], [b'/', ..]) => (b"/", if trimmed.is_empty() { b"/" } else { &trimmed[start..] }),
        ([], _) => (b".", trimmed),
        _ => (&folder[extra_roots..], &trimmed[start..]),
    }
}

/// Leading dots start no extension.
fn extension(base: &[u8]) -> &[u8] {
    let stem = &base[base.iter().take_while(|&&byte| byte == b'.').count()..];
    memchr::memrchr(b'.', stem).map_or(&[], |dot| &stem[dot..])
}

#[ruby_method("File", "basename", singleton)]
fn basename(vm: &mut Vm, _this: Value, name: Name, suffix: Option<RString>) -> Result<RString> {
    let base = split_name(&name.bytes).1;
    let suffix = suffix.map_or(&[][..], |suffix| suffix.as_bytes(vm));
    let stem = base.strip_suffix(if suffix == b".*" { extension(base) } else { suffix });
    name.derive(vm, stem.filter(|stem| !stem.is_empty()).unwrap_or(base))
}

#[ruby_method("File", "dirname", singleton)]
fn dirname(vm: &mut Vm, _this: Value, name: Name, levels: Option<i64>) -> Result<RString> {
    let levels = levels.unwrap_or(1);
    let levels = usize::try_from(levels).map_err(|_| vm.argument_error(format!("negative level: {levels}")))?;
    name.derive(vm, (0..levels.min(name.bytes.len() + 1)).fold(&name.bytes[..], |name, _| split_name(name).0))
}

#[ruby_method("File", "extname", singleton)]
fn extname(vm: &mut Vm, _this: Value, name: Name) -> Result<RString> {
    name.derive(vm, extension(split_name(&name.bytes).1))
}

#[ruby_method("File", "split", singleton)]
fn split(vm: &mut Vm, _this: Value, name: Name) -> Result<Array> {
    let (folder, base) = split_name(&name.bytes);
    let parts = [name.derive(vm, folder)?.value(), name.derive(vm, base)?.value()];
    Ok(Array::of(vm, parts))
}

#[ruby_method("File", "path", singleton)]
fn path(vm: &mut Vm, _this: Value, name: Name) -> Result<RString> {
    name.derive(vm, &name.bytes)
}

#[ruby_method("File", "join", singleton)]
fn join(vm: &mut Vm, _this: Value, parts: &[Value]) -> Result<RString> {
    let joined = join_parts(vm, &mut parts.iter().copied())?;
    joined.derive(vm, &joined.bytes)
}

fn join_parts(vm: &mut Vm, parts: &mut dyn Iterator<Item = Value>) -> Result<Name> {
    let mut joined = Name { bytes: Vec::new(), encoding: Encoding::US_ASCII };
    for (index, part) in parts.enumerate() {
        let part = match part.as_array() {
            Some(nested) => vm
                .guard_recursion(sym!("join"), part, Value::NIL, |vm| join_parts(vm, &mut nested.iter()))?
                .ok_or_else(|| vm.argument_error("recursive array"))?,
            None if part.as_string().is_some_and(|it| it.as_bytes(vm).contains(&0)) => {
                return Err(vm.argument_error("string contains null byte"));
            }
            None => Name::from_value(vm, part)?,
        };
        if index == 0 || (joined.bytes.is_ascii() && !part.bytes.is_ascii()) {
            joined.encoding = part.encoding;
        }
        if part.bytes.starts_with(b"/") {
            joined.bytes.truncate(trim_slashes(&joined.bytes).len());
        } else if index > 0 && !joined.bytes.ends_with(b"/") {
            joined.bytes.push(b'/');
        }
        joined.bytes.extend(part.bytes);
    }
    Ok(joined)
}

fn home_of(vm: &mut Vm, user: &[u8]) -> Result<PathBuf> {
    if user.is_empty() {
        return (std::env::var_os("HOME").map(PathBuf::from).or_else(std::env::home_dir))
            .ok_or_else(|| vm.argument_error("couldn't find HOME environment -- expanding '~'"));
    }
    let user = OsStr::from_bytes(user);
    // SAFETY: the name is a C string, and the entry's text is copied before any other lookup.
    let home = c_string(user).ok().and_then(|name| unsafe {
        libc::getpwnam(name.as_ptr())
            .as_ref()
            .map(|entry| OsStr::from_bytes(CStr::from_ptr(entry.pw_dir).to_bytes()).into())
    });
    home.ok_or_else(|| vm.argument_error(format!("user {} doesn't exist", user.display())))
}

#[primitive]
fn file_home(vm: &mut Vm, user: Name) -> Result<RString> {
    let home = home_of(vm, &user.bytes)?;
    ruby_string(vm, home)
}

/// `name` from `base`, or from the current folder if that is nil.
fn absolute(vm: &mut Vm, name: &Name, base: Value, expand_home: bool) -> Result<PathBuf> {
    if let Some(rest) = name.bytes.strip_prefix(b"~").filter(|_| expand_home) {
        let (user, rest) = rest.split_at(memchr::memchr(b'/', rest).unwrap_or(rest.len()));
        let mut path = home_of(vm, user)?.into_os_string();
        if !Path::new(&path).is_absolute() {
            return Err(vm.argument_error("non-absolute home"));
        }
        path.push(OsStr::from_bytes(rest));
        return Ok(path.into());
    }
    let base = match base.non_nil() {
        _ if name.path().is_absolute() => return Ok(name.path().into()),
        Some(base) => Name::from_value(vm, base).and_then(|base| absolute(vm, &base, Value::NIL, expand_home))?,
        None => std::env::current_dir().map_err(|error| os_error(vm, &error, "", "getcwd"))?,
    };
    Ok(base.join(name.path()))
}

#[ruby_method("File", "expand_path", singleton)]
fn expand_path(vm: &mut Vm, _this: Value, name: Name, base: Option<Value>) -> Result<RString> {
    let path = absolute(vm, &name, base.into(), true)?;
    name.derive_normal(vm, &path)
}

#[ruby_method("File", "absolute_path", singleton)]
fn absolute_path(vm: &mut Vm, _this: Value, name: Name, base: Option<Value>) -> Result<RString> {
    let path = absolute(vm, &name, base.into(), false)?;
    name.derive_normal(vm, &path)
}

#[ruby_method("File", "absolute_path?", singleton)]
fn is_absolute(_vm: &Vm, _this: Value, name: Name) -> bool {
    name.path().is_absolute()
}

#[ruby_method("File", "realpath", singleton)]
fn realpath(vm: &mut Vm, _this: Value, name: Name, base: Option<Value>) -> Result<RString> {
    let path = if base.is_some() { absolute(vm, &name, base.into(), false)? } else { name.path().into() };
    let real = FilePath(path).call(vm, "rb_check_realpath_internal", |path| real_path(path))?;
    name.derive(vm, real.as_os_str().as_bytes())
}

/// Unlike the system's, it lets `..` follow a file.
fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        if error.kind() != std::io::ErrorKind::NotADirectory {
            return Err(error);
        }
        path.components().try_fold(Path::new(".").canonicalize()?, |real, component| match component {
            Component::ParentDir => Ok(real.parent().map_or(real.clone(), Path::to_owned)),
            name => real.join(name).canonicalize(),
        })
    })
}

/// As `realpath`, but the last component need not exist.
#[ruby_method("File", "realdirpath", singleton)]
fn realdirpath(vm: &mut Vm, _this: Value, name: Name, base: Option<Value>) -> Result<RString> {
    fn resolve(path: &Path) -> std::io::Result<PathBuf> {
        match (path.canonicalize(), path.parent().zip(path.file_name())) {
            (Err(error), Some((folder, last))) if error.kind() == std::io::ErrorKind::NotFound => {
                match path.read_link() {
                    Ok(target) => resolve(&folder.join(target)),
                    Err(_) => Ok(folder.canonicalize()?.join(last)),
                }
            }
            (result, _) => result,
        }
    }
    let real = FilePath(absolute(vm, &name, base.into(), false)?).call(vm, "realpath_rec", |path| resolve(path))?;
    let base = base.and_then(Value::as_string).filter(|base| name.bytes.is_ascii() && !base.is_ascii());
    Name { encoding: base.map_or(name.encoding, RString::encoding), ..name }.derive(vm, real.as_os_str().as_bytes())
}
