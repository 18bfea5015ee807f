# core/src/system/time/instant.rs describes a Time's fields, and sets them.
class Time
  include Comparable

  def to_i = __seconds
  alias tv_sec to_i
  def to_r = Rational(@nanoseconds, 1_000_000_000)
  def to_f = @nanoseconds.to_f / 1e9
  def nsec = __floor(__nanoseconds % 1_000_000_000)
  alias tv_nsec nsec
  def usec = nsec / 1000
  alias tv_usec usec
  def subsec = (fraction = @nanoseconds % 1_000_000_000) == 0 ? 0 : Rational(fraction, 1_000_000_000)

  def sec = __wall_seconds % 60
  def min = __wall_seconds / 60 % 60
  def hour = __wall_seconds / 3600 % 24
  def day = __date & 31
  alias mday day
  def month = __date >> 5 & 15
  alias mon month
  def year = __date >> 9
  def wday = (__wall_seconds / 86_400 + 4) % 7
  def yday = __wall_seconds / 86_400 - __days(year, 1, 1) + 1

  def sunday? = wday == 0
  def monday? = wday == 1
  def tuesday? = wday == 2
  def wednesday? = wday == 3
  def thursday? = wday == 4
  def friday? = wday == 5
  def saturday? = wday == 6

  def to_a = [sec, min, hour, day, month, year, wday, yday, dst?, zone]

  def deconstruct_keys(keys)
    unless keys.nil? || Primitive.is_a(keys, Array)
      raise TypeError, "wrong argument type #{Primitive.class_of(keys)} (expected Array or nil)"
    end
    all = {year:, month:, day:, yday:, wday:, hour:, min:, sec:, subsec:, dst: dst?, zone:}
    keys ? all.merge(mon: month).slice(*keys) : all
  end

  def +(other)
    raise TypeError, "time + time?" if Primitive.is_a(other, Time)
    __moved_to(__nanoseconds + __in_nanoseconds(other))
  end

  def -(other)
    return (@nanoseconds - other.__nanoseconds).fdiv(1_000_000_000) if Primitive.is_a(other, Time)
    __moved_to(__nanoseconds - __in_nanoseconds(other))
  end

  def round(digits = nil) = __rounded(digits) { (it + Rational(1, 2)).floor }
  def floor(digits = nil) = __rounded(digits, &:floor)
  def ceil(digits = nil) = __rounded(digits, &:ceil)

  def <=>(other)
    return @nanoseconds <=> other.__nanoseconds if Primitive.is_a(other, Time)
    order = Primitive.time_compare_reversed(self, other)
    order && (order > 0 ? -1 : order < 0 ? 1 : 0)
  end

  def eql?(other) = Primitive.is_a(other, Time) && @nanoseconds == other.__nanoseconds
  def hash = @nanoseconds.hash

  def strftime(format)
    Primitive.time_format(self, format, [year, month, day, yday, wday, hour, min, sec, __whole_offset], utc?)
  end

  def to_s = __ascii(utc? ? "%Y-%m-%d %H:%M:%S UTC" : "%Y-%m-%d %H:%M:%S %z")
  def ctime = __ascii("%a %b %e %H:%M:%S %Y")
  alias asctime ctime

  def inspect
    fraction = Primitive.is_a(@nanoseconds, Integer) ? __decimals : " #{subsec}"
    offset = utc? ? "UTC" : __whole_offset % 60 == 0 ? "%z" : strftime("%::z").delete(":")
    __ascii("%Y-%m-%d %H:%M:%S#{fraction} #{offset}")
  end

  def xmlschema(digits = 0)
    digits = Primitive.to_long(digits)
    __ascii("%Y-%m-%dT%H:%M:%S#{".#{__fraction(digits)}" if digits > 0}#{utc? ? "Z" : "%:z"}")
  end
  alias iso8601 xmlschema

  protected

  def __nanoseconds = @nanoseconds || __uninitialized

  private

  def __ascii(format) = strftime(format).force_encoding(Encoding::US_ASCII)
  def __uninitialized = raise(TypeError, "uninitialized #{self.class}")
  def __seconds = __floor(__nanoseconds / 1_000_000_000)
  def __wall_seconds = Primitive.is_a(__offset, Integer) ? __seconds + __offset : __seconds_in(@nanoseconds, __offset)
  def __date = @date || __uninitialized
  def __floor(number) = Primitive.is_a(number, Integer) ? number : number.floor
  def __seconds_in(nanoseconds, offset) = __floor((nanoseconds + offset * 1_000_000_000) / 1_000_000_000)
  def __moved_to(nanoseconds) = Primitive.time_allocate.__send__(:__set, nanoseconds, __place)

  def __fraction(digits)
    scaled = digits <= 9 ? nsec / 10**(9 - digits) : __floor(@nanoseconds % 1_000_000_000 * 10**(digits - 9))
    scaled.to_s.rjust(digits, "0")
  end

  # The point and the fraction of a second, without trailing zeros.
  def __decimals
    return "" if (rest = nsec) == 0
    digits = 9
    digits, rest = digits - 1, rest / 10 while rest % 10 == 0
    ".#{__fraction(digits)}"
  end

  def __rounded(digits)
    digits = digits.nil? ? 0 : Primitive.to_long(digits)
    raise ArgumentError, "negative ndigits given" if digits < 0
    unit = Rational(1_000_000_000, 10**digits)
    rounded = __moved_to(yield(@nanoseconds / unit) * unit)
    # Unless rounding passes a change of offset, the zone stays the one that was looked up, whatever `TZ` is now.
    return rounded unless __kind == :local && rounded.utc_offset == __moved_to(@nanoseconds).utc_offset
    Primitive.time_set_view(rounded, rounded.__nanoseconds, __view)
  end

  # An Integer or a Rational.
  def __exact(number)
    return number if Primitive.is_a(number, Integer)
    is_float = Primitive.is_a(number, Float)
    __inexact(number) if !is_float && (number.nil? || Primitive.is_a(number, String) || !number.respond_to?(:to_int))
    exact = is_float || number.respond_to?(:to_r) ? number.to_r : number.to_int
    exact.denominator == 1 ? exact.numerator : exact
  end

  def __in_nanoseconds(seconds)
    return seconds * 1_000_000_000 if Primitive.is_a(seconds, Integer)
    nanoseconds = __exact(seconds) * 1_000_000_000
    nanoseconds.denominator == 1 ? nanoseconds.numerator : nanoseconds
  end

  def __inexact(object) = raise(TypeError, "can't convert #{Primitive.class_of(object)} into an exact number")

  # Years are counted from March, so that the leap day comes last.
  def __days(year, month, day)
    year -= 1 if month <= 2
    year * 365 + year / 4 - year / 100 + year / 400 + ((month + 9) % 12 * 153 + 2) / 5 + day - 719_469
  end
end
