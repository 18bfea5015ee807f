//! Running out of memory, closed streams, and the report of an internal fault.

use std::os::unix::process::ExitStatusExt;

use crate::run;

/// Each step keeps a little more memory. The loop ends, so a limit that is not enforced only fails the test.
#[cfg(not(feature = "gc-stress"))]
#[test]
fn running_out_of_memory_can_be_rescued_again_and_again() {
    let program = "
        Process.setrlimit(:DATA, 200 << 20)
        def fill(steps)
          kept = Array.new(1000)
          steps.times { |step| kept[step % 1000] = [kept[step % 1000], yield(step)] }
        rescue NoMemoryError => error
          kept.clear
          puts error.message
        end
        large = 2**100_000
        2.times do
          fill(20_000_000) { Object.new }
          fill(50_000) { large + it }
          fill(5_000) { 'x' * 100_000 }
        end";
    for mode in ["--no-jit", "--jit-threshold=2"] {
        run(&[mode, "-e", program]).is(0, &"failed to allocate memory\n".repeat(6), "");
    }
}

#[cfg(not(feature = "gc-stress"))]
#[test]
fn work_on_one_huge_value_is_refused_when_there_is_no_room() {
    let program = r#"
        text, number = "\1" * 20_000_000, 1 << 2**28
        Process.setrlimit(:DATA, 160 << 20)
        [-> { text.inspect }, -> { text.dump }, -> { text.tr("\1", "é") }, -> { Array.new(9) { number + it } }].each do
          it.call
        rescue NoMemoryError
          print "refused "
        end"#;
    run(&["-e", program]).is(0, &"refused ".repeat(4), "");
}

/// The heap's reservation shrinks to fit the limit, so here it is the reservation that fills.
#[cfg(not(feature = "gc-stress"))]
#[test]
fn filling_the_address_space_can_be_rescued_again() {
    let child = "
        2.times do
          kept = Array.new(100)
          10_000_000.times { kept[it % 100] = [kept[it % 100], 1, 2, 3, 4, 5, 6] }
        rescue NoMemoryError
          kept.clear
          print 'refused '
        end";
    let parent = "system(RbConfig.ruby, '-e', ARGV[0], rlimit_as: 500 << 20)";
    run(&["-e", parent, child]).is(0, "refused refused ", "");
}

#[test]
fn a_full_disk_can_be_rescued() {
    run(&["-e", "p((File.write('/dev/full', 'a') rescue $!.class))"]).is(0, "Errno::ENOSPC\n", "");
}

#[test]
fn writing_to_a_stream_that_the_parent_closed_raises() {
    let child = "p((STDERR.puts('lost') rescue $!.class), STDIN.read)";
    run(&["-e", "system(RbConfig.ruby, '-e', ARGV[0], in: :close, err: :close)", child]).is(
        0,
        "Errno::EPIPE\n\"\"\n",
        "",
    );
}

#[test]
fn a_fault_shows_where_ruby_was_and_how_to_run_without_the_jit() {
    let program = "Process.setrlimit(:CORE, 0); print 'kept'; def crash = Process.kill(:SEGV, $$); crash";
    let finished = run(&["-e", program]);
    assert_eq!((finished.status.signal(), &*finished.stdout), (Some(libc::SIGSEGV), "kept"));
    for part in ["internal fault (SIGSEGV)", "monoruby --no-jit", "from -e:1:in 'Object#crash'"] {
        assert!(finished.stderr.contains(part), "{}", finished.stderr);
    }
}
