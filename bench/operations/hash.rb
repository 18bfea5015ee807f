operation "[] of a symbol" do |size|
  table = words(size).to_h { [it.to_sym, 1] }
  keys = table.keys
  measure { keys.sum { table[it] } }
end

operation "[] of a string" do |size|
  table, keys = words(size).tally, words(size)
  measure { keys.sum { table[it] } }
end

operation "[] of an integer" do |size|
  table, keys = integers(size).tally, integers(size)
  measure { keys.sum { table[it] } }
end

operation "[] of an array" do |size|
  keys = integers(size).map { [it, it + 1] }
  table = keys.map(&:dup).tally
  measure { keys.sum { table[it] } }
end

operation "[] of an object" do |size|
  keys = Array.new(size) { Object.new }
  table = keys.tally
  measure { keys.sum { table[it] } }
end

operation "[] that misses" do |size|
  table, keys = words(size).tally, integers(size)
  measure { keys.count { table[it] } }
end

operation "[]= of integers" do |size|
  keys = integers(size)
  measure do
    table = {}
    keys.each { table[it] = 1 }
    table
  end
end

operation "[]= of strings" do |size|
  keys = words(size)
  measure do
    table = {}
    keys.each { table[it] = 1 }
    table
  end
end

operation "counting with a default" do |size|
  keys = integers(size).map { it % 100 }
  measure do
    counts = Hash.new(0)
    keys.each { counts[it] += 1 }
    counts
  end
end

operation "default proc" do |size|
  keys = integers(size)
  measure do
    groups = Hash.new { |table, key| table[key] = [] }
    keys.each { groups[it % 100] << it }
    groups
  end
end

operation "literal" do |size|
  measure { Array.new(size) { {id: it, name: "x", admin: false} } }
end

operation "key?" do |size|
  table, keys = integers(size).tally, integers(size)
  measure { keys.count { table.key?(it + 1) } }
end

operation "fetch" do |size|
  table, keys = integers(size).tally, integers(size)
  measure { keys.sum { table.fetch(it + 1, 0) } }
end

operation "fetch with a block" do |size|
  table, keys = integers(size).tally, integers(size)
  measure { keys.sum { table.fetch(-it) { 0 } } }
end

operation "dig" do |size|
  rows = Array.new(size) { {user: {roles: [it]}} }
  measure { rows.sum { it.dig(:user, :roles, 0) } }
end

operation "delete and []=" do |size|
  table = integers(size).tally
  key = table.keys[size / 2]
  measure { table[key] = table.delete(key) }
end

operation "shift and []=" do |size|
  table = integers(size).tally
  measure do
    key, value = table.shift
    table[key] = value
  end
end

operation "each" do |size|
  table = integers(size).tally
  measure do
    total = 0
    table.each { |key, value| total += key + value }
    total
  end
end

operation "each_value" do |size|
  table = integers(size).tally
  measure do
    total = 0
    table.each_value { total += it }
    total
  end
end

operation "map" do |size|
  table = integers(size).tally
  measure { table.map { |key, value| key + value } }
end

operation "select" do |size|
  table = integers(size).tally
  measure { table.select { |key, _| key.even? } }
end

operation "any?" do |size|
  table = integers(size).tally
  measure { table.any? { |_, value| value > 1 } }
end

operation "sort_by" do |size|
  table = integers(size).tally
  measure { table.sort_by { |key, _| key } }
end

operation "transform_values" do |size|
  table = words(size).tally
  measure { table.transform_values { it + 1 } }
end

operation "transform_keys" do |size|
  table = words(size).tally
  measure { table.transform_keys(&:to_sym) }
end

operation "keys and values" do |size|
  table = words(size).tally
  measure { [table.keys, table.values] }
end

operation "to_a" do |size|
  table = words(size).tally
  measure { table.to_a }
end

operation "dup" do |size|
  table = words(size).tally
  measure { table.dup }
end

operation "merge" do |size|
  table, other = words(size).tally, {"extra" => 1, "more" => 2}
  measure { table.merge(other) }
end

operation "invert" do |size|
  table = words(size).each_with_index.to_h
  measure { table.invert }
end

operation "slice and except" do |size|
  table = (0...size).tally
  measure { [table.slice(1, 2), table.except(1, 2)] }
end

operation "==" do |size|
  table, other = words(size).tally, words(size).tally
  measure { table == other }
end
