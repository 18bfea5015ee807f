# Dates from text. A parser whose name starts with `_` gives a Hash of the fields that it found, and its twin makes a
# date of those, taking what is missing from today.
class Date
  module Fields
    CLOCK = %i[hour min sec].freeze
    # The ways to name a day. Each field has its first value, or nil if it can only be today's.
    NAMINGS = [
      {year: nil, yday: 1},
      {year: nil, mon: 1, mday: 1},
      {cwyear: nil, cweek: 1, cwday: 1},
      {wday: nil},
      {year: nil, wnum0: 0, wday: 0},
      {year: nil, wnum1: 0, wday: 1}
    ].freeze
    # These are complete as they are, or no date.
    MIXED_NAMINGS = [%i[cwyear cweek wday], %i[year wnum0 cwday], %i[year wnum1 cwday]].freeze

    class << self
      # The Julian day number. A time of day alone means today if `has_time`.
      def day(fields, start, has_time)
        Arguments.existing(fields)
        expand_seconds(fields) if fields[:seconds]
        complete(fields, has_time) unless fields[:jd] || (fields[:year] && fields[:mon] && fields[:mday])
        Arguments.existing(fields[:jd] || resolve(fields, start))
      end

      def expand_seconds(fields)
        days, seconds = (fields[:seconds] + (fields[:offset] || 0)).divmod(86_400)
        whole = seconds.floor
        fields.update(jd: Calendar::UNIX_EPOCH + days, hour: whole / 3600, min: whole / 60 % 60, sec: whole % 60,
                      sec_fraction: seconds - whole)
      end

      # Of the naming that is most nearly given, the fields before the first given one are today's.
      def complete(fields, has_time)
        given = ->(names) { names.count { fields[it] } }
        naming = NAMINGS.max_by { given[it.keys] }
        count = given[naming.keys]
        return if MIXED_NAMINGS.any? { given[it] > count }

        today = Date.today
        if count == 0
          fields[:jd] = today.jd if has_time && given[CLOCK] > 0
        elsif naming.size == 1
          fields[:jd] = today.jd - today.wday + fields[:wday] if given[CLOCK] < CLOCK.size
        else
          naming.each_key { fields[it] ? break : fields[it] = field_of(today, it) }
          naming.each { |name, first| fields[name] ||= name == :wday && fields[:cwday] ? fields[:cwday] % 7 : first }
        end
      end

      def field_of(date, name)
        name == :wnum0 || name == :wnum1 ? date.strftime(name == :wnum0 ? "%U" : "%W").to_i : date.__send__(name)
      end

      def resolve(fields, start)
        year = fields[:year]
        weekday = fields[:wday] || fields[:cwday]
        (year && fields[:yday] && Calendar.valid_ordinal(year, fields[:yday], start)) ||
          (year && fields[:mon] && fields[:mday] && Calendar.valid_civil(year, fields[:mon], fields[:mday], start)) ||
          (weekday && resolve_week(fields, year, weekday, start))
      end

      def resolve_week(fields, year, weekday, start)
        cwyear, cweek, from_sunday, from_monday = fields.values_at(:cwyear, :cweek, :wnum0, :wnum1)
        (cwyear && cweek && Calendar.valid_commercial(cwyear, cweek, fields[:cwday] || (weekday - 1) % 7 + 1, start)) ||
          (year && from_sunday && Calendar.valid_week_number(year, from_sunday, weekday % 7, 0, start)) ||
          (year && from_monday && Calendar.valid_week_number(year, from_monday, (weekday - 1) % 7, 1, start))
      end

      # The limit bounds the time that the patterns can take.
      def text(string, limit)
        string = Primitive.to_str(string)
        if limit && string.bytesize > limit
          raise ArgumentError, "string length (#{string.bytesize}) exceeds the limit #{limit}"
        end

        Primitive.date_text(string, :string)
      end

      def fraction(digits) = Rational(digits.to_i, 10**digits.size)
      def full_year(year, pivot = 69) = year + (year >= pivot ? 1900 : 2000)
      def month_number(name) = ABBR_MONTHNAMES.index(name.capitalize)
      def weekday_number(name) = ABBR_DAYNAMES.index(name[0, 3].capitalize)
    end
  end
  private_constant :Fields

  class << self
    def _strptime(string, format = "%F") = Primitive.date_strptime(string, format)
    def _parse(string, widen_year = true, limit: 128) = FreeText.new(Fields.text(string, limit)).fields(widen_year)
    def _iso8601(string, limit: 128) = Standards.fields(string, limit, Standards::ISO8601, 69)
    def _rfc3339(string, limit: 128) = Standards.fields(string, limit, Standards::RFC3339, nil)
    def _xmlschema(string, limit: 128) = Standards.fields(string, limit, Standards::XMLSCHEMA, nil)
    def _rfc2822(string, limit: 128) = Standards.fields(string, limit, Standards::RFC2822, 50)
    alias _rfc822 _rfc2822
    def _httpdate(string, limit: 128) = Standards.fields(string, limit, Standards::HTTPDATE, 69)
    def _jisx0301(string, limit: 128) = Standards.fields(string, limit, Standards::JISX0301, 69)

    def strptime(string = "-4712-01-01", format = "%F", start = ITALY) = __from(Date._strptime(string, format), start)

    def parse(string = "-4712-01-01", widen_year = true, start = ITALY, limit: 128)
      __from(FreeText.new(Fields.text(string, limit)).fields(widen_year), start)
    end

    def iso8601(string = "-4712-01-01", start = ITALY, limit: 128) = __from(_iso8601(string, limit:), start)
    def rfc3339(string = "-4712-01-01T00:00:00Z", start = ITALY, limit: 128) = __from(_rfc3339(string, limit:), start)
    def xmlschema(string = "-4712-01-01", start = ITALY, limit: 128) = __from(_xmlschema(string, limit:), start)
    def jisx0301(string = "-4712-01-01", start = ITALY, limit: 128) = __from(_jisx0301(string, limit:), start)

    def rfc2822(string = "1 Jan -4712 00:00 +0000", start = ITALY, limit: 128) = __from(_rfc2822(string, limit:), start)
    alias rfc822 rfc2822

    def httpdate(string = "Mon, 01 Jan -4712 00:00:00 GMT", start = ITALY, limit: 128)
      __from(_httpdate(string, limit:), start)
    end

    private def __from(fields, start)
      start = Arguments.start(start)
      __at(Fields.day(fields, start, false), 0, 0, 0, start)
    end
  end
end

class DateTime
  Fields = Fields
  private_constant :Fields

  class << self
    def _strptime(string, format = "%FT%T%z") = Primitive.date_strptime(string, format)

    def strptime(string = "-4712-01-01T00:00:00+00:00", format = "%FT%T%z", start = Date::ITALY)
      __from(Primitive.date_strptime(string, format), start)
    end

    private def __from(fields, start)
      start = Arguments.start(start)
      jd = Fields.day(fields, start, true)
      offset = (fields[:offset] || 0).to_i
      offset = Arguments.ignored("offset", 0) if offset.abs > 86_400
      second = fields[:sec] == 60 ? 59 : fields[:sec] || 0
      nanoseconds = (fields[:sec_fraction] || 0) * 1_000_000_000
      __at_clock(jd, fields[:hour] || 0, fields[:min] || 0, second, nanoseconds, offset, start)
    end
  end
end
