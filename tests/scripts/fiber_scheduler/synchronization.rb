require_relative "fixtures/scheduler"

scheduled do
  [300, 100, 200].each { |seconds| Fiber.schedule { sleep seconds; p seconds } }
  p Fiber.scheduler.class, Fiber.current_scheduler, Fiber.blocking?
  Fiber.schedule { p Fiber.current_scheduler.class, Fiber.blocking?, Fiber.blocking { Fiber.current_scheduler } }
end

scheduled do
  lock = Mutex.new
  %w[a b c].each { |name| Fiber.schedule { lock.synchronize { puts "#{name} in"; sleep 100; puts "#{name} out" } } }
end

scheduled do
  queue = SizedQueue.new(1)
  Fiber.schedule { while item = queue.pop do p item end }
  Fiber.schedule { 3.times { queue << it }; queue.close }
end

scheduled do
  lock, condition, is_open = Mutex.new, ConditionVariable.new, false
  2.times { |n| Fiber.schedule { lock.synchronize { condition.wait(lock) until is_open; puts "passed #{n}" } } }
  Fiber.schedule { lock.synchronize { is_open = true; condition.broadcast } }
end

scheduled do
  go = Queue.new
  Fiber.schedule { p Thread.new { go.pop * 2 }.value }
  Fiber.schedule { go << 21 }
end

# A waiter that leaves by an exception does not keep its place.
scheduled do
  queue = Queue.new
  first = Fiber.schedule { queue.pop rescue p $! }
  Fiber.schedule { p queue.pop }
  first.raise("left")
  p queue.num_waiting
  queue << :item
end

begin
  Fiber.schedule {}
rescue RuntimeError => error
  p error
end

at_exit { puts "at_exit" }
Fiber.set_scheduler(Scheduler.new)
Fiber.schedule { sleep 100; puts "finished by the next scheduler" }
Fiber.set_scheduler(Scheduler.new)
Fiber.schedule { sleep 100; puts "finished at the end" }
puts "end"
