class Point
  def self.origin
    "o".upcase
  end
end

def record(events)
  proc do |event, file, line, name, binding, owner|
    events << [event, line, name, binding.class, owner] if file == __FILE__ && !name&.end_with?("trace_func")
  end
end

events = []
set_trace_func(record(events))
Point.origin
set_trace_func(nil)
events.each { p it }

first, second, start = [], [], Queue.new
thread = Thread.new do
  start.pop
  Point.origin
end
Thread.pass until thread.stop?
thread.set_trace_func(record(first))
thread.add_trace_func(record(second))
start << true
thread.join
p first.map(&:first) - ["c-return"], first == second

begin
  set_trace_func(1)
rescue TypeError => error
  p error
end
