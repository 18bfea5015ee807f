# A constant that appears nearer in the lexical scope or the ancestors, or turns private, changes warm reads.
SIZE = 1
class Parent; end
module Extra
  SIZE = 3
end

module Outer
  class Child < Parent
    def size = SIZE * 10
    def known = defined?(LATE)
  end
end

def qualified = Outer::Child::SIZE
def warm(child) = 2_000.times { child.size; child.known }

child = Outer::Child.new
[
  -> { Parent.const_set(:SIZE, 2) }, -> { Outer::Child.include(Extra) }, -> { Outer.const_set(:SIZE, 4.5) },
  -> { Outer::Child.const_set(:SIZE, "5") }, -> { Object.const_set(:LATE, nil) }
].each do |change|
  warm(child)
  change.call
  p [child.size, child.known]
end
5_000.times { qualified }
Outer::Child.private_constant :SIZE
begin
  qualified
rescue NameError => e
  puts e.message
end
