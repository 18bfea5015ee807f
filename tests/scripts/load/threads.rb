# While one thread loads a file, another that needs it waits, and never sees its class half defined.
def race(first, second)
  $started, $may_finish = Queue.new, Queue.new
  autoload :Slow, "./fixtures/threads/slow"
  loader = Thread.new(&first)
  $started.pop
  waiter = Thread.new(&second)
  Thread.pass until waiter.stop?
  p waiter.alive?
  $may_finish << true
  p [loader.value, waiter.value]
  Object.send(:remove_const, :Slow)
  $LOADED_FEATURES.reject! { it.end_with?("/slow.rb") }
end

by_name = proc { Slow.finished? }
by_file = proc { require "./fixtures/threads/slow" }
race(by_name, by_name)
race(by_name, by_file)
race(by_file, by_file)
