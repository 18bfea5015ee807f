# Stands in for ruby-bench's harness, which runs `bundle install`. Prints the best iteration's CPU seconds.

def use_gemfile(extra_setup_cmd: nil) = nil

def make_shareable(object, copy: false) = object

def run_benchmark(_hint, **)
  budget = Float(ENV.fetch("BENCH_SECONDS", 3))
  now = -> { Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) }
  times = []
  while times.size < 3 || times.sum < budget
    started = now.call
    yield
    times << now.call - started
  end
  puts "seconds: #{times.min}"
end
