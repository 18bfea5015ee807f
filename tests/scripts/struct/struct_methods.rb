# Struct's methods, with their argument forms and errors.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

Point = Struct.new(:x, :y) { def norm = x.abs + y.abs }
point = Point[1, -2]
p point, point.norm, point[:x], point["y"], point[-2], point.to_h, point.values_at(1, 0..2), point.each_pair.to_a
p Point.new(y: 1), Point.new({ y: 1 }), Point.members, point.instance_variables, point.select(&:positive?)
p point.dup == point, point.hash == point.dup.hash, Point.new([5]).dig(:x, 0), (point in { x: 1 }), (point in [_, -2])
Named = Struct.new(:a, :"b c", keyword_init: true)
p Named, Named.new(a: 1), Named.keyword_init?, Struct.new("Inner", :z).new, Struct.new(:q).new(1)
point.x = point
p point

puts failure { Point.new(1, 2, 3) }, failure { Named.new(1) }, failure { Named.new(z: 1) }, failure { point[2] }
puts failure { point[:z] }, failure { Struct.new(:a, :a) }, failure { Struct.new("low") }
puts failure { Point.new.freeze[0] = 1 }
