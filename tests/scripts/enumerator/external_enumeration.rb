# `next` suspends `each` between yields.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

source = Enumerator.new(3) do |out|
  p out.yield(1, 2)
  out << [3] << nil
  :done
end
p source.size, source.peek, source.next_values
source.feed(:fed)
puts failure { source.feed(:again) }, failure { source.dup }
p source.next, source.peek_values, source.next
p loop { source.next }
puts failure { source.peek }
p source.rewind.next

failing = Enumerator.new { |out| out << 1; raise "broken" }
p failing.next, failure { failing.next }, failing.next
