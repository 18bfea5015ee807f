# A guard that fails inside initialize leaves one object, with the fields set so far, and new still returns it.
class Range2
  attr_reader :low, :span, :high

  def initialize(low, span)
    @low = low
    $last = self if span.nil?
    @high = low + span
    @span = span
    :ignored
  end
end

def describe(low, span)
  range = Range2.new(low, span)
  [range.class, range.low, range.high, range.span]
rescue TypeError
  [$last.instance_variables, $last.low]
end

class Setter
  def value=(value)
    @value = value + 1
  end
end

def assign(setter, value) = (setter.value = value)

setter = Setter.new
5_000.times { |i| describe(i, 2); assign(setter, i) }
p describe(2**62 - 1, 1), describe(1, 0.5), describe("a", "b"), describe(4, nil)
p assign(setter, 2**62 - 1), assign(setter, 0.5)
