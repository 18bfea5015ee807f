# Complex numbers. The parts are any real Numerics, and stay exact where they can.
class Complex
  class << self
    def rectangular(real, imaginary = 0) = Primitive.complex_new(__real(real), __real(imaginary))
    alias rect rectangular

    def polar(radius, angle = 0)
      radius = __real(radius)
      angle = __real(angle)
      return Primitive.complex_new(radius, 0.0) if radius == 0 || angle == 0
      return Primitive.complex_new(-radius, 0.0) if Math::PI.eql?(angle)
      return Primitive.complex_new(0.0, radius) if (Math::PI / 2).eql?(angle)

      Primitive.complex_new(radius * Math.cos(angle), radius * Math.sin(angle))
    end

    private

    def __real(value)
      return value.real if Primitive.is_a(value, Complex) && value.imaginary == 0
      raise TypeError, "not a real" unless Primitive.is_a(value, Numeric) && value.real?

      value
    end

    # Nil if there is no such number and no exception is wanted.
    def __argument(value, exception)
      raise TypeError, "can't convert nil into Complex" if exception && Primitive.identical(value, nil)

      value = Primitive.complex_parse(value, exception) if Primitive.is_a(value, String)
      Primitive.is_a(value, Complex) && 0.equal?(value.imaginary) ? value.real : value
    end

    def __convert_one(original, exception)
      return original if Primitive.is_a(original, Complex)

      value = __argument(original, exception)
      return value.real? ? Primitive.complex_new(value, 0) : value if Primitive.is_a(value, Numeric)
      return if Primitive.identical(value, nil)

      exception ? Primitive.complex_convert(value) : (Primitive.complex_convert(value) rescue nil)
    end

    def __convert_pair(real, imaginary, exception)
      real = __argument(real, exception)
      imaginary = __argument(imaginary, exception)
      return if Primitive.identical(real, nil) || !(exception || Primitive.is_a(imaginary, Numeric))
      return real if Primitive.is_a(real, Complex) && 0.equal?(imaginary)
      raise TypeError, "not a real" unless Primitive.is_a(real, Numeric) && Primitive.is_a(imaginary, Numeric)

      real.real? && imaginary.real? ? Primitive.complex_new(real, imaginary) : real + imaginary * I
    end
  end

  def real = @real
  def imaginary = @imaginary
  alias imag imaginary
  def rectangular = [@real, @imaginary]
  alias rect rectangular
  def polar = [abs, arg]

  def real? = false
  def finite? = @real.finite? && @imaginary.finite? ? true : false
  def infinite? = @real.infinite? || @imaginary.infinite? ? 1 : nil

  def abs
    return __magnitude(@imaginary, @real) if @real == 0
    return __magnitude(@real, @imaginary) if @imaginary == 0

    Math.hypot(@real, @imaginary)
  end
  alias magnitude abs

  def abs2 = @real * @real + @imaginary * @imaginary
  def arg = Math.atan2(@imaginary, @real)
  alias angle arg
  alias phase arg

  def conjugate = Primitive.complex_new(@real, -@imaginary)
  alias conj conjugate
  def -@ = Primitive.complex_new(-@real, -@imaginary)

  def +(other)
    if Primitive.is_a(other, Complex)
      Primitive.complex_new(__sum(@real, other.real), __sum(@imaginary, other.imaginary))
    elsif __real?(other)
      Primitive.complex_new(__sum(@real, other), @imaginary)
    else
      Primitive.numeric_coerce_apply(self, :+, other)
    end
  end

  def -(other)
    return Primitive.complex_new(@real - other.real, @imaginary - other.imaginary) if Primitive.is_a(other, Complex)

    __real?(other) ? Primitive.complex_new(@real - other, @imaginary) : Primitive.numeric_coerce_apply(self, :-, other)
  end

  def *(other)
    if Primitive.is_a(other, Complex)
      real = other.real
      imaginary = other.imaginary
      Primitive.complex_new(
        __product(@real, real) - __product(@imaginary, imaginary),
        __sum(__product(@real, imaginary), __product(@imaginary, real))
      )
    elsif __real?(other)
      Primitive.complex_new(@real * other, @imaginary * other)
    else
      Primitive.numeric_coerce_apply(self, :*, other)
    end
  end

  def /(other) = __divide(other, :quo)
  alias quo /
  def fdiv(other) = __divide(other, :fdiv)

  def **(other)
    other = other.numerator if Primitive.is_a(other, Rational) && other.denominator == 1
    other = other.real if Primitive.is_a(other, Complex) && 0.equal?(other.imaginary)
    return __whole_power(other) if Primitive.is_a(other, Integer)
    return Primitive.numeric_coerce_apply(self, :**, other) unless Primitive.is_a(other, Complex) || __real?(other)
    return Complex.polar(abs**other, arg * other) unless Primitive.is_a(other, Complex)

    logarithm = Math.log(abs)
    radius = Math.exp(other.real * logarithm - other.imaginary * arg)
    Complex.polar(radius, arg * other.real + other.imaginary * logarithm)
  end

  def ==(other)
    return @real == other.real && @imaginary == other.imaginary ? true : false if Primitive.is_a(other, Complex)

    (__real?(other) ? @real == other && @imaginary == 0 : other == self) ? true : false
  end

  def <=>(other)
    return Primitive.numeric_coerce_compare(self, :<=>, other) unless Primitive.is_a(other, Numeric)
    return unless @imaginary == 0
    return @real <=> other unless Primitive.is_a(other, Complex)

    @real <=> other.real if other.imaginary == 0
  end

  def eql?(other)
    Primitive.is_a(other, Complex) &&
      Primitive.class_of(@real) == Primitive.class_of(other.real) &&
      Primitive.class_of(@imaginary) == Primitive.class_of(other.imaginary) &&
      self == other
  end

  def hash = [@real, @imaginary, :complex].hash

  def coerce(other)
    return [other, self] if Primitive.is_a(other, Complex)
    raise TypeError, "#{Primitive.class_of(other)} can't be coerced into Complex" unless __real?(other)

    [Primitive.complex_new(other, 0), self]
  end

  def denominator = @real.denominator.lcm(@imaginary.denominator)

  def numerator
    common = denominator
    Primitive.complex_new(
      @real.numerator * (common / @real.denominator),
      @imaginary.numerator * (common / @imaginary.denominator)
    )
  end

  def to_c = self
  def to_i = __as_real(Integer).to_i
  def to_f = __as_real(Float).to_f
  def to_r = 0.0.eql?(@imaginary) ? @real.to_r : __as_real(Rational).to_r
  def rationalize(tolerance = (missing = true)) = __as_real(Rational).rationalize(*([tolerance] unless missing))

  def to_s = __spell(:to_s)
  def inspect = __spell(:inspect).prepend("(") << ")"

  private

  def marshal_dump = [@real, @imaginary]

  def __real?(value) = Primitive.is_a(value, Numeric) && value.real?
  def __magnitude(part, zero) = Primitive.is_a(zero, Float) ? part.abs.to_f : part.abs

  def __as_real(target)
    raise RangeError, "can't convert #{self} into #{target}" if Primitive.is_a(@imaginary, Float) || @imaginary != 0

    @real
  end

  # An exact zero leaves the sign of -0.0 alone.
  def __sum(left, right)
    return right if Primitive.identical(left, 0)

    Primitive.identical(right, 0) ? left : left + right
  end

  # Zero times infinity is zero here, so that one infinite part does not spoil the other.
  def __product(left, right)
    product = left * right
    return product unless Primitive.is_a(product, Float) && product != product
    return (left <=> 0.0).to_f * right if right == 0 && left.infinite?

    left == 0 && right.infinite? ? left * (right <=> 0.0).to_f : product
  end

  # Scales by the ratio of the divisor's parts, since their squares could overflow.
  def __divide(other, operator)
    unless Primitive.is_a(other, Complex)
      return Primitive.numeric_coerce_apply(self, operator, other) unless __real?(other)

      return __quotients(@real, @imaginary, operator, other)
    end
    real = other.real
    imaginary = other.imaginary
    if real.abs > imaginary.abs
      ratio = imaginary.__send__(operator, real)
      divisor = real * (1 + ratio * ratio)
      __quotients(__sum(@real, @imaginary * ratio), @imaginary - @real * ratio, operator, divisor)
    else
      ratio = real.__send__(operator, imaginary)
      divisor = imaginary * (1 + ratio * ratio)
      __quotients(__sum(@real * ratio, @imaginary), @imaginary * ratio - @real, operator, divisor)
    end
  end

  def __quotients(real, imaginary, operator, divisor)
    real = __simplest(real.__send__(operator, divisor))
    Primitive.complex_new(real, __simplest(imaginary.__send__(operator, divisor)))
  end

  def __simplest(part) = Primitive.is_a(part, Rational) && part.denominator == 1 ? part.numerator : part

  def __whole_power(count)
    return Primitive.complex_new(1, 0) if count == 0
    return self if count == 1
    return Primitive.complex_new(0**count, 0) if self == 0
    return __aligned_power(count) if @real == 0 || @imaginary == 0 || @real.abs == @imaginary.abs
    return Complex.polar(abs**count, arg * count) if count.bit_length > 62
    return (1r / self)**-count if count < 0
    is_exact = !Primitive.is_a(@real, Float) && !Primitive.is_a(@imaginary, Float)
    raise ArgumentError, "exponent is too large" if is_exact && count.bit_length > 33

    result = nil
    square = self
    while true
      result = result ? result * square : square if count.odd?
      return result if (count >>= 1) == 0

      real, imaginary = square.rectangular
      square = Primitive.complex_new(real * real - imaginary * imaginary, 2 * real * imaginary)
    end
  end

  # A power of a number on an axis or a diagonal lies on one too, and needs only a power of one part.
  def __aligned_power(count)
    directions = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]]
    eighths = directions.index([@real <=> 0, @imaginary <=> 0]) or return Complex.polar(abs**count, arg * count)
    side = (@real == 0 ? @imaginary : @real).abs
    size = eighths.even? ? side**count : (2 * side * side)**(count >> 1) * side**(count & 1)
    zero = Primitive.is_a(size, Float) ? 0.0 : 0
    real, imaginary = directions[eighths * count % 8]
    Primitive.complex_new(real == 0 ? zero : real * size, imaginary == 0 ? zero : imaginary * size)
  end

  def __spell(style)
    is_negative = Primitive.is_a(@imaginary, Float) ? @imaginary.arg > 0 : @imaginary < 0
    coefficient = @imaginary.abs.__send__(style).to_s
    ends_in_digit = coefficient.getbyte(-1)&.between?(0x30, 0x39)
    @real.__send__(style).to_s + (is_negative ? "-" : "+") + coefficient + (ends_in_digit ? "i" : "*i")
  end
end

module Kernel
  def Complex(real, imaginary = (is_alone = true), exception: true)
    Primitive.numeric_wants_exception(exception) unless Primitive.identical(exception, true)
    return Complex.__send__(:__convert_one, real, exception) if is_alone

    Complex.__send__(:__convert_pair, real, imaginary, exception)
  end
  module_function :Complex
end
