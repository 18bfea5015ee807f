# Moving and comparing dates.
class Date
  def +(other) = __plus(other)

  def -(other)
    return __days_after(other.__utc_seconds, other.__nanoseconds) if Primitive.is_a(other, Date)

    __plus(__negated(other))
  end

  def >>(other) = __plus_months(other)
  def <<(other) = __plus_months(__negated(other))

  def next = __plus(1)
  alias succ next
  def next_day(count = 1) = __plus(count)
  def prev_day(count = 1) = __plus(__negated(count))
  def next_month(count = 1) = __plus_months(count)
  def prev_month(count = 1) = __plus_months(__negated(count))
  def next_year(count = 1) = __plus_months(count * 12)
  def prev_year(count = 1) = __plus_months(__negated(count * 12))

  def step(limit, by = 1, &block)
    return to_enum(:step, limit, by) unless block

    __step(limit, by, &block)
  end

  def upto(limit, &block) = block ? __step(limit, 1, &block) : to_enum(:upto, limit)
  def downto(limit, &block) = block ? __step(limit, -1, &block) : to_enum(:downto, limit)

  def <=>(other) = __compare(other)

  def ===(other)
    return @jd == other.__jd if Primitive.is_a(other, Date)

    Primitive.is_a(other, Numeric) ? @jd == other : __coerced(:==, other)
  end

  def eql?(other) = Primitive.is_a(other, Date) && __compare(other) == 0
  def hash = (__utc_seconds + @nanoseconds).hash

  def __plus(days)
    return __blank.__set(@jd + days, @seconds, @nanoseconds, @offset, @start) if Primitive.is_a(days, Integer)

    if Primitive.is_a(days, Float)
      whole = days.truncate
      seconds = (days - whole) * 86_400
      nanoseconds = ((seconds - seconds.truncate) * 1_000_000_000).round
    else
      days = days.to_r if Primitive.is_a(days, Numeric)
      raise TypeError, "expected numeric" unless Primitive.is_a(days, Rational)

      whole = days.truncate
      seconds = (days - whole) * 86_400
      nanoseconds = (seconds - seconds.truncate) * 1_000_000_000
    end
    __blank.__set_carrying(@jd + whole, @seconds + seconds.truncate, @nanoseconds + nanoseconds, @offset, @start)
  end

  def __compare(other)
    if Primitive.is_a(other, Date)
      order = __utc_seconds <=> other.__utc_seconds
      order == 0 ? @nanoseconds <=> other.__nanoseconds : order
    else
      Primitive.is_a(other, Numeric) ? ajd <=> other : __coerced(:<=>, other)
    end
  end

  private

  def __negated(number) = Primitive.is_a(number, Numeric) ? -number : raise(TypeError, "expected numeric")

  def __plus_months(count)
    months = (@year * 12 + @month - 1 + count).floor
    __plus(Arguments.existing(Calendar.day_or_earlier(months / 12, months % 12 + 1, @day, @start)) - @jd)
  end

  def __coerced(operator, other)
    return unless other.respond_to?(:coerce)

    left, right = other.coerce(self)
    left&.__send__(operator, right)
  end

  def __step(limit, by)
    direction = by <=> 0
    raise ArgumentError, "comparison of #{by.class} with 0 failed" unless Primitive.is_a(direction, Integer)

    date = self
    while direction == 0 || Primitive.to_long(date.__compare(limit)) * direction <= 0
      yield date
      date = date.__plus(by)
    end
    self
  end
end
