# caller and __method__ are exact through new, super, send, an alias and define_method.
class Probe
  attr_reader :seen
  def initialize(look) = @seen = look && caller(0, 5)
  def name = [__method__, __callee__]
  alias nickname name
end

class DeepProbe < Probe
  def initialize(look) = super
end

def make(look) = DeepProbe.new(look)
Object.define_method(:indirect) { |look| send(:make, look) }

5_000.times { indirect(false).nickname }
puts indirect(true).seen
p indirect(false).nickname
