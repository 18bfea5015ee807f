//! The options that come from CRuby. Expected output is CRuby 4.0's, but for the name in front of an error.

use super::{Project, finish, run, run_with_input};

#[test]
fn n_and_p_run_the_program_for_each_line() {
    run_with_input(&["-ne", "print if $. == 2 # comment"], "a\nb\nc\n").is(0, "b\n", "");
    run_with_input(&["-pe", "next if $. == 1; break if $. == 3; $_ = $_.upcase"], "a\nb\nc\n").is(0, "B\n", "");
    run_with_input(&["-pe", "gsub(/(a)/) { $1 * 2 }; sub('b', 'c'); chomp; chop"], "abb!\n").is(0, "aacb", "");
    run_with_input(&["-pe", ""], "a\n").is(0, "a\n", "");
}

#[test]
fn begin_and_end_blocks_run_once_around_the_loop() {
    let program = "BEGIN { sum = 0 }; sum += $_.to_i; END { p sum }; BEGIN { p __LINE__ }";
    run_with_input(&["-ne", program], "1\n2\n").is(0, "1\n3\n", "");
}

#[test]
fn separators_shape_lines_and_fields() {
    run_with_input(&["-lanF:", "-e", "print $F.inspect"], "a:b\nc\n").is(0, "[\"a\", \"b\"]\n[\"c\"]\n", "");
    run_with_input(&["-wane", "p $F"], "a b\n").is(0, "[\"a\", \"b\"]\n", "");
    run_with_input(&["-0777ne", "p $_"], "a\n\nb\n").is(0, "\"a\\n\\nb\\n\"\n", "");
    run_with_input(&["-00", "-ne", "p $_"], "a\n\n\nb\n").is(0, "\"a\\n\\n\"\n\"b\\n\"\n", "");
    run_with_input(&["-l", "-0pe", ""], "a\0b\0").is(0, "a\nb\n", "");
}

#[test]
fn i_edits_files_in_place() {
    let project = Project::new(&[("a", "x\n"), ("b", "y\n")]);
    project.run(&["-pi.bak", "-e", "$_.upcase!", "a", "b"]).is(0, "", "");
    project.run(&["-i", "-e", "print ARGF.read * 2", "b"]).is(0, "", "");
    let show = "puts Dir['*'].map { it + ' ' + File.read(it) }";
    project.run(&["-e", show]).is(0, "a X\na.bak x\nb Y\nY\nb.bak y\n", "");
}

#[test]
fn c_only_checks_syntax() {
    run(&["-ce", "exit 3"]).is(0, "Syntax OK\n", "");
    assert_eq!(run(&["-ce", "1 2"]).status.code(), Some(1));
}

#[test]
fn x_finds_the_program_and_its_options_inside_other_text() {
    let letter = "Dear all,\n#!/bin/ruby -l\nprint __LINE__\nprint DATA.read\n__END__\ndata";
    let project = Project::new(&[("mail/letter", letter), ("plain", "p 1")]);
    project.run(&["-xmail", "letter"]).is(0, "3\ndata\n", "");
    project.run(&["-x", "plain"]).is(1, "", "monoruby: no Ruby script found in input (LoadError)\n");
}

#[test]
fn s_makes_globals_of_switches() {
    run(&["-se", "p [$a, $b_c, ARGV]", "--", "-a", "-b-c=1=2", "--", "-d"]).is(0, "[true, \"1=2\", [\"-d\"]]\n", "");
}

#[test]
fn program_is_found_through_a_folder_or_the_path() {
    let project = Project::new(&[("bin/tool", "p $0")]);
    project.run(&["-C", "bin", "tool"]).is(0, "\"tool\"\n", "");
    finish(project.command(&["-S", "tool"]).env("RUBYPATH", "bin").spawn().unwrap()).is(0, "\"bin/tool\"\n", "");
    project.run(&["-Cabsent"]).is(1, "", "monoruby: Can't chdir to absent (fatal)\n");
}

#[test]
fn encodings_are_set_once() {
    let show = "print __ENCODING__, ' ', Encoding.default_external, ' ', Encoding.default_internal";
    run(&["-Ke", "-Ue", show]).is(0, "EUC-JP EUC-JP UTF-8", "");
    run(&["--encoding", "ascii:euc-jp", "-e", show]).is(0, "UTF-8 US-ASCII EUC-JP", "");
    run(&["-E:ascii", "-U"]).is(1, "", "monoruby: default_internal already set to ascii (RuntimeError)\n");
}

#[test]
fn rubyopt_yields_to_the_command_line() {
    let with = |rubyopt, option| {
        let project = Project::new(&[]);
        finish(project.command(&[option, "-e", "p $VERBOSE"]).env("RUBYOPT", rubyopt).spawn().unwrap())
    };
    with(" w  --yjit ", "--jit").is(0, "true\n", "");
    with("-w", "-W0").is(0, "nil\n", "");
    with("-w", "--disable=gems,rubyopt").is(0, "false\n", "");
    with("-n", "--verbose").is(1, "", "monoruby: invalid switch in RUBYOPT: -n (RuntimeError)\n");
}

#[test]
fn backtrace_limit_shortens_the_report() {
    let program = "raise RuntimeError, 'no', %w[a b c d]";
    run(&["--backtrace-limit=1", "-e", program]).is(1, "", "a: no (RuntimeError)\n\tfrom b\n\t ... 2 levels...\n");
    run(&["--backtrace-limit=2", "-e", program]).is(1, "", "a: no (RuntimeError)\n\tfrom b\n\tfrom c\n\tfrom d\n");
}
