# Short-lived objects: every vector operation makes a new one.
class Vector
  attr_reader :x, :y, :z

  def initialize(x, y, z)
    @x = x
    @y = y
    @z = z
  end

  def +(other) = Vector.new(@x + other.x, @y + other.y, @z + other.z)
  def -(other) = Vector.new(@x - other.x, @y - other.y, @z - other.z)
  def *(scale) = Vector.new(@x * scale, @y * scale, @z * scale)
  def dot(other) = @x * other.x + @y * other.y + @z * other.z
  def unit = self * (1.0 / Math.sqrt(dot(self)))
end

class Sphere
  def initialize(centre, radius)
    @centre = centre
    @radius = radius
  end

  def distance(origin, direction)
    offset = @centre - origin
    along = offset.dot(direction)
    gap = @radius * @radius - offset.dot(offset) + along * along
    along - Math.sqrt(gap) if gap > 0.0
  end

  def normal(point) = (point - @centre).unit
end

class Floor
  UP = Vector.new(0.0, 1.0, 0.0)

  def distance(origin, direction) = direction.y < 0.0 ? (-1.0 - origin.y) / direction.y : nil
  def normal(_point) = UP
end

LIGHT = Vector.new(-1.0, 2.0, -1.0).unit
SHAPES = [Floor.new, *Array.new(6) { |n| Sphere.new(Vector.new(n * 1.5 - 3.75, n % 2 * 0.5, 4.0 + n % 3), 0.8) }]

def nearest(origin, direction)
  hit = nil
  least = 1e9
  SHAPES.each do |shape|
    distance = shape.distance(origin, direction)
    hit, least = shape, distance if distance && distance > 1e-6 && distance < least
  end
  [hit, least]
end

def brightness(origin, direction, bounces)
  shape, distance = nearest(origin, direction)
  return 0.2 unless shape

  point = origin + direction * distance
  normal = shape.normal(point)
  lit = nearest(point, LIGHT).first ? 0.0 : normal.dot(LIGHT).abs
  return lit if bounces == 0

  0.6 * lit + 0.4 * brightness(point, direction - normal * (2.0 * normal.dot(direction)), bounces - 1)
end

SIZE = 700
eye = Vector.new(0.0, 0.5, -1.0)
checksum = 0
SIZE.times do |row|
  SIZE.times do |column|
    direction = Vector.new(2.0 * column / SIZE - 1.0, 1.0 - 2.0 * row / SIZE, 1.0).unit
    checksum = (checksum * 31 + (brightness(eye, direction, 3) * 255).to_i) % 1_000_003
  end
end
puts "checksum: #{checksum}"
