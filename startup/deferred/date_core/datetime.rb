# Dates with a time of day and an offset, and the conversions between them and Time.
class DateTime < Date
  # `class << self` sees only this class's own constants.
  Arguments, Calendar = Arguments, Calendar
  private_constant :Arguments, :Calendar

  class << self
    undef_method :today

    def civil(year = -4712, month = 1, day = 1, *time)
      start = __start_among(time, 3)
      __on_day(__civil_day(year, month, day, start), day, time, start)
    end
    alias new civil

    def jd(jd = 0, *time) = __on_day(Arguments.numeric(jd, "jd").floor, jd, time, __start_among(time, 1))

    def ordinal(year = -4712, day = 1, *time)
      start = __start_among(time, 2)
      __on_day(__ordinal_day(year, day, start), day, time, start)
    end

    def commercial(year = -4712, week = 1, day = 1, *time)
      start = __start_among(time, 3)
      __on_day(__commercial_day(year, week, day, start), day, time, start)
    end

    def now(start = Date::ITALY) = __from_time(Time.now, Arguments.start(start))

    def __from_time(time, start)
      nanoseconds = (time.subsec * 1_000_000_000).floor
      offset = time.utc_offset.round
      Primitive.date_blank(self).__set_carrying(Calendar::UNIX_EPOCH, time.to_i + offset, nanoseconds, offset, start)
    end

    private

    # `time` is as many as were given of the hour, minute, second, offset and start.
    def __start_among(time, before)
      return Arguments.start(time.size == 5 ? time[4] : Date::ITALY) if time.size <= 5

      raise ArgumentError, "wrong number of arguments (given #{before + time.size}, expected 0..#{before + 5})"
    end

    def __on_day(jd, day, time, start)
      count = time.size
      offset = count > 3 ? Arguments.offset(time[3]) : 0
      second = count > 2 ? Arguments.whole(time[2], "second") : 0
      minute = count > 1 ? Arguments.whole(time[1], "minute") : 0
      hour = count > 0 ? Arguments.whole(time[0], "hour") : 0
      fraction = __fraction_of(day, 1, count > 0) || (count > 0 && __fraction_of(time[0], 24, count > 1)) ||
                 (count > 1 && __fraction_of(time[1], 1440, count > 2)) ||
                 (count > 2 && __fraction_of(time[2], 86_400, false))
      date = __at_clock(jd, hour, minute, second, 0, offset, start)
      fraction ? date.__plus(fraction) : date
    end

    # As part of a day. Only the last of the units given may have one.
    def __fraction_of(number, per_day, is_followed)
      return if Primitive.is_a(number, Integer) || number % 1 == 0
      raise Date::Error, "invalid fraction" if is_followed

      (number % 1).quo(per_day)
    end

    def __at_clock(jd, hour, minute, second, nanoseconds, offset, start)
      hour += 24 if hour < 0
      minute += 60 if minute < 0
      second += 60 if second < 0
      seconds = hour * 3600 + minute * 60 + second
      Arguments.existing(hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second < 60 && seconds <= 86_400)
      Primitive.date_blank(self).__set_carrying(jd, seconds, nanoseconds, offset, start)
    end
  end

  def hour = @seconds / 3600
  def min = @seconds / 60 % 60
  alias minute min
  def sec = @seconds % 60
  alias second sec
  def sec_fraction = Rational(@nanoseconds, 1_000_000_000)
  alias second_fraction sec_fraction
  def offset = Rational(@offset, 86_400)
  def zone = __abbreviation
  def new_offset(offset = 0) = __with_offset(Arguments.offset(offset))

  def strftime(format = DATE_TIME_FORMAT) = __format(Primitive.date_text(format, :format))
  def to_s = __ascii(DATE_TIME_FORMAT)
  def iso8601(digits = 0) = digits == 0 ? __ascii(DATE_TIME_FORMAT) : __with_time("%F", digits)
  alias xmlschema iso8601
  alias rfc3339 iso8601
  def jisx0301(digits = 0) = __with_time(__era_format, digits)

  def deconstruct_keys(keys) = super

  def to_date = Date.__at(@jd, 0, 0, 0, @start)
  def to_datetime = self
  def to_time = Time.at(__epoch, @nanoseconds, :nsec, in: @offset)

  private

  def __keys = {**super, hour:, min:, sec:, sec_fraction:, zone:}

  def __with_time(date_format, digits)
    digits = Primitive.to_long(digits)
    __ascii("#{date_format}T%T#{".%#{digits}N" if digits > 0}%:z")
  end
end

class Time
  def to_time = self
  def to_date = Date.__at(__julian_day, 0, 0, 0, 2_299_161.0)
  def to_datetime = DateTime.__from_time(self, 2_299_161.0)

  private def __julian_day = (to_i + utc_offset).div(86_400) + 2_440_588
end
