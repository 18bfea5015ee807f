# Every container holds every other, so there are too many paths to follow.
def dense(count)
  arrays = Array.new(count) { [] }
  arrays.each { it.concat(arrays) }.first
end
p dense(40).hash == dense(40).hash

tables = Array.new(40) { {} }
tables.each { |table| tables.each_with_index { |other, index| table[index] = other } }
p tables[0].hash == tables[1].hash
p [[1]].hash == [[2]].hash

# An object that borrows a value's hash counts as that value inside a container.
StandIn = Struct.new(:value) do
  def hash = value.hash
end
[1, -1, 2**70, 1.5, :a, "text", nil, [1, 2], 1..2].each do |value|
  p [[StandIn.new(value)].hash == [value].hash, { a: StandIn.new(value) }.hash == { a: value }.hash]
end
