# Struct members are the same by name, index and pattern, apart from instance variables, and may change type.
Point = Struct.new(:x, :y)
Flipped = Struct.new(:y, :x)
Size = Data.define(:width, :height)

def moved(point, key, value)
  before = point.x
  point[key] = value
  [before, point.x, point.to_a]
rescue IndexError, NameError, FrozenError => e
  e.class
end

def area(size)
  case size
  in { width:, height: } then width * height
  in [x, y] then [x, y]
  end
end

def sized(*args)
  Size.new(*args)
rescue ArgumentError => e
  e.message
end

5_000.times { |i| moved(Point.new(i, 1), 0, i); area(sized(i, 2)) }
p [:x, "y", -2, 2, :z].map { moved(Point.new(1, 2), it, 0.5) }, moved(Flipped.new(1, 2), 0, nil)
p moved(Point.new(1, 2).freeze, 0, 1), moved(Class.new(Point) { def x = super * 10 }.new(1, 2), 0, 3)
point = Point.new(1, 2)
point.instance_variable_set(:@x, :field)
p moved(point, 1, 5), area(point), area(sized(2**61, 4)), sized(1), sized(1, 2, 3),
  { sized(1, 2) => :found }[sized(1, 2)]
