//! Putting the options into effect on a booted VM.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use monoruby_core::system::{self, ruby_string};
use monoruby_vm::{LiteralSwitches, RString, Result, Symbol, Value, Vm, sym};

use super::{Options, Separator, WarningSwitch};

impl Options {
    /// Does all that comes before the program called `name`.
    pub fn apply(&self, vm: &mut Vm, name: &str) -> Result<()> {
        vm.literal_switches =
            LiteralSwitches { frozen: self.freezes_literals, debug: self.debug || self.debugs_literals };
        // These two come before the warnings, which they would set off.
        self.set_default_encodings(vm)?;
        self.set_line_handling(vm)?;
        self.set_warnings(vm)?;
        if let Some(Ok(callers)) = self.backtrace_limit.map(usize::try_from) {
            system::limit_backtraces(vm, callers);
        }
        let arguments = self.words.get(self.lines.is_empty().into()..).unwrap_or_default();
        let arguments = if self.switches_in_arguments { define_switches(vm, arguments)? } else { arguments };
        system::set_arguments(vm, name, arguments)?;
        self.load_libraries(vm)
    }

    fn set_default_encodings(&self, vm: &mut Vm) -> Result<()> {
        let external = self.external_encoding.as_deref().or(self.source_encoding);
        for (setter, name) in
            [("default_external=", external), ("default_internal=", self.internal_encoding.as_deref())]
        {
            if let Some(name) = name {
                let (class, name) = (constant(vm, "Encoding")?, RString::new(vm, name));
                vm.send(class, Symbol::new(setter), &[name.value()])?;
            }
        }
        Ok(())
    }

    fn set_line_handling(&self, vm: &mut Vm) -> Result<()> {
        for (name, separator) in [("$/", self.line_separator), ("$\\", self.output_separator)] {
            let value = match separator {
                None => continue,
                Some(Separator::Byte(byte)) => ruby_string(vm, OsStr::from_bytes(&[byte]))?.value(),
                Some(Separator::Paragraph) => RString::new(vm, "").value(),
                Some(Separator::WholeFile) => Value::NIL,
            };
            vm.set_global(Symbol::new(name), value)?;
        }
        if let Some(pattern) = &self.field_pattern {
            let (class, pattern) = (constant(vm, "Regexp")?, ruby_string(vm, pattern)?);
            let pattern = vm.send(class, sym!("new"), &[pattern.value()])?;
            vm.set_global(sym!("$;"), pattern)?;
        }
        if let Some(extension) = &self.backup_extension {
            let (argf, extension) = (constant(vm, "ARGF")?, ruby_string(vm, extension)?);
            vm.send(argf, sym!("inplace_mode="), &[extension.value()])?;
            vm.set_global(sym!("$-i"), extension.value())?;
        }
        let switches = self.switches;
        for (name, given) in [("$-a", switches.splits), ("$-l", switches.chomps), ("$-p", switches.prints)] {
            if given {
                vm.define_global(name, |_| Ok(Value::TRUE), None);
            }
        }
        if switches.loops { system::define_line_editing(vm) } else { Ok(()) }
    }

    fn set_warnings(&self, vm: &mut Vm) -> Result<()> {
        for switch in &self.warnings {
            match switch {
                WarningSwitch::Level(0) => (vm.verbose, vm.warn_deprecated) = (Value::NIL, false),
                WarningSwitch::Level(1) => (vm.verbose, vm.warn_deprecated) = (Value::FALSE, false),
                WarningSwitch::Level(_) => (vm.verbose, vm.warn_deprecated) = (Value::TRUE, true),
                WarningSwitch::Category(name, on) => {
                    vm.send(vm.classes.warning.value(), sym!("[]="), &[Symbol::new(name).into(), (*on).into()])?;
                }
            }
        }
        if self.debug { vm.set_global(sym!("$DEBUG"), Value::TRUE) } else { Ok(()) }
    }

    fn load_libraries(&self, vm: &mut Vm) -> Result<()> {
        let inherited = std::env::var_os("RUBYLIB").unwrap_or_default();
        for folder in self.load_path.iter().cloned().chain(std::env::split_paths(&inherited)) {
            if !folder.as_os_str().is_empty() {
                system::add_load_path(vm, &folder)?;
            }
        }
        if !self.libraries.is_empty() || std::env::var_os("BUNDLER_SETUP").is_some() {
            // Libraries may use TOPLEVEL_BINDING, which comes with the first program that runs.
            monoruby::eval(vm, "")?;
        }
        if self.uses_gems != Some(false) {
            system::enable_gems(vm, self.suggests_names != Some(false))?;
        }
        self.libraries.iter().try_for_each(|library| {
            let library = ruby_string(vm, library)?;
            vm.send(vm.main, sym!("require"), &[library.value()]).map(drop)
        })
    }
}

fn constant(vm: &mut Vm, name: &str) -> Result<Value> {
    vm.get_scoped_constant(vm.classes.object.value(), Symbol::new(name))
}

/// `-s`: makes a global of each leading `-name` or `-name=value`, and returns the other arguments.
fn define_switches<'a>(vm: &mut Vm, mut arguments: &'a [OsString]) -> Result<&'a [OsString]> {
    while let Some([b'-', switch @ ..]) = arguments.first().map(|it| it.as_bytes()).filter(|it| it.len() > 1) {
        arguments = &arguments[1..];
        if switch == b"-" {
            break;
        }
        let mut parts = switch.splitn(2, |&byte| byte == b'=');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')) {
            return Err(vm.error(vm.classes.name_error, format!("invalid name for global variable - -{name}")));
        }
        let value = parts.next().map(|text| ruby_string(vm, OsStr::from_bytes(text))).transpose()?;
        vm.set_global(
            Symbol::new(&format!("${}", name.replace('-', "_"))),
            value.map_or(Value::TRUE, |it| it.value()),
        )?;
    }
    Ok(arguments)
}
