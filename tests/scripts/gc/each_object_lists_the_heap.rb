class Marker; end
class Tagged < Array; end

def make = Marker.new
kept = Array.new(300) { make }
lists = Array.new(40) { Tagged.new(200, it) }
p ObjectSpace.each_object(Marker).count, ObjectSpace.each_object(Tagged) {}
p ObjectSpace.each_object(Tagged).sum(&:first)

text, callable = "needle" * 3, proc { kept }
p ObjectSpace.each_object(String).any? { it.equal?(text) }, ObjectSpace.each_object(Proc).include?(callable)
p ObjectSpace.each_object(Marker.singleton_class).to_a
p ObjectSpace.each_object.all? { Kernel.instance_method(:class).bind_call(it).is_a?(Class) }

counts = ObjectSpace.count_objects
p counts[:T_OBJECT] >= kept.size, counts[:T_ARRAY] >= lists.size, counts[:TOTAL] == counts.except(:TOTAL).values.sum
