require "objspace"

class Factory
  def list = [1, 2]
end
factory = Factory.new
before = Array.new(50) { factory.list }.last
list, text = ObjectSpace.trace_object_allocations { [factory.list, "traced".dup] }
after = Array.new(50) { factory.list }.last

p [before, list, text, after, 1].map { ObjectSpace.allocation_sourceline(it) }
p ObjectSpace.allocation_sourcefile(list), ObjectSpace.allocation_class_path(list), ObjectSpace.allocation_method_id(list)
p ObjectSpace.dump(list)[/"file":.*?"list"/]
ObjectSpace.trace_object_allocations_clear
p ObjectSpace.allocation_generation(list)
