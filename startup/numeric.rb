# What every kind of number derives from its own arithmetic.
class Numeric
  def +@ = self

  def -@
    zero, number = Primitive.numeric_coerce_pair(0, self)
    zero - number
  end

  def <=>(other) = Primitive.identical(self, other) || self == other ? 0 : nil

  def integer? = false
  def real? = true
  def finite? = true
  def infinite? = nil
  def zero? = self == 0 ? true : false
  def nonzero? = zero? ? nil : self
  def positive? = self > 0 ? true : false
  def negative? = self < 0 ? true : false

  def abs = self < 0 ? -self : self
  alias magnitude abs

  def to_int = to_i
  def floor(*digits) = Float(self).floor(*digits)
  def ceil(*digits) = Float(self).ceil(*digits)
  def truncate(*digits) = Float(self).truncate(*digits)
  def round(*digits, **options) = Float(self).round(*digits, **options)

  def div(other)
    raise ZeroDivisionError, "divided by 0" if 0 == other

    (self / other).floor
  end

  def fdiv(other) = Float(self) / other

  def quo(other)
    Primitive.is_a(other, Float) ? fdiv(other) : Primitive.rational_convert(self) / other
  end

  def %(other) = self - other * div(other)
  alias modulo %

  def divmod(other) = [div(other), self % other]
  def remainder(other) = __remainder(other)

  def numerator = to_r.numerator
  def denominator = to_r.denominator

  def real = self
  def imaginary = 0
  alias imag imaginary
  def conjugate = self
  alias conj conjugate
  def abs2 = self * self
  def arg = self < 0 ? Math::PI : 0
  alias angle arg
  alias phase arg
  def rectangular = [self, 0]
  alias rect rectangular
  def polar = [abs, arg]
  def to_c = Primitive.complex_new(self, 0)
  def i = Primitive.complex_new(0, self)

  def dup = self

  def clone(freeze: true)
    case freeze
    when true, nil then self
    when false then raise ArgumentError, "can't unfreeze #{Primitive.class_of(self)}"
    else raise ArgumentError, "unexpected value for freeze: #{Primitive.class_of(freeze)}"
    end
  end

  def singleton_method_added(name)
    singleton_class.remove_method(name)
    raise TypeError, "can't define singleton method \"#{name}\" for #{Primitive.class_of(self)}"
  end

  private

  # The modulus, moved to the dividend's side of zero.
  def __remainder(divisor)
    dividend = self
    dividend, divisor = Primitive.numeric_coerce_pair(self, divisor) unless Primitive.is_a(divisor, Numeric)
    modulus = dividend % divisor
    return modulus if modulus == 0 || !((dividend < 0 && divisor > 0) || (dividend > 0 && divisor < 0))

    Primitive.is_a(divisor, Float) && divisor.infinite? ? dividend : modulus - divisor
  end
end
