//! The options that show what the JIT did. The page's behaviour in a browser is in `report_page.rs`.

use super::{Finished, Project};

const CHANNELS: &str = "\
class Pulse; def sample = 1; end
class Noise; def sample = 2; end
def mix(channel) = channel.sample + 1
5000.times { mix(Pulse.new) }
5000.times { mix(Noise.new) }
";
const HOT_LOOP: &str = "i = 0\ni += 1 while i < 100_000\nputs i\n";
const UNWINDS: &str =
    "def swallow\n  yield\nensure\n  return 1\nend\ndef leave = swallow { break 2 }\n40_000.times { leave }\n";

fn run(flags: &[&str], program: &str) -> Finished {
    Project::new(&[("main.rb", program)]).run(&[flags, &["main.rb"]].concat())
}

impl Finished {
    /// Asserts that one line of standard error has all of `parts`.
    #[track_caller]
    fn says(&self, parts: &[&str]) -> &Finished {
        let has_all = |line: &str| parts.iter().all(|part| line.contains(part));
        assert!(self.stderr.lines().any(has_all), "no line with {parts:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    fn has_status(&self, code: i32) -> &Finished {
        assert_eq!(self.status.code(), Some(code), "{}", self.stderr);
        self
    }
}

#[test]
fn log_names_each_event_and_its_cause() {
    let main = format!("{CHANNELS}load 'patch.rb'\n");
    let project = Project::new(&[("main.rb", &main), ("patch.rb", "class Integer\n\n  def +(other) = 0\nend\n")]);
    (project.run(&["--jit-log", "-W0", "main.rb"]).has_status(0))
        .says(&["compile    Object#mix at main.rb:3:1"])
        .says(&["exit       Object#mix at main.rb:3:28: receiver was Noise, expected Pulse"])
        .says(&["invalidate Object#mix", "exits", "at main.rb:3:28: receiver was Noise, expected Pulse"])
        .says(&["invalidate ", "Integer#+ redefined at", "patch.rb:3"]);
    run(&["--jit-log"], RECOMPILES).says(&["recompile ", "constant LIMIT changed at main.rb:4"]);
}

#[test]
fn nothing_is_compiled_while_lines_are_traced() {
    let program = "def heat = 5000.times { it + 1 }
        heat
        TracePoint.new(:line) {}.enable { warn 'on'; heat; warn 'off' }
        heat
        TracePoint.new(:raise, :class) {}.enable { heat }";
    let log = run(&["--jit-log"], program);
    log.says(&["invalidate ", "tracing began at main.rb:3"]).says(&["recompile ", "tracing began at main.rb:3"]);
    assert!(log.stderr.contains("\non\noff\n") && !log.stderr.contains("began at main.rb:5"), "{}", log.stderr);
}

#[test]
fn log_tells_objects_of_one_class_apart() {
    let program = "class Point; attr_accessor :x, :y; end
        def read(point) = point.x
        one, other = Point.new, Point.new
        one.x = other.x = other.y = 1
        5000.times { read(one) }
        read(other)";
    run(&["--jit-log", "--jit-threshold=20"], program).says(&["receiver was Point, but with @y, which the expected"]);
}

#[test]
fn log_puts_a_builtins_exit_down_to_its_caller() {
    let program =
        "def total(list)\n  list.inject { |sum, item| sum + item }\nend\n1000.times { total([1, 2]) }\ntotal([])";
    run(&["--jit-log"], program).says(&["exit       Object#total (inside ", ") at main.rb:2:"]);
}

#[test]
fn log_is_the_same_on_every_run() {
    let anonymous = "kinds = Array.new(9) { |n| Class.new(Pulse) { define_method(:sample) { n } } }
        kinds.each { |kind| 3000.times { mix(kind.new); 'garbage' * 99 } }
        lonely = Pulse.new
        def lonely.sample = 1.5
        mix(lonely)";
    let project = Project::new(&[("main.rb", &format!("{CHANNELS}{anonymous}"))]);
    let logs = ["one.log", "two.log"].map(|name| {
        project.run(&[&format!("--jit-log={name}"), "main.rb"]).is(0, "", "");
        std::fs::read_to_string(project.0.path().join(name)).unwrap()
    });
    assert!(logs[0].contains("(anonymous Pulse)") && !logs[0].contains("0x"), "{}", logs[0]);
    assert_eq!(logs[0], logs[1]);
}

#[test]
fn stats_agree_with_the_log() {
    let program = format!("{CHANNELS}GC.start");
    let log = run(&["--jit-log"], &program).stderr;
    let logged = |event| log.lines().filter(|line| line.starts_with(event)).count();
    let stats: serde_json::Value = serde_json::from_str(&run(&["--jit-stats=json"], &program).stderr).unwrap();
    assert_eq!(stats["compiles"], logged("compile") + logged("recompile"));
    assert_eq!(stats["invalidations"], logged("invalidate"));
    assert_eq!(
        stats["exits_by_reason"]["unexpected receiver"],
        log.lines().filter(|line| line.starts_with("exit") && line.contains("receiver was")).count()
    );
    assert!(stats["methods"].as_array().unwrap().iter().any(|it| it["name"] == "Object#mix" && it["line"] == 3));
    for figure in ["compile_ms", "code_bytes", "major_collections", "longest_pause_ms"] {
        assert!(stats[figure].as_f64().unwrap() > 0.0, "{figure}");
    }
    run(&["--jit-stats"], &program).says(&["methods compiled: "]).says(&["  Object#mix at main.rb:3"]);
}

#[test]
fn forked_child_does_not_sum_up() {
    let stats = run(&["--jit-stats=json"], "Process.wait(fork || exit)").stderr;
    assert_eq!(stats.lines().count(), 1, "{stats}");
}

#[test]
fn dump_shows_the_chosen_stages_of_the_chosen_methods() {
    let dump = run(&["--jit-dump=bytecode,ir,asm", "--jit-filter=#mix"], CHANNELS);
    assert!(dump.stderr.lines().filter(|line| line.starts_with("==")).all(|line| line.contains("of Object#mix at")));
    dump.says(&["== bytecode"]).says(&["channel.sample()"]).says(&["== ir"]).says(&["guard", "Pulse"]);
    let asm = run(&["--jit-dump=asm", "--jit-filter=mix"], CHANNELS);
    asm.says(&["; main.rb:3:", "def mix(channel) = channel.sample + 1"]).says(&["  ret"]);
    assert!(!asm.stderr.contains("== ir"));
}

#[test]
fn empty_dump_is_explained() {
    let program = "def rare = 1\ni = 0\n(rare if i % 10 == 0; i += 1) while i < 10_000";
    run(&["--jit-dump=ir", "--jit-filter=rare"], program)
        .says(&["no compiled method has 'rare' in its name"])
        .says(&["inlined into loop in <main> at main.rb:3"]);
}

#[test]
fn report_keeps_source_as_text() {
    let line = "text = '</script><!--<script>'";
    let project = Project::new(&[("main.rb", &format!("{line}\n{HOT_LOOP}"))]);
    project.run(&["--jit-report=out.html", "main.rb"]).is(0, "100000\n", "");
    let page = std::fs::read_to_string(project.0.path().join("out.html")).unwrap();
    let data = page.split_once("application/json\">").unwrap().1.split_once('<').unwrap().0;
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["sources"][0]["rows"][0][2], line);
}

#[test]
fn check_leaves_a_healthy_programs_status() {
    run(&["--jit-check"], &format!("{CHANNELS}{HOT_LOOP}")).is(0, "100000\n", "");
    run(&["--jit-check"], &format!("{HOT_LOOP}exit 7")).is(7, "100000\n", "");
    run(&["--jit-check", "--jit-mem-size=0"], "500.times { }").is(0, "", "");
}

#[test]
fn no_spelling_of_a_call_allocates_or_keeps_exiting() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench/spellings/spellings.rb");
    let finished = Project::new(&[]).run(&["--jit-check", "--jit-stats=json", script, "100000"]);
    let stats: serde_json::Value = serde_json::from_str(&finished.has_status(0).stderr).unwrap();
    // The harness's own `send` exits until it is compiled again; one spelling that exited would add 100,000.
    assert!(stats["exits"].as_u64().unwrap() < 2000, "{stats}");
    assert!(finished.stdout.lines().count() > 20);
    for line in finished.stdout.lines() {
        assert!(line.ends_with("\t0\t8135504"), "{line}");
    }
}

#[test]
fn check_fails_when_a_site_keeps_exiting() {
    (run(&["--jit-check"], &format!("{UNWINDS}exit 7")).has_status(3))
        .says(&["leave at main.rb:6:23: keeps exiting", "passed an ensure clause"]);
}

#[test]
fn check_fails_when_recompiling_does_not_cure_a_site() {
    let program = "def read(it) = it.size\n6.times { o = Class.new { def size = 1 }.new; 200_000.times { read(o) } }";
    (run(&["--jit-check", "--jit-threshold=20000"], program).has_status(3))
        .says(&["jit-check: Object#read at main.rb:1:19: keeps exiting", "receiver was"]);
}

const RECOMPILES: &str = "\
$VERBOSE = nil
def limit = LIMIT
12.times do |round|
  Object.const_set(:LIMIT, round)
  i = 0
  (limit; i += 1) while i < 500_000
end
";

#[test]
fn check_fails_when_a_method_keeps_being_recompiled() {
    (run(&["--jit-check", "--jit-threshold=100"], RECOMPILES).has_status(3)).says(&[
        "jit-check: ",
        "keeps being recompiled",
        "constant LIMIT changed at main.rb:4",
    ]);
}

#[test]
fn check_fails_when_hot_code_stays_interpreted() {
    (run(&["--jit-check", "--jit-mem-size=0"], HOT_LOOP).has_status(3)).says(&[
        "jit-check: <main> at main.rb:2:",
        "stays interpreted",
        "code memory is full",
    ]);
}

#[test]
fn program_goes_on_at_the_memory_cap() {
    let program = r##"p((1..600).sum { |n| eval("def f#{n} = (#{'to_s; ' * 30} 3)\n#{"f#{n} + " * 10} 0") })"##;
    let capped = run(&["--jit-mem-size=1", "--jit-threshold=5", "--jit-log", "--jit-stats=json"], program);
    capped.has_status(0).says(&["compile    Object#f1 "]).says(&["interpret  Object#f", "code memory is full"]);
    assert_eq!(capped.stdout, "18000\n");
}

/// Runs with `flags`, and checks the file that `perf` would read.
fn check_perf_map(flags: &[&str]) {
    let finished = run(flags, &format!("{CHANNELS}print Process.pid"));
    let path = format!("/tmp/perf-{}.map", finished.stdout);
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(map.lines().any(|line| line.ends_with(" Object#mix at main.rb:3:1")), "{map}");
    let number = |line: &str, field| u64::from_str_radix(line.split(' ').nth(field).unwrap(), 16).unwrap();
    let ranges: Vec<_> = map.lines().map(|line| (number(line, 0), number(line, 0) + number(line, 1))).collect();
    assert!(ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{map}");
}

#[test]
fn perf_map_names_compiled_code() {
    check_perf_map(&["--jit-perf"]);
}

#[cfg(feature = "perf")]
#[test]
fn feature_perf_needs_no_flag() {
    check_perf_map(&[]);
}

#[cfg(feature = "profile")]
#[test]
fn feature_profile_prints_its_tables() {
    let generic = "kinds = Array.new(20) { Class.new(Pulse).new }
        50_000.times { |n| mix(kinds[n % 20]); 'text'.succ }";
    (run(&[], &format!("{CHANNELS}{generic}")).says(&["== deopts by site"]).says(&["== class-guard failures"]))
        .says(&["Object#mix at main.rb:3:28: receiver was Noise, expected Pulse"])
        .says(&["== recompiles by reason"])
        .says(&["Object#mix at main.rb:3:28: sample"])
        .says(&["  Pulse#sample (generic call)"])
        .says(&["  String#succ"])
        .says(&["from block in <main> at main.rb:7:"]);
}

#[test]
fn mistakes_are_reported_before_the_program_starts() {
    for (flag, message) in [
        ("--jit-stats=jsno", "[possible values: text, json]"),
        ("--jit-dump=ir,ams", "[possible values: bytecode, ir, asm]"),
        ("--jit-mem-size=big", "invalid value 'big'"),
        ("--jit-filter=mix", "--jit-dump"),
        ("--jit-report", "equal sign is needed"),
        ("--jit-log=missing/out.log", "cannot write missing/out.log: No such file or directory"),
        ("--jit-report=.", "cannot write .: Is a directory"),
    ] {
        assert_eq!(run(&[flag], "puts 'started'").has_status(1).says(&[message]).stdout, "");
    }
    run(&["--jit-check", "--no-jit"], "").has_status(1).says(&["cannot be used with"]);
}

#[test]
fn lost_log_is_reported() {
    run(&["--jit-log=/dev/full"], HOT_LOOP).is(
        1,
        "100000\n",
        "monoruby: cannot write /dev/full: No space left on device\n",
    );
}
