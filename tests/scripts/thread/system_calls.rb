reader, writer = IO.pipe
listener = Thread.new { reader.gets }
Thread.pass until listener.stop?
writer.puts "through the pipe"
p listener.value

Thread.report_on_exception = false
listener = Thread.new { reader.read rescue $!.message }
Thread.pass until listener.stop?
reader.close
p listener.value

reader, writer = IO.pipe
child = fork { writer.close; reader.read; exit!(3) }
waiter = Thread.new { Process.wait(child); $?.exitstatus }
Thread.pass until waiter.stop?
writer.close
p waiter.value, $?

idle = Thread.new { sleep }
$stdout.flush
Thread.new { Process.wait(fork { p idle.alive?, Thread.list == [Thread.main], Thread.new { 7 }.value }) }.join

handled = Queue.new
trap(:USR1) { handled << (Thread.current == Thread.main) }
Thread.new { Process.kill(:USR1, Process.pid) }
p handled.pop(timeout: 60)
