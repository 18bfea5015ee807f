lock = Mutex.new
total = 0
Array.new(4) { Thread.new { 50.times { lock.synchronize { seen = total; Thread.pass; total = seen + 1 } } } }.each(&:join)
p total
p((lock.synchronize { lock.lock } rescue $!.message))
Thread.new { lock.lock }.join
p lock.locked?

queue = SizedQueue.new(2)
producer = Thread.new { 100.times { |n| queue << "item #{n}" }; queue.close }
received = []
while (item = queue.pop)
  received << item
end
producer.join
p received.size, received.last, ((queue << 1) rescue $!.class)
p Queue.new.pop(timeout: 0.001), (Queue.new.pop(true) rescue $!.message)

condition = ConditionVariable.new
ready = false
waiters = Array.new(3) { |n| Thread.new { lock.synchronize { condition.wait(lock) until ready; n } } }
Thread.pass until waiters.all?(&:stop?)
lock.synchronize { ready = true; condition.broadcast }
p waiters.map(&:value)

begin
  Queue.new.pop
rescue Exception => error
  p error.class, error.message.lines.first
end
