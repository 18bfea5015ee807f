# An object that compiled code never allocated is whole, and is one object, when an exit or a binding needs it.
class Segment
  attr_accessor :from, :to
  def initialize(from, to) = (@from = from; @to = to)
end

def peek(&block) = block.binding.local_variable_get(:segment)

def span(a, b, look)
  ends = [a, b * 0.5]
  segment = Segment.new(ends, 0)
  same = segment
  segment.to = a + 1
  ends[0] = a * a
  return [peek {}.equal?(same), segment.from.equal?(ends), segment.from, segment.to] if look
  segment.to + ends[0] + ends[1]
end

5_000.times { |i| span(i, i, false) }
p span(2**62 - 1, 3, false), span(2**40, 1e-320, false), span(3, 4, true)
5_000.times { |i| span(i, i, i % 100 == 0) }
p span(5, 6, true), span(5, 6, false)
