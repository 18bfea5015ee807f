def twice(n)
  n * 2
end

# The point is enabled from deep in a loop that has long been compiled, and disabled again.
def run(point)
  sum = 0
  3000.times do |i|
    point.enable if i == 2000
    sum += twice(i)
    point.disable if i == 2002
  end
  i = 0
  while i < 3000
    i == 2000 && point.enable
    sum += twice(i)
    i == 2001 && point.disable
    i += 1
  end
  sum
end

2.times do
  events = []
  p run(TracePoint.new(:line, :call, :return) { events << [it.event, it.lineno] if it.path == __FILE__ })
  p events
end

# Tracing exceptions leaves the compiled code alone, and its frames can still be read.
def divide(a, b) = a / b
def check(n) = n % 500 == 499 ? raise("at #{n}") : n
seen = []
TracePoint.new(:raise) { seen << [it.raised_exception.message, it.lineno] }.enable do
  1000.times { |i| divide(i, 999 - i) rescue nil }
end
TracePoint.new(:raise) { seen << [it.self.to_s, it.binding.local_variable_get(:n)] }.enable do
  1000.times { |i| check(i) rescue nil }
end
p seen
