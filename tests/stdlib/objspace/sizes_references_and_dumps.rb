require "objspace"

p ObjectSpace.memsize_of(1), ObjectSpace.memsize_of("x" * 10_000) >= 10_000, ObjectSpace.memsize_of([0] * 1000) >= 8000

class Holder
  def initialize(held) = @held = held
end
held = "held \"text\"\n".dup
holder = Holder.new(held)
p ObjectSpace.memsize_of_all(Holder) == ObjectSpace.memsize_of(holder)
p ObjectSpace.reachable_objects_from(holder), ObjectSpace.reachable_objects_from(nil)
p ObjectSpace.reachable_objects_from({ held => 1..2 }).include?(1..2)

address = ObjectSpace.dump(held)[/"address":"(\w+)"/, 1]
puts ObjectSpace.dump(held).scan(/"(?:type|bytesize|value|encoding)":(?:\d+|"(?:\\.|[^"])*")/)
p ObjectSpace.dump(holder).include?(%("references":["#{address}"]))
p ObjectSpace.dump_all(output: :string).include?(%({"address":"#{address}"))
p [nil, true, 5, :name].map { ObjectSpace.dump(it) }
