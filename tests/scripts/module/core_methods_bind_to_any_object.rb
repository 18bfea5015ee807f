class Plain
  def <=>(_other) = -1
  def each = [3, 1, 2].each { yield it }
end

p %i[< <= > >=].map { Comparable.instance_method(it).bind_call(Plain.new, 0) }
p Comparable.instance_method(:between?).bind_call(Plain.new, 0, 1)
p Comparable.instance_method(:clamp).bind_call(Plain.new, 4..5)
p %i[min max sort].map { Enumerable.instance_method(it).bind_call(Plain.new) }

# Neither module gets in the other's way.
[[Comparable, Enumerable], [Enumerable, Comparable]].each do |modules|
  both = Class.new(Plain) { include(*modules) }.new
  p [both < 0, both.min, both.max(2)]
end
