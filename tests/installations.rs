//! Finding CRuby's standard library. The installations here are mock-ups, so these tests need no CRuby.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::{Finished, Project, finish};

/// A `ruby` that answers as CRuby `version` would, with its library in `share/ruby` as on Fedora.
fn shim(version: &str) -> String {
    format!(
        "#!/bin/sh\nlibrary=${{0%/*/*}}/share/ruby\nprintf '%s\\0%s\\0%s\\0%s' {version} $library $library $library\n"
    )
}

fn project() -> Project {
    let project = Project::new(&[
        ("usual/bin/ruby", ""),
        ("usual/lib/ruby/4.0.0/set/subclass_compatible.rb", ""),
        ("usual/lib/ruby/4.0.0/x86_64-linux/rbconfig.rb", ""),
        ("usual/lib/ruby/4.0.0/x86_64-linux/compiled.so", ""),
        ("usual/lib/ruby/4.0.0/found.rb", "puts :usual"),
        ("old/lib/ruby/3.4.0/found.rb", "puts :old"),
        ("old/shims/ruby", &shim("3.4.7")),
        ("managed/shims/ruby", &shim("4.0.1")),
        ("managed/share/ruby/found.rb", "puts :managed"),
        ("linked/bin/.keep", ""),
    ]);
    for shim in ["old/shims/ruby", "managed/shims/ruby"] {
        std::fs::set_permissions(project.0.path().join(shim), PermissionsExt::from_mode(0o755)).unwrap();
    }
    project
}

/// The program sets PATH itself, since an emulator may have to be found on the real one.
fn run_with_path(project: &Project, folders: &str, program: &str) -> Finished {
    let set_path = format!("ENV['PATH'] = %w[{folders}].map {{ File.expand_path(it) }}.join(':')");
    project.run(&["--disable-gems", "-e", &set_path, "-e", program])
}

#[test]
fn the_first_cruby_4_on_path_is_used() {
    let project = project();
    run_with_path(&project, "usual/bin managed/shims", "require 'found'").is(0, "usual\n", "");
    run_with_path(&project, "old/shims managed/shims usual/bin", "require 'found'").is(0, "managed\n", "");
    run_with_path(&project, "usual/bin", "puts $:.last(2).map { File.basename(it) }").is(
        0,
        "4.0.0\nx86_64-linux\n",
        "",
    );
}

#[test]
fn a_ruby_that_links_to_monoruby_is_passed_over_but_its_place_is_not() {
    let project = project();
    let link = |name: &str| symlink(env!("CARGO_BIN_EXE_monoruby"), project.0.path().join(name)).unwrap();
    link("linked/bin/ruby");
    assert_eq!(run_with_path(&project, "linked/bin managed/shims", "require 'found'").stdout, "managed\n");
    std::fs::remove_file(project.0.path().join("usual/bin/ruby")).unwrap();
    link("usual/bin/ruby");
    run_with_path(&project, "usual/bin", "require 'found'").is(0, "usual\n", "");
}

#[test]
fn the_variable_names_the_library() {
    let project = project();
    let run = |folder| finish(project.command(&["-rfound", "-e1"]).env("MONORUBY_STDLIB", folder).spawn().unwrap());
    run("usual/lib/ruby/4.0.0").is(0, "usual\n", "");
    let advice = "MONORUBY_STDLIB is old/lib/ruby/3.4.0, which is not Ruby 4.0's standard library: install CRuby 4.0";
    assert!(run("old/lib/ruby/3.4.0").stderr.contains(advice));
}

#[test]
fn without_one_the_error_says_what_to_install() {
    let project = project();
    let advice = "cannot load such file -- found (for the standard library, install CRuby 4.0";
    assert!(run_with_path(&project, "", "require 'found'").stderr.contains(advice));
    let other_version = run_with_path(&project, "old/shims", "require 'found'").stderr;
    assert!(
        other_version.contains(advice) && other_version.contains("old/shims/ruby is Ruby 3.4.7"),
        "{other_version}"
    );
    run_with_path(&project, "", "p %w[set thread stringio rbconfig].map { require it }").is(
        0,
        "[false, false, true, true]\n",
        "",
    );
}

#[test]
fn a_c_extension_is_refused_with_its_gems_name() {
    let project = Project::new(&[("gems/speedy-1.2/lib/speedy/core.so", "")]);
    let stderr = project.run(&["-Igems/speedy-1.2/lib", "-rspeedy/core", "-e1"]).stderr;
    let reason = "core.so (speedy-1.2 needs a C extension, and monoruby does not implement CRuby's C API) (LoadError)";
    assert!(stderr.contains(reason), "{stderr}");
}

#[test]
fn gems_can_be_disabled() {
    let project = Project::new(&[]);
    let program = "p defined?(Gem), respond_to?(:gem, true), $\".grep(/rubygems/)";
    project.run(&["-e", program]).is(0, "\"constant\"\ntrue\n[]\n", "");
    project.run(&["--disable-gems", "-e", program]).is(0, "nil\nfalse\n[]\n", "");
}
