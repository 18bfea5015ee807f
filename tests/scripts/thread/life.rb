Thread.report_on_exception = false
thread = Thread.new(1, 2) { |a, b| a + b }
p thread.value, thread.status, thread.alive?, Thread.list == [Thread.main]

failing = Thread.new { raise ArgumentError, "inside" }
begin
  failing.join
rescue ArgumentError => error
  p error, failing.status
end

sleeper = Thread.new { sleep; :woken }
Thread.pass until sleeper.stop?
p sleeper.status, sleeper.join(0)
p sleeper.wakeup.value

Thread.current[:mine] = 1
Thread.current.thread_variable_set(:shared, 2)
p Thread.new { Thread.current[:mine] }.value
p Fiber.new { [Thread.current[:mine], Thread.current.thread_variable_get(:shared)] }.resume

"outer" =~ /out/
p Thread.new { before = $~; "inner" =~ /inn/; Thread.pass; [before, $&] }.value, $&

fiber = Fiber.new { 1 }
p Thread.new { fiber.resume rescue $!.message }.value

at_exit { puts "at exit" }
last = Thread.new do
  sleep
ensure
  puts "killed last"
end
Thread.pass until last.stop?
