require_relative "fixtures/show"

class Meters
  include Comparable
  attr_reader :length

  def initialize(length) = @length = length
  def coerce(number) = [Meters.new(number), self]
  def +(other) = Meters.new(length + other.length)
  def <=>(other) = other.is_a?(Meters) ? length - other.length : nil
  def inspect = "#{length}m"
end

class BadCoercion
  def coerce(_number) = 1
end

show <<~'RUBY'
  [1 + Meters.new(2), 1.5 + Meters.new(2), 1r + Meters.new(2), 1 < Meters.new(2), 2**64 <=> Meters.new(2**64)]
  [1.coerce(2), 1.coerce(2.5), 1.5.coerce("2"), 1r.coerce(2), 1i.coerce(2)]
  [Meters.new(1.5) < Meters.new(2), Meters.new(1) == Meters.new(1), Meters.new(1) == 1, 2.between?(1, 3)]
  [5.clamp(1, 3), 0.clamp(1..), 2.clamp(..1.5), 2.clamp(nil, nil), Meters.new(9).clamp(Meters.new(1), Meters.new(2))]
  1 + nil
  1.0 * "2"
  1 + BadCoercion.new
  1 < "2"
  Meters.new(1) < 1
  1.clamp(2, 1)
  1.clamp(1...2)
RUBY
