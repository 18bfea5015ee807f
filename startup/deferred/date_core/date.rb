# A Date or a DateTime is a local day and time:
#
#   @jd                    the chronological Julian day number, which @year, @month and @day spell out
#   @seconds               since local midnight
#   @nanoseconds           an Integer, or a Rational where arithmetic needs one
#   @offset                seconds east of UTC
#   @start                 the first Gregorian day, as a Float
class Date
  include Comparable

  class Error < ArgumentError
  end

  names = ->(list) { list.map { it&.encode(Encoding::US_ASCII).freeze }.freeze }
  MONTHNAMES = names[[nil, *%w[January February March April May June July August September October November December]]]
  ABBR_MONTHNAMES = names[MONTHNAMES.map { it&.slice(0, 3) }]
  DAYNAMES = names[%w[Sunday Monday Tuesday Wednesday Thursday Friday Saturday]]
  ABBR_DAYNAMES = names[DAYNAMES.map { it.slice(0, 3) }]

  class << self
    def allocate = __at(0, 0, 0, 0, 2_299_161.0)

    def civil(year = -4712, month = 1, day = 1, start = ITALY)
      start = Arguments.start(start)
      __on(__civil_day(year, month, day, start), day, start)
    end

    def jd(jd = 0, start = ITALY)
      start = Arguments.start(start)
      __on(Arguments.numeric(jd, "jd").floor, jd, start)
    end

    def ordinal(year = -4712, day = 1, start = ITALY)
      start = Arguments.start(start)
      __on(__ordinal_day(year, day, start), day, start)
    end

    def commercial(year = -4712, week = 1, day = 1, start = ITALY)
      start = Arguments.start(start)
      __on(__commercial_day(year, week, day, start), day, start)
    end

    def today(start = ITALY) = __at(Time.now.__send__(:__julian_day), 0, 0, 0, Arguments.start(start))

    def valid_civil?(year, month, day, start = ITALY)
      return false unless Arguments.integers?(year, month, day)

      !!Calendar.valid_civil(year.to_int, month.to_int, day.to_int, Arguments.start(start))
    end
    alias valid_date? valid_civil?

    def valid_ordinal?(year, day, start = ITALY)
      Arguments.integers?(year, day) && !!Calendar.valid_ordinal(year.to_int, day.to_int, Arguments.start(start))
    end

    def valid_commercial?(year, week, day, start = ITALY)
      return false unless Arguments.integers?(year, week, day)

      !!Calendar.valid_commercial(year.to_int, week.to_int, day.to_int, Arguments.start(start))
    end

    def valid_jd?(jd, _start = ITALY) = Arguments.integers?(jd)

    def gregorian_leap?(year) = Calendar.gregorian_leap?(Arguments.year(year))
    alias leap? gregorian_leap?
    def julian_leap?(year) = Calendar.julian_leap?(Arguments.year(year))

    def __at(jd, seconds, nanoseconds, offset, start)
      Primitive.date_blank(self).__set(jd, seconds, nanoseconds, offset, start)
    end

    # The argument that named the day may have a fraction.
    def __on(jd, argument, start)
      date = __at(jd, 0, 0, 0, start)
      Primitive.is_a(argument, Integer) ? date : date.__plus(argument % 1)
    end

    def __civil_day(year, month, day, start)
      day = Arguments.whole(day, "day")
      month = Arguments.small(month, "month")
      Arguments.existing(Calendar.valid_civil(Arguments.year(year), month, day, start))
    end

    def __ordinal_day(year, day, start)
      day = Arguments.whole(day, "yday")
      Arguments.existing(Calendar.valid_ordinal(Arguments.year(year), day, start))
    end

    def __commercial_day(year, week, day, start)
      day = Arguments.whole(day, "cwday")
      week = Arguments.small(week, "cweek")
      Arguments.existing(Calendar.valid_commercial(Arguments.year(year), week, day, start))
    end
  end

  def initialize(year = -4712, month = 1, day = 1, start = ITALY)
    start = Arguments.start(start)
    @jd = jd = Date.__civil_day(year, month, day, start)
    @seconds = @nanoseconds = @offset = 0
    @start = start
    @year = @month = @day = 0
    __spell_out(jd, start)
  end

  def jd = @jd
  def mjd = @jd - 2_400_001
  def ld = @jd - 2_299_160
  def ajd = __days_after(43_200)
  def amjd = __days_after(2_400_001 * 86_400)
  def year = @year
  def month = @month
  alias mon month
  def day = @day
  alias mday day
  def wday = (@jd + 1) % 7
  def yday = @jd - Calendar.new_year(@year, @start) + 1
  def cwday = @jd % 7 + 1
  def cweek = (@jd - Calendar.first_monday(cwyear, @start)) / 7 + 1

  def cwyear
    return @year - 1 if @jd < Calendar.first_monday(@year, @start)

    @jd < Calendar.first_monday(@year + 1, @start) ? @year : @year + 1
  end

  def day_fraction
    return 0 if @seconds == 0 && @nanoseconds == 0 && !Primitive.is_a(self, DateTime)

    Rational(@seconds * 1_000_000_000 + @nanoseconds, 86_400_000_000_000)
  end

  def sunday? = @jd % 7 == 6
  def monday? = @jd % 7 == 0
  def tuesday? = @jd % 7 == 1
  def wednesday? = @jd % 7 == 2
  def thursday? = @jd % 7 == 3
  def friday? = @jd % 7 == 4
  def saturday? = @jd % 7 == 5

  def start = @start
  def julian? = @jd < @start
  def gregorian? = @jd >= @start
  def leap? = @jd < @start ? !!Calendar.valid_civil(@year, 2, 29, @start) : Calendar.gregorian_leap?(@year)

  def new_start(start = ITALY) = __with_start(Arguments.start(start))
  def italy = __with_start(ITALY.to_f)
  def england = __with_start(ENGLAND.to_f)
  def julian = __with_start(JULIAN)
  def gregorian = __with_start(GREGORIAN)

  def deconstruct_keys(keys)
    all = __keys
    return all if keys.nil?
    raise TypeError, "wrong argument type #{keys.class} (expected Array or nil)" unless Primitive.is_a(keys, Array)

    all.slice(*keys)
  end

  def to_date = self
  def to_datetime = DateTime.__at(@jd, 0, 0, 0, @start)
  def to_time = Calendar.civil(@jd, GREGORIAN) { |year, month, day| Time.local(year, month, day) }

  # Marshal data counts days in periods of this many, in which both calendars and the week repeat.
  PERIOD = 213_447_717
  private_constant :PERIOD

  def marshal_dump
    jd, seconds = __utc_seconds.divmod(86_400)
    __copy_variables(self, [*jd.divmod(PERIOD), seconds, @nanoseconds, @offset, @start])
  end

  def marshal_load(data)
    Primitive.check_frozen(self)
    raise TypeError, "expected array" unless Primitive.is_a(data, Array)

    case data
    in [periods, jd, seconds, nanoseconds, offset, start]
      nanoseconds += ((periods * PERIOD + jd) * 86_400 + seconds) * 1_000_000_000
    in [ajd, offset, start] # Ruby 1.8 and 1.9.2
      nanoseconds = (ajd.to_r + Rational(1, 2)) * 86_400_000_000_000
      offset = (offset * 86_400).round
    in [jd, start] # Ruby 1.6
      nanoseconds = jd.to_r * 86_400_000_000_000
      offset = 0
      start = start ? GREGORIAN : JULIAN unless Primitive.is_a(start, Numeric)
    else
      raise TypeError, "invalid size"
    end
    offset = Arguments.offset(Rational(offset, 86_400))
    __set_carrying(0, offset, nanoseconds.to_r, offset, Arguments.start(start))
    __copy_variables(data, self)
  end

  def self._load(text) = allocate.marshal_load(Marshal.load(text))

  def __jd = @jd
  def __nanoseconds = @nanoseconds
  def __utc_seconds = @jd * 86_400 + @seconds - @offset

  def __set(jd, seconds, nanoseconds, offset, start)
    @jd = jd
    @seconds = seconds
    @nanoseconds = nanoseconds
    @offset = offset
    @start = start
    __spell_out(jd, start)
    self
  end

  # The seconds and nanoseconds may be out of range.
  def __set_carrying(jd, seconds, nanoseconds, offset, start)
    seconds += nanoseconds.div(1_000_000_000)
    nanoseconds %= 1_000_000_000
    nanoseconds = nanoseconds.numerator if nanoseconds.denominator == 1
    __set(jd + seconds / 86_400, seconds % 86_400, nanoseconds, offset, start)
  end

  private

  def hour = 0
  alias min hour
  alias minute hour
  alias sec hour
  alias second hour

  def __spell_out(jd, start)
    Calendar.civil(jd, start) do |year, month, day|
      @year = year
      @month = month
      @day = day
    end
  end

  def __blank = Primitive.date_blank(Primitive.class_of(self))
  def __with_start(start) = __blank.__set(@jd, @seconds, @nanoseconds, @offset, start)
  def __keys = {year: @year, month: @month, day: @day, yday:, wday:}

  def __days_after(seconds, nanoseconds = 0)
    return Rational(__utc_seconds - seconds, 86_400) if @nanoseconds == nanoseconds

    Rational((__utc_seconds - seconds) * 1_000_000_000 + @nanoseconds - nanoseconds, 86_400_000_000_000)
  end

  def __copy_variables(from, to)
    from.instance_variables.each { to.instance_variable_set(it, from.instance_variable_get(it)) }
    to
  end
end
