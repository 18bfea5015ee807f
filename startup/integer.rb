# Integer's loops, and its methods that are built from others.
class Integer
  def times
    return __times_enumerator unless block_given?

    i = 0
    while i < self
      yield i
      i += 1
    end
    self
  end

  def upto(limit)
    return __counting_enumerator(:upto, limit) unless block_given?

    i = self
    until i > limit
      yield i
      i += 1
    end
    self
  end

  def downto(limit)
    return __counting_enumerator(:downto, limit) unless block_given?

    i = self
    until i < limit
      yield i
      i -= 1
    end
    self
  end

  def integer? = true
  def denominator = 1
  def to_r = Primitive.rational_new(self, 1)
  def rationalize(_tolerance = nil) = Primitive.rational_new(self, 1)
  def ceildiv(other) = -div(0 - other)
  def gcdlcm(other) = [gcd(other), lcm(other)]

  def lcm(other)
    divisor = gcd(other)
    divisor == 0 ? 0 : (self / divisor * other).abs
  end

  private

  def __times_enumerator = to_enum(:times) { self < 0 ? 0 : self }

  def __counting_enumerator(name, limit)
    to_enum(name, limit) do
      next 0 if name == :upto ? self > limit : self < limit

      distance = (limit - self).abs
      distance.finite? ? distance.floor + 1 : distance
    end
  end
end
