# Float's methods that are built from others.
class Float
  def positive? = self > 0.0
  def negative? = self < 0.0

  def numerator = finite? ? to_r.numerator : self
  def denominator = finite? ? to_r.denominator : 1

  # Without a tolerance, the simplest fraction that is nearer to this Float than to any other.
  def rationalize(tolerance = (missing = true))
    exact = to_r
    return exact.rationalize(tolerance) unless missing

    exponent = Math.frexp(self)[1] - MANT_DIG
    exponent >= 0 || zero? ? exact : exact.rationalize(Primitive.rational_new(1, 2 << -exponent))
  end
end
