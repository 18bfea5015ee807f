events = []
point = TracePoint.new(:thread_begin, :thread_end, :fiber_switch) { events << it.event }
point.enable(target_thread: nil) do
  Thread.new { events << :body }.join
  fiber = Fiber.new { Fiber.yield }
  2.times { fiber.resume }
end
p events

# A handler that is waiting in one thread does not silence another.
def work = nil
entered, release, calls = Queue.new, Queue.new, []
point = TracePoint.new(:call) do
  calls << Thread.current.name
  entered << release.pop if Thread.current.name
end
point.enable(target: method(:work)) do
  thread = Thread.new { Thread.current.name = "other"; work }
  Thread.pass until calls.any?
  work
  release << true
  thread.join
end
p calls
