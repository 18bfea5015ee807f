# Stands in for ruby-bench's harness, which runs `bundle install`. It repeats a benchmark for BENCH_SECONDS, and prints
# nothing but the median time of the later half.

REPORT = $stdout.dup
$stdout.reopen(File::NULL)

def use_gemfile(extra_setup_cmd: nil) = nil

def make_shareable(object, copy: false) = object

def run_benchmark(_hint, **)
  budget = Float(ENV.fetch("BENCH_SECONDS", 2))
  times = []
  while times.size < 4 || times.sum < budget
    started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    yield
    times << Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
  end
  later = times.drop(times.size / 2).sort
  REPORT.puts "warm: #{later[later.size / 2]}"
end
