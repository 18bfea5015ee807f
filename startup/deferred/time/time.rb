# A Time is `@nanoseconds` since the epoch, an Integer or a Rational, seen from a zone:
#
#   @kind    :utc, :local, :fixed, or :object for a zone that the program supplies
#   @offset  seconds east of UTC
#   @zone    an abbreviation, that object, or nil
class Time
  include Comparable

  def to_i = @nanoseconds.div(1_000_000_000)
  alias tv_sec to_i
  def to_r = Rational(@nanoseconds, 1_000_000_000)
  def to_f = @nanoseconds.to_f / 1e9
  def nsec = (@nanoseconds % 1_000_000_000).floor
  alias tv_nsec nsec
  def usec = nsec / 1000
  alias tv_usec usec
  def subsec = (fraction = @nanoseconds % 1_000_000_000) == 0 ? 0 : Rational(fraction, 1_000_000_000)

  def sec = __wall_seconds % 60
  def min = __wall_seconds / 60 % 60
  def hour = __wall_seconds / 3600 % 24
  def day = __date[2]
  alias mday day
  def month = __date[1]
  alias mon month
  def year = __date[0]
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
    __moved_to(@nanoseconds + __exact(other) * 1_000_000_000)
  end

  def -(other)
    return (@nanoseconds - other.__nanoseconds).fdiv(1_000_000_000) if Primitive.is_a(other, Time)
    __moved_to(@nanoseconds - __exact(other) * 1_000_000_000)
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
    year, month, day = __date
    Primitive.time_format(self, format, [year, month, day, yday, wday, hour, min, sec, @offset.round], utc?)
  end

  def to_s = __ascii(utc? ? "%Y-%m-%d %H:%M:%S UTC" : "%Y-%m-%d %H:%M:%S %z")
  def ctime = __ascii("%a %b %e %H:%M:%S %Y")
  alias asctime ctime

  def inspect
    fraction = Primitive.is_a(@nanoseconds, Integer) ? ".#{__fraction(9)}".sub(/\.?0*\z/, "") : " #{subsec}"
    offset = utc? ? "UTC" : @offset.round % 60 == 0 ? "%z" : strftime("%::z").delete(":")
    __ascii("%Y-%m-%d %H:%M:%S#{fraction} #{offset}")
  end

  def xmlschema(digits = 0)
    digits = Primitive.to_long(digits)
    __ascii("%Y-%m-%dT%H:%M:%S#{".#{__fraction(digits)}" if digits > 0}#{utc? ? "Z" : "%:z"}")
  end
  alias iso8601 xmlschema

  protected

  def __nanoseconds = @nanoseconds || raise(TypeError, "uninitialized #{self.class}")

  private

  def __ascii(format) = strftime(format).force_encoding(Encoding::US_ASCII)
  def __fraction(digits) = (@nanoseconds % 1_000_000_000 * 10**digits).div(1_000_000_000).to_s.rjust(digits, "0")
  def __wall_seconds = (__nanoseconds + @offset * 1_000_000_000).div(1_000_000_000)
  def __moved_to(nanoseconds) = Time.allocate.__send__(:__set, nanoseconds, __place)

  def __rounded(digits)
    digits = digits.nil? ? 0 : Primitive.to_long(digits)
    raise ArgumentError, "negative ndigits given" if digits < 0
    unit = Rational(1_000_000_000, 10**digits)
    rounded = __moved_to(yield(@nanoseconds / unit) * unit)
    @kind == :local && rounded.to_i == to_i ? rounded.__send__(:__keep_zone, @offset, @zone, @dst) : rounded
  end

  # For a time in the same second as one whose zone was looked up under an earlier `TZ`.
  def __keep_zone(offset, zone, dst)
    @offset, @zone, @dst = offset, zone, dst
    self
  end

  # An Integer or a Rational.
  def __exact(number)
    return number if Primitive.is_a(number, Integer)
    if !number.nil? && !Primitive.is_a(number, String) && number.respond_to?(:to_int)
      exact = number.respond_to?(:to_r) ? number.to_r : number.to_int
      return exact.denominator == 1 ? exact.numerator : exact
    end
    __inexact(number)
  end

  def __inexact(object) = raise(TypeError, "can't convert #{Primitive.class_of(object)} into an exact number")

  # Both conversions count years from March, so that the leap day comes last, in cycles of 400 years.
  def __days(year, month, day)
    year -= 1 if month <= 2
    year * 365 + year / 4 - year / 100 + year / 400 + ((month + 9) % 12 * 153 + 2) / 5 + day - 719_469
  end

  def __date
    cycle, day = (__wall_seconds / 86_400 + 719_468).divmod(146_097)
    year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365
    day -= year * 365 + year / 4 - year / 100
    month = (day * 5 + 2) / 153
    [cycle * 400 + year + month / 10, (month + 2) % 12 + 1, day - (month * 153 + 2) / 5 + 1]
  end
end
