class Date
  ITALY = 2_299_161
  ENGLAND = 2_361_222
  JULIAN = Float::INFINITY
  GREGORIAN = -Float::INFINITY

  # Julian day numbers from the ways of naming a day. `start` is the first day of the Gregorian calendar, and the
  # `valid_` methods give nil for a day that does not exist. A negative month, week or day counts from the end.
  module Calendar
    MONTH_LENGTHS = [nil, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].freeze
    UNIX_EPOCH = 2_440_588
    # The eves of 1 March of the year 0. Years that start in March have their leap day last.
    JULIAN_ORIGIN = 1_721_117
    GREGORIAN_ORIGIN = 1_721_119

    class << self
      def julian_leap?(year) = year % 4 == 0
      def gregorian_leap?(year) = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)

      def month_length(month, leap) = month == 2 && leap ? 29 : MONTH_LENGTHS[month]

      def days_since_origin(year, month, day) = year * 365 + year / 4 + (153 * ((month + 9) % 12) + 2) / 5 + day

      def valid_civil(year, month, day, start)
        month += 13 if month < 0
        return if month < 1 || month > 12 || day == 0
        return from_month_end(year, month, day, start) if day < 0

        march_year = month < 3 ? year - 1 : year
        days = days_since_origin(march_year, month, day)
        jd = GREGORIAN_ORIGIN + days - march_year / 100 + march_year / 400
        return jd if jd >= start && day <= month_length(month, gregorian_leap?(year))

        jd = JULIAN_ORIGIN + days
        jd if jd < start && day <= month_length(month, julian_leap?(year))
      end

      # Yields the year, the month and the day.
      def civil(jd, start)
        if jd < start
          century = 0
          days = jd - JULIAN_ORIGIN - 1
        else
          days = jd - GREGORIAN_ORIGIN - 1
          century = (4 * days + 3) / 146_097
          days -= century * 146_097 / 4
        end
        year = (4 * days + 3) / 1461
        days -= year * 1461 / 4
        month = (5 * days + 2) / 153
        yield century * 100 + year + month / 10, (month + 2) % 12 + 1, days - (153 * month + 2) / 5 + 1
      end

      def year_of(jd, start) = civil(jd, start) { |year, _month, _day| year }

      # The latest day of the month that is not after `day`. A reform may have dropped that one.
      def day_or_earlier(year, month, day, start)
        day -= 1 until day == 0 || (jd = valid_civil(year, month, day, start))
        jd
      end

      def from_month_end(year, month, day, start)
        jd = day_or_earlier(year, month, 31, start) + day + 1
        civil(jd, start) { |found_year, found_month, _day| jd if found_year == year && found_month == month }
      end

      def new_year(year, start) = valid_civil(year, 1, 1, start) || day_or_earlier(year - 1, 12, 31, start) + 1

      def valid_ordinal(year, day, start)
        jd = day < 0 ? new_year(year + 1, start) + day : new_year(year, start) + day - 1
        jd if year_of(jd, start) == year
      end

      # The Monday of the ISO week that has the year's fourth day.
      def first_monday(year, start) = (new_year(year, start) + 3) / 7 * 7

      def valid_commercial(year, week, day, start)
        day += 8 if day < 0
        first = first_monday(year, start)
        limit = first_monday(year + 1, start)
        monday = week < 0 ? limit + week * 7 : first + (week - 1) * 7
        monday + day - 1 if day >= 1 && day <= 7 && monday >= first && monday < limit
      end

      # Week 1 starts on the year's first Sunday, or Monday if `first_weekday` is 1. `day` counts from that weekday.
      def valid_week_number(year, week, day, first_weekday, start)
        seventh = new_year(year, start) + 6
        jd = seventh - (seventh + 1 - first_weekday) % 7 + (week - 1) * 7 + day
        jd if year_of(jd, start) == year
      end
    end
  end

  # Checks of what programs pass in.
  module Arguments
    class << self
      def start(value)
        return 2_299_161.0 if Primitive.identical(value, ITALY)

        day = Primitive.date_float(value)
        day.infinite? || (day >= 2_298_874 && day <= 2_426_355) ? day : ignored("start", 2_299_161.0)
      end

      # Seconds, from a fraction of a day or a zone's name.
      def offset(value)
        seconds =
          if Primitive.is_a(value, String) then Primitive.date_zone_offset(value)
          elsif !Primitive.is_a(value, Numeric) then raise TypeError, "expected numeric"
          elsif value.finite? then (value.to_r * 86_400).round
          end
        Primitive.is_a(seconds, Integer) && seconds.abs <= 86_400 ? seconds : ignored("offset", 0)
      end

      def ignored(name, default)
        warn("invalid #{name} is ignored", uplevel: 0) if $VERBOSE
        default
      end

      def numeric(value, name)
        Primitive.is_a(value, Numeric) ? value : raise(TypeError, "invalid #{name} (not numeric)")
      end

      def year(value) = Primitive.is_a(value, Integer) ? value : numeric(value, "year").floor

      def small(value, name)
        number = Primitive.is_a(value, Integer) ? value : Primitive.to_long(numeric(value, name))
        return number if number >= -0x8000_0000 && number <= 0x7fff_ffff

        raise RangeError, "integer #{number} too #{number < 0 ? "small" : "big"} to convert to 'int'"
      end

      def whole(value, name) = small(Primitive.is_a(value, Integer) ? value : numeric(value, name).floor, name)

      def integers?(*values) = values.all? { it.respond_to?(:to_int) }

      def existing(jd) = jd || raise(Error, "invalid date")
    end
  end

  private_constant :Calendar, :Arguments
end
