def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

show { trap(:USR1) { |number| puts "got #{Signal.signame(number)}" } }
show { Process.kill("SIGUSR1", $$) }
show { trap("USR1", "DEFAULT").class }
show { Process.kill(:USR1, $$) && sleep(5) }
show { trap("NOPE") {} }
show { trap(:SEGV) {} }
show { trap(:INT) }
show { [SignalException.new("TERM").signo, SignalException.new(2).message, Interrupt.new.message] }
trap(:EXIT) { puts "trapped exit" }
at_exit { puts "at exit" }

show { [Errno::ENOENT.new, Errno::EACCES.new("here"), Errno::EPIPE.new("what", "where"), Errno::ENOENT::Errno] }
show { [SystemCallError.new("x", 2), SystemCallError.new(13).class, SystemCallError.new("odd").message] }
show { [Errno::EWOULDBLOCK, Errno::EINVAL.new.errno, Errno::ENOENT === Errno::EPERM.new] }
show { raise Class.new(Errno::ENOENT).then { it.new("sub").message } }
show { exit 2 }
show { exit "2" }
