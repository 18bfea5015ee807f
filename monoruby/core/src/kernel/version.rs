//! The constants that say which Ruby this is.

use monoruby_vm::{Encoding, RString, Value, Vm};

const LANGUAGE_VERSION: &str = "4.0.6";
const ENGINE: &str = "monoruby";
const ENGINE_VERSION: &str = env!("CARGO_PKG_VERSION");
const RELEASE_DATE: &str = "2027-01-02";

pub(super) fn define(vm: &mut Vm) {
    let platform = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    let description = format!("{ENGINE} {ENGINE_VERSION} (ruby {LANGUAGE_VERSION}) [{platform}]");
    let texts = [
        ("VERSION", LANGUAGE_VERSION),
        ("ENGINE", ENGINE),
        ("ENGINE_VERSION", ENGINE_VERSION),
        ("RELEASE_DATE", RELEASE_DATE),
        ("REVISION", ENGINE_VERSION),
        ("COPYRIGHT", "monoruby - Copyright (C) the monoruby authors"),
        ("PLATFORM", platform.leak()),
        ("DESCRIPTION", description.leak()),
    ];
    let ruby = vm.define_module("Ruby");
    let texts = texts.map(|(name, text)| (name, RString::from_static(vm, text.as_bytes(), Encoding::US_ASCII).value()));
    for (name, value) in texts.into_iter().chain([("PATCHLEVEL", Value::fixnum(0))]) {
        vm.define_constant(ruby, name, value.freeze());
        vm.define_constant(vm.classes.object, &format!("RUBY_{name}"), value);
    }
}
