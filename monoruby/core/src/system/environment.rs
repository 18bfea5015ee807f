//! The process's environment. ENV's methods are in `startup/deferred/environment.rb`.

use std::env;
use std::ffi::{OsStr, OsString};

use monoruby_vm::{Array, Encoding, FromValue, RString, Result, Value, Vm, primitive, sym};

use super::errno::os_error;
use super::os::{os_string, without_resolver};
use crate::text::encoding::{default_internal, encoding_object};

fn checked_text(vm: &mut Vm, value: Value, role: &str) -> Result<OsString> {
    let text = RString::from_value(vm, value)?;
    let problem = match text.encoding() {
        encoding if !encoding.is_ascii_compatible() => format!("ASCII incompatible encoding: {}", encoding.name()),
        _ if text.as_bytes(vm).contains(&0) => "contains null byte".into(),
        _ => return Ok(os_string(text, vm)),
    };
    Err(vm.argument_error(format!("bad environment variable {role}: {problem}")))
}

/// The environment is in the locale's encoding, whatever the default for files is.
fn frozen_text(vm: &mut Vm, text: &OsStr) -> Result<Value> {
    let text = RString::from_bytes(vm, text.as_encoded_bytes(), Encoding::UTF_8)?.value();
    let Some(internal) = default_internal(vm) else { return Ok(text.freeze()) };
    let internal = encoding_object(vm, internal);
    let converted = vm.send(text, sym!("encode"), &[internal]);
    converted.or_else(|raised| vm.rescue(raised, vm.classes.standard_error).map(|_| text)).map(Value::freeze)
}

#[primitive]
fn env_get(vm: &mut Vm, name: Value) -> Result<Option<Value>> {
    let value = env::var_os(checked_text(vm, name, "name")?);
    value.map(|value| frozen_text(vm, &value)).transpose()
}

/// Nil removes the variable.
#[primitive]
fn env_set(vm: &mut Vm, name: Value, value: Value) -> Result<()> {
    let name = checked_text(vm, name, "name")?;
    let value = value.non_nil().map(|value| checked_text(vm, value, "value")).transpose()?;
    if name == "TZ" {
        super::time::forget_local_zone(vm);
    }
    let is_valid = !name.is_empty() && !name.as_encoded_bytes().contains(&b'=');
    match value {
        // SAFETY: no other native thread reads the environment now, and nothing holds a pointer into the environment.
        Some(value) if is_valid => without_resolver(|| unsafe { env::set_var(name, value) }),
        // SAFETY: as above.
        None if is_valid => without_resolver(|| unsafe { env::remove_var(name) }),
        Some(_) => {
            let error = std::io::Error::from_raw_os_error(libc::EINVAL);
            return Err(os_error(vm, &error, "", &format!("setenv({})", name.display())));
        }
        None => {}
    }
    Ok(())
}

#[primitive]
fn env_names(vm: &mut Vm) -> Result<Array> {
    let names = Array::new(vm);
    for (name, _) in env::vars_os() {
        let name = frozen_text(vm, &name)?;
        names.push(vm, name)?;
    }
    Ok(names)
}
