# Exact fractions, always in lowest terms with a positive denominator.
class Rational
  def numerator = @numerator
  def denominator = @denominator

  def +(other)
    if Primitive.is_a(other, Rational)
      Primitive.rational_sum(@numerator, @denominator, other.numerator, other.denominator)
    elsif Primitive.is_a(other, Integer)
      Primitive.rational_new(@numerator + other * @denominator, @denominator)
    else
      __inexact(:+, other)
    end
  end

  def -(other)
    return __inexact(:-, other) unless __exact?(other)

    Primitive.rational_sum(@numerator, @denominator, -other.numerator, other.denominator)
  end

  def *(other)
    __exact?(other) ? __multiply(other.numerator, other.denominator) : __inexact(:*, other)
  end

  def /(other)
    return __inexact(:/, other) unless __exact?(other)
    raise ZeroDivisionError, "divided by 0" if other == 0

    divisor = other.numerator
    divisor < 0 ? __multiply(-other.denominator, -divisor) : __multiply(other.denominator, divisor)
  end
  alias quo /

  def fdiv(other)
    other == 0 ? to_f / 0.0 : (self / other).to_f
  end

  def **(other)
    return __inexact(:**, other) unless __exact?(other)

    if other.denominator == 1
      count = other.numerator
      top, bottom = count < 0 ? [@denominator, @numerator] : [@numerator, @denominator]
      raise ZeroDivisionError, "divided by 0" if bottom == 0

      top, bottom = -top, -bottom if bottom < 0
      Primitive.rational_new(top**count.abs, bottom**count.abs)
    elsif self == 1 || self == 0
      self**(other <=> 0)
    else
      to_f**other.to_f
    end
  end

  def -@ = Primitive.rational_new(-@numerator, @denominator)
  def abs = @numerator < 0 ? -self : self
  alias magnitude abs

  def positive? = @numerator > 0
  def negative? = @numerator < 0

  def <=>(other)
    return @numerator * other.denominator <=> other.numerator * @denominator if __exact?(other)

    Primitive.is_a(other, Float) ? to_f <=> other : Primitive.numeric_coerce_compare(self, :<=>, other)
  end

  def ==(other)
    return @numerator == other.numerator && @denominator == other.denominator if __exact?(other)

    (Primitive.is_a(other, Float) ? to_f == other : other == self) ? true : false
  end

  def hash = [@numerator, @denominator, :rational].hash

  def coerce(other)
    case other
    when Integer, Rational then [other.to_r, self]
    when Float then [other, to_f]
    when Complex then 0.equal?(other.imaginary) ? [Rational(other.real), self] : [other, to_c]
    else raise TypeError, "#{Primitive.class_of(other)} can't be coerced into Rational"
    end
  end

  def to_i = truncate
  def to_f = Primitive.rational_quotient_as_float(@numerator, @denominator)
  def to_r = self

  # The fraction with the smallest denominator within the tolerance, from the continued fractions of the two bounds.
  def rationalize(tolerance = (missing = true))
    return self if missing
    return -abs.rationalize(tolerance) if @numerator < 0

    tolerance = tolerance.abs
    low = self - tolerance
    high = self + tolerance
    return self if low == high

    numerator, denominator, earlier_numerator, earlier_denominator = 1, 0, 0, 1
    until (term = low.ceil) < high
      term -= 1
      numerator, earlier_numerator = term * numerator + earlier_numerator, numerator
      denominator, earlier_denominator = term * denominator + earlier_denominator, denominator
      low, high = 1 / (high - term), 1 / (low - term)
    end
    Primitive.build_rational(term * numerator + earlier_numerator, term * denominator + earlier_denominator)
  end

  def to_s = @numerator.to_s << "/" << @denominator.to_s
  def inspect = to_s.prepend("(") << ")"

  private

  def marshal_dump = [@numerator, @denominator]

  def __exact?(other) = Primitive.is_a(other, Rational) || Primitive.is_a(other, Integer)

  def __multiply(numerator, denominator) = Primitive.rational_product(@numerator, @denominator, numerator, denominator)

  def __inexact(operator, other)
    return to_f.__send__(operator, other) if Primitive.is_a(other, Float)

    Primitive.numeric_coerce_apply(self, operator, other)
  end

  class << self
    private

    def __convert(numerator, denominator, is_whole)
      numerator = __argument(numerator)
      return Primitive.rational_convert(numerator) if is_whole

      denominator = __argument(denominator)
      numerator = numerator.to_r if Primitive.is_a(numerator, Integer)
      numerator / denominator
    end

    # Any Numeric, made exact if it is a Float.
    def __argument(value)
      value = value.real if Primitive.is_a(value, Complex) && 0.equal?(value.imaginary)
      return value.to_r if Primitive.is_a(value, Float)
      return value if Primitive.is_a(value, Numeric)
      return Primitive.rational_parse(value) if Primitive.is_a(value, String)

      integer = Integer.try_convert(value) rescue nil
      text = String.try_convert(value) unless integer
      integer || (text ? Primitive.rational_parse(text) : Primitive.rational_convert(value))
    end
  end
end

module Kernel
  def Rational(numerator, denominator = (is_whole = true; 1), exception: true)
    if !Primitive.identical(exception, true) && !Primitive.numeric_wants_exception(exception)
      Rational.__send__(:__convert, numerator, denominator, is_whole) rescue nil
    elsif Primitive.is_a(numerator, Integer) && Primitive.is_a(denominator, Integer)
      Primitive.build_rational(numerator, denominator)
    else
      Rational.__send__(:__convert, numerator, denominator, is_whole)
    end
  end
  module_function :Rational
end
