def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

show { [`echo one; exit 3`, $?.exitstatus, $?.success?] }
show { [system("echo", "two  words"), system("exit 1"), system("no-such-command-here")] }
show { system({"GREETING" => "hello"}, "echo $GREETING >&2; pwd", err: :out, chdir: "/") }
show { system("exit 2", exception: true) }
show { spawn("no-such-command-here") }
show { IO.popen(["cat"], "r+") { it << "through" and it.close_write || it.read } }
print "once "
show { Process.wait2(fork { puts "child"; exit 4 })[1].exitstatus }
show { Process.wait }

ENV["MONORUBY_TEST"] = "é"
show { [ENV["MONORUBY_TEST"], ENV["MONORUBY_TEST"].frozen?, `echo $MONORUBY_TEST`, ENV.delete("MONORUBY_TEST")] }
show { ENV.fetch("MONORUBY_TEST") }
show { ENV["A=B"] = "c" }
show { ENV[:name] }

show { [sleep(0), sleep(0.001), Process.clock_gettime(Process::CLOCK_MONOTONIC, :millisecond).class] }
show { sleep(-1) }
show { sleep("1") }
show { Process.clock_gettime(Process::CLOCK_REALTIME, :fortnight) }
