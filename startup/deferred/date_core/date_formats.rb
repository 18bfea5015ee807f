# Dates as text.
class Date
  # Each Japanese era's initial, first day, and the year before its first. Meiji counts from the change of calendar.
  ERAS = [["R", 2_458_605, 2018], ["H", 2_447_535, 1988], ["S", 2_424_875, 1925], ["T", 2_419_614, 1911],
          ["M", 2_405_160, 1867]].freeze
  DATE_FORMAT = "%Y-%m-%d".encode(Encoding::US_ASCII).freeze
  DATE_TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%:z".encode(Encoding::US_ASCII).freeze
  private_constant :ERAS, :DATE_FORMAT, :DATE_TIME_FORMAT

  def strftime(format = DATE_FORMAT) = __format(Primitive.date_text(format, :format))

  def to_s = __ascii(DATE_FORMAT)
  def iso8601 = __ascii(DATE_FORMAT)
  alias xmlschema iso8601
  def rfc3339 = __ascii(DATE_TIME_FORMAT)
  def rfc2822 = __ascii("%a, %-d %b %Y %T %z")
  alias rfc822 rfc2822
  def httpdate = __with_offset(0).__ascii("%a, %d %b %Y %T GMT")
  def ctime = __ascii("%c")
  alias asctime ctime
  def jisx0301 = __ascii(__era_format)

  def inspect
    jd, seconds = __utc_seconds.divmod(86_400)
    details = Kernel.format("(%dj,%ds,%pn),%+ds,%.0fj", jd, seconds, @nanoseconds, @offset, @start)
    "#<#{self.class}: #{self} (#{details})>".force_encoding(Encoding::US_ASCII)
  end

  def __ascii(format) = __format(format, true)

  private

  def __format(format, as_ascii = false)
    fields = [@year, @month, @day, yday, wday, @seconds / 3600, @seconds / 60 % 60, @seconds % 60, @offset]
    Primitive.date_format(self, format, fields, as_ascii)
  end

  def __with_offset(offset) = __blank.__set_carrying(@jd, @seconds - @offset + offset, @nanoseconds, offset, @start)

  def __era_format
    initial, _, base = ERAS.find { |_, first_day| @jd >= first_day }
    initial ? "#{initial}#{(@year - base).to_s.rjust(2, "0")}.%m.%d" : "%F"
  end

  # The formatter asks for these.
  def __epoch = __utc_seconds - Calendar::UNIX_EPOCH * 86_400
  def __milliseconds = __epoch * 1000 + @nanoseconds.div(1_000_000)
  def __abbreviation = __ascii("%:z")
  def __fraction(digits) = (@nanoseconds * 10**digits).div(1_000_000_000).to_s.rjust(digits, "0")
end
