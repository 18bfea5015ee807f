//! `RbConfig`. RubyGems, Bundler and mkmf find their folders through it, so it starts as the installed CRuby's.

use monoruby_vm::{RString, Result, Vm, primitive};

use super::installation::installation;
use super::search::{Feature, Source};
use crate::system::os::ruby_string;
use crate::system::startup::run_deferred;

pub fn define(vm: &mut Vm) -> Result<()> {
    if let Some(folder) = installation(vm).as_ref().ok().and_then(|it| it.machine_library.as_ref()) {
        super::run(vm, &Feature { path: folder.join("rbconfig.rb"), source: Source::File }, None, None)?;
    }
    run_deferred(vm, "rbconfig", |_| {})
}

#[primitive]
fn load_standard_library_folder(vm: &mut Vm) -> Result<Option<RString>> {
    installation(vm).as_ref().ok().map(|it| ruby_string(vm, &it.library)).transpose()
}
