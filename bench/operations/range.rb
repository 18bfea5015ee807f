operation "each" do |size|
  measure do
    total = 0
    (1..size).each { total += it }
    total
  end
end

operation "map" do |size|
  measure { (1..size).map { it * it } }
end

operation "to_a" do |size|
  measure { (1..size).to_a }
end

operation "step" do |size|
  measure do
    total = 0
    (0..size * 3).step(3) { total += it }
    total
  end
end

operation "step of floats" do |size|
  measure do
    total = 0.0
    0.0.step(size / 4.0, 0.25) { total += it }
    total
  end
end

operation "cover? and ===" do |size|
  list, range = integers(size), 3..size
  measure { list.count { range.cover?(it) || range === -it } }
end

operation "inject of a symbol" do |size|
  measure { (1..size).inject(:+) }
end

operation "of strings" do |size|
  last = size.to_s
  measure { ("1"..last).to_a }
end
