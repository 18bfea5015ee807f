//! Which names are well formed for each kind of variable.

use monoruby_vm::{Encoding, FromValue, Result, Symbol, Value, Vm, sym};

#[derive(Clone, Copy)]
pub(super) enum NameKind {
    Local,
    Attribute,
    Constant,
    InstanceVariable,
    ClassVariable,
}

fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii())
}

fn starts_with_capital(name: Symbol) -> bool {
    let first = name.bytes().utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    // A title-case letter is neither upper nor lower case, but has a lower-case form.
    first.is_some_and(|it| (it.is_ascii() || name.encoding() == Encoding::UTF_8) && !it.to_lowercase().eq([it]))
}

impl NameKind {
    pub(super) fn allows(self, name: Symbol) -> bool {
        let bytes = name.bytes();
        match self {
            NameKind::Local => is_identifier(bytes) && !starts_with_capital(name),
            NameKind::Attribute => is_identifier(bytes),
            NameKind::Constant => is_identifier(bytes) && starts_with_capital(name),
            NameKind::InstanceVariable => bytes.strip_prefix(b"@").is_some_and(is_identifier),
            NameKind::ClassVariable => bytes.strip_prefix(b"@@").is_some_and(is_identifier),
        }
    }

    /// The name as a Symbol, or a NameError about `receiver`.
    pub(super) fn check(self, vm: &mut Vm, receiver: impl Into<Value>, given: impl Into<Value>) -> Result<Symbol> {
        let (receiver, given) = (receiver.into(), given.into());
        let name = Symbol::from_value(vm, given)?;
        if self.allows(name) {
            return Ok(name);
        }
        let message = match self {
            NameKind::Local => format!("wrong local variable name '{name}' for {}", vm.default_to_s(receiver)),
            NameKind::Attribute => format!("invalid attribute name '{name}'"),
            NameKind::Constant => format!("wrong constant name {name}"),
            NameKind::InstanceVariable => format!("'{name}' is not allowed as an instance variable name"),
            NameKind::ClassVariable => format!("'{name}' is not allowed as a class variable name"),
        };
        Err(vm.error_with(vm.classes.name_error, message, &[(sym!("%name"), given), (sym!("%receiver"), receiver)]))
    }
}

/// `name` with text before and after it, in its own encoding.
pub(super) fn affixed(prefix: &str, name: Symbol, suffix: &str) -> Symbol {
    Symbol::from_bytes(&[prefix.as_bytes(), name.bytes(), suffix.as_bytes()].concat(), name.encoding())
}
