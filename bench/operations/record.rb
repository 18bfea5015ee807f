Point = Struct.new(:x, :y)
Options = Struct.new(:width, :height, keyword_init: true)
Size = Data.define(:width, :height)

operation "Struct.new" do |size|
  measure { Array.new(size) { Point.new(it, 1) } }
end

operation "Struct.new with keywords" do |size|
  measure { Array.new(size) { Options.new(width: it, height: 1) } }
end

operation "Struct readers and writers" do |size|
  points = Array.new(size) { Point.new(it, 1) }
  measure { points.each { it.y = it.x + 1 } }
end

operation "Struct#[]" do |size|
  points = Array.new(size) { Point.new(it, 1) }
  measure { points.sum { it[:x] + it[1] } }
end

operation "Struct#==" do |size|
  points, wanted = Array.new(size) { Point.new(it, 1) }, Point.new(3, 2)
  measure { points.count { it == wanted } }
end

operation "Struct#to_a and to_h" do |size|
  points = Array.new(size) { Point.new(it, 1) }
  measure { points.map { [it.to_a, it.to_h] } }
end

operation "Struct as a key" do |size|
  points = Array.new(size) { Point.new(it / 2, 1) }
  measure { points.tally }
end

operation "Data.new" do |size|
  measure { Array.new(size) { Size.new(it, 1) } }
end

operation "Data.new with keywords" do |size|
  measure { Array.new(size) { Size.new(width: it, height: 1) } }
end

operation "Data#with" do |size|
  sizes = Array.new(size) { Size.new(it, 1) }
  measure { sizes.map { it.with(height: 2) } }
end

operation "Data in a pattern" do |size|
  sizes = Array.new(size) { Size.new(it, 1) }
  measure { sizes.count { it in {width: 3.., height: 1} } }
end
