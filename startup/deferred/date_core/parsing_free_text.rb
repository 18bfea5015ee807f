class Date
  # `Date._parse`: finds what it can of a date in text of no known layout. Each piece that is recognised is cut out, so
  # the order of the steps decides what ambiguous text means.
  class FreeText
    # As interpolated literals, these patterns are compiled only when they are first used.
    MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    ERA = '(c(?:e|\.e\.)|b(?:ce|\.c\.e\.)|a(?:d|\.d\.)|b(?:c|\.c\.))'
    NUMBER = '(?<!\d)\d+'
    HALF_DAY = '\s*[ap](?:m\b|\.m\.)'
    ZONE = '(?:gmt|utc?)?[-+]\d+(?:[,.:]\d+(?::\d+)?)?|(?-i:[[:alpha:].\s]+)(?:standard|daylight)\stime\b|' \
           '(?-i:[[:alpha:]]+)(?:\sdst)?\b'
    CLOCK = '\s*:\s*\d+(?:\s*:\s*\d+(?:[,.]\d*)?(?:\s*s\b)?)?|\s*h(?:\s*\d+(?:m(?:\s*\d+s?)?)?)?'
    # What programs write. It needs no guessing.
    TIMESTAMP = /\A(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?: ?(Z|UTC|[-+]\d\d:?\d\d))?)?\z/

    def initialize(text)
      @text = text.dup
      @fields = {}
      @year_is_exact = @before_christ = false
    end

    def fields(widen_year)
      unless timestamp
        @text = without_noise
        weekday
        time
        day_then_month || month_then_day || dashed || japanese || dashed_with_name || slashed || dotted ||
          week_date || partial_date || lone_field || run_of_digits
        @before_christ = true if cut(/\b(bc\b|bce\b|b\.c\.|b\.c\.e\.)/i)
        leftover_number
        %i[cwyear year].each { settle_year(it, widen_year) }
      end
      @fields[:offset] ||= Primitive.date_zone_offset(@fields[:zone]) if @fields[:zone]
      @fields
    end

    private

    def cut(pattern, text = @text) = Primitive.date_extract(pattern, text)
    def set(name, digits) = digits && (@fields[name] = digits.to_i)

    # Gives a true value if there are texts.
    def set_all(names, texts) = texts && names.each_with_index { |name, index| set(name, texts[index]) }

    def without_noise
      return @text.tr("^+',./:@a-zA-Z0-9[]-", " ").squeeze(" ") if @text.ascii_only?

      noise = %r{[^-+',./:@[:alnum:]\[\]]}
      @text.each_char.map { noise.match?(it) ? " " : it }.join.squeeze(" ")
    end

    def timestamp
      return unless (found = cut(TIMESTAMP))

      year, month, day, hour, minute, second, fraction, zone = found
      @fields[:zone] = zone if zone
      set(:hour, hour)
      set(:min, minute)
      set(:sec, second)
      @fields[:sec_fraction] = Fields.fraction(fraction) if fraction
      set(:year, year)
      set(:mon, month)
      set(:mday, day)
    end

    def weekday
      name, = cut(%r{\b(sun|mon|tue|wed|thu|fri|sat)[^-/\d\s]*}i)
      @fields[:wday] = Fields.weekday_number(name) if name
    end

    def time
      clock, zone = cut(/(#{NUMBER}(?:(?:#{CLOCK})(?:#{HALF_DAY})?|#{HALF_DAY}))(?:\s*(#{ZONE}))?/io)
      return unless clock

      @fields[:zone] = zone if zone
      half, = cut(/([ap])\.?m/i, clock)
      *units, fraction = cut(/\A(\d+)\s*h?(?:\s*:?\s*(\d+)(?:\s*m)?(?:\s*:?\s*(\d+)(?:[.,](\d+))?)?)?/i, clock)
      set_all(Fields::CLOCK, units)
      @fields[:hour] = @fields[:hour] % 12 + (half.casecmp?("p") ? 12 : 0) if half
      @fields[:sec_fraction] = Fields.fraction(fraction) if fraction
    end

    def day_then_month
      day, month, era, year = cut(/('?#{NUMBER})[^-\d\s]*\s*#{MONTH}[^-\d\s']*
                                   (?:\s*(?:\b#{ERA}(?!(?<!\.)[a-z]))?\s*('?-?\d+(?:(?:st|nd|rd|th)\b)?))?/iox)
      month && with_month_name(year, month, day, era)
    end

    def month_then_day
      month, day, era, year = cut(/\b#{MONTH}[^-\d\s']*\s*('?\d+)[^-\d\s']*(?:\s*+,?\s*+#{ERA}?\s*('?-?\d+))?/io)
      month && with_month_name(year, month, day, era)
    end

    def dashed_with_name
      day, month, year = cut(/('?-?#{NUMBER})-#{MONTH}[^-.]*-('?-?\d+)/io)
      month, day, year = cut(/\b#{MONTH}[^-.]*-('?-?\d+)(?:-('?-?\d+))?/io) unless month
      month && with_month_name(year, month, day, nil)
    end

    def with_month_name(year, month, day, era)
      @before_christ = true if era&.start_with?("b", "B")
      civil(year, Fields.month_number(month).to_s, day)
    end

    def dashed = (found = cut(/('?[-+]?#{NUMBER})-(\d+)-('?-?\d+)/o)) && civil(*found)
    def slashed = (found = cut(%r{('?-?#{NUMBER})/\s*('?\d+)(?:\D\s*('?-?\d+))?}o)) && civil(*found)
    def dotted = (found = cut(/('?-?#{NUMBER})\.\s*('?\d+)\.\s*('?-?\d+)/o)) && civil(*found)

    # Three numbers are a year, a month and a day, unless another one can only be the year.
    def civil(year, month, day)
      year, month, day = nil, year, month if year && !day
      year, day = day, nil if !year && only_a_year?(day)
      year, day = day, digits_of(year) if year&.match?(/\d\D/)
      year, month, day = month, day, year if only_a_year?(month)
      year, day = day, year if only_a_year?(day)
      if year
        @year_is_exact = true if year.match?(/[-+]|\d{3}/)
        set(:year, year.delete("'"))
      end
      set(:mon, digits_of(month))
      set(:mday, digits_of(day))
      true
    end

    def only_a_year?(text) = text && (text.size > 2 || text.start_with?("'"))
    def digits_of(text) = text&.delete("^0-9")

    def japanese
      era, *numbers = cut(/\b([mtshr])(\d+)\.(\d+)\.(\d+)/i)
      era && set_all(%i[year mon mday], numbers) && (@fields[:year] += Standards.era_base(era))
    end

    def week_date
      set_all(%i[cwyear cweek cwday], cut(/\b(\d\d|\d{4})?-?w(\d\d)(?:-?(\d))?\b/i)) ||
        set_all(%i[cwday], cut(/-w-(\d)\b/i))
    end

    def partial_date
      set_all(%i[mon mday], cut(/--(\d\d)?-(\d\d)\b/) || cut(/--(\d\d)(\d\d)?\b/)) ||
        (!@text.match?(/[,.](?:\d\d|\d{4})-\d{3}\b/) && set_all(%i[year yday], cut(/\b(\d\d|\d{4})-(\d{3})\b/)))
    end

    def lone_field
      return true if set_all(%i[year], cut(/'(\d+)\b/))

      month, = cut(/\b#{MONTH}\S*/io)
      month ? @fields[:mon] = Fields.month_number(month) : set_all(%i[mday], cut(/(#{NUMBER})(?:st|nd|rd|th)\b/io))
    end

    def run_of_digits
      sign, date, clock, fraction, zone = cut(/('?-?)((?<!\d)\d{2,14})(?:\s*t?\s*(\d{2,6})?(?:[,.](\d*))?)?
                                               (?:\s*(z\b|[-+]\d{1,4}\b|\[[-+]?\d+[^\]]*\]))?/ix)
      return unless date

      # A fraction shows that the digits end with the seconds.
      if fraction && !clock
        digits_from_end(sign, date, %i[sec min hour mday mon]) unless [9, 11, 13].include?(date.size)
      else
        digits_from_start(sign, date)
      end
      if clock&.size&.even?
        fraction ? digits_from_end(sign, clock, %i[sec min hour]) : pairs(clock, Fields::CLOCK)
      end
      @fields[:sec_fraction] = Fields.fraction(fraction) if fraction
      digits_zone(zone) if zone
    end

    def pairs(digits, names) = names.first(digits.size / 2).each_with_index { |name, at| set(name, digits[at * 2, 2]) }

    def digits_from_start(sign, digits)
      case digits.size
      when 2 then set(:mday, digits)
      when 3 then set(:yday, digits)
      when 4 then pairs(digits, sign.start_with?("'") ? %i[year mon] : %i[mon mday])
      when 5, 7
        signed_year(sign, digits[...-3])
        set(:yday, digits[-3..])
      when 6, 8, 10, 12, 14
        width = digits.size == 6 ? 2 : 4
        signed_year(sign, digits[0, width])
        @year_is_exact = true if width == 4
        pairs(digits[width..], %i[mon mday hour min sec])
      end
    end

    def digits_from_end(sign, digits, names)
      names.each do |name|
        set(name, digits[-[2, digits.size].min..]) unless digits.empty?
        digits = digits[...-2]
      end
      signed_year(sign, digits) unless digits.empty?
      @year_is_exact = true if digits.size == 4
    end

    def signed_year(sign, digits) = @fields[:year] = sign.start_with?("-") ? -digits.to_i : digits.to_i

    # In brackets, an offset may be followed by a name: `[+9:JST]`.
    def digits_zone(zone)
      return @fields[:zone] = zone unless zone.start_with?("[")

      offset, name = zone[1...-1].split(":", 2)
      @fields[:zone] = name || offset
      @fields[:offset] = Primitive.date_zone_offset(offset.start_with?("+", "-") || name ? offset : "+#{offset}")
    end

    # A number beside a time is the day, and beside a day it is the hour.
    def leftover_number
      number = cut(/\A\s*(\d\d?)\s*\z/)&.first&.to_i or return
      @fields[:mday] = number if @fields[:hour] && !@fields[:mday] && number.between?(1, 31)
      @fields[:hour] = number if @fields[:mday] && !@fields[:hour] && number <= 24
    end

    def settle_year(name, widen_year)
      year = @fields[name] or return
      if @before_christ
        @fields[name] = 1 - year
      elsif widen_year && !@year_is_exact && year.between?(0, 99)
        @fields[name] = Fields.full_year(year)
      end
    end
  end
  private_constant :FreeText
end
