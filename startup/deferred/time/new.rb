class Time
  class << self
    def utc(*fields) = allocate.__send__(:__set_listed, fields, :utc)
    alias gm utc
    def local(*fields) = allocate.__send__(:__set_listed, fields, :local)
    alias mktime local
  end

  def initialize(*fields, in: nil, precision: 9)
    zone = {in:}[:in]
    return __set_in_zone(Primitive.time_now, zone) if fields.empty?
    Primitive.check_argument_count(fields.size, 0, 7)
    fraction = 0
    if fields.size == 1 && Primitive.is_a(fields[0], String)
      fields = __parse(fields[0])
      fraction = __written_nanoseconds(fields[6], precision.nil? ? -1 : Primitive.to_long(precision))
      zone = fields[7] || zone
    elsif !fields[6].nil?
      raise ArgumentError, "timezone argument given as positional and keyword arguments" if zone
      zone = fields[6]
    end
    wall = __wall(fields) + fraction
    :dst == zone || :std == zone ? __set_wall(wall, :local, :dst == zone) : __set_wall(wall, __to_place(zone))
  end

  private

  def __set_epoch(time, fraction, unit, whole, zone)
    if whole && Primitive.is_a(time, Time)
      return __set(time.__nanoseconds, zone ? __to_place(zone) : time.__send__(:__place))
    end
    return __set_in_zone(__in_nanoseconds(time), zone) if whole
    scale = case unit
            when :millisecond then 1_000_000
            when :microsecond, :usec then 1000
            when :nanosecond, :nsec then 1
            else raise ArgumentError, "unexpected unit: #{unit}"
            end
    __set_in_zone(__in_nanoseconds(time) + __exact(fraction) * scale, zone)
  end

  # The arguments of `utc` and `local`: from the year down to microseconds, or the ten of `to_a`.
  def __set_listed(fields, place)
    return __set_wall(__wall(fields.first(6).reverse), place, !!fields[8]) if fields.size == 10
    Primitive.check_argument_count(fields.size, 1, 8)
    wall = __wall(fields)
    if fields.size == 7 && !fields[6].nil?
      microseconds = __number(fields[6])
      raise ArgumentError, "subsecx out of range" unless microseconds >= 0 && microseconds < 1_000_000
      wall = wall - wall % 1_000_000_000 + microseconds * 1000
    end
    __set_wall(wall, place)
  end

  # Nanoseconds since the epoch on a clock that shows these fields.
  def __wall(fields)
    year, month, day, hour, minute, second = fields
    year = __integer(year)
    if !Primitive.is_a(month, Integer) && (name = String.try_convert(month))
      month = %w[jan feb mar apr may jun jul aug sep oct nov dec].index(name.downcase)&.succ || name
    end
    month, day = __field(month, 1, 12, :mon), __field(day, 1, 31, :mday)
    hour = __field(hour, 0, 24, :hour)
    minute = __field(minute, 0, hour == 24 ? 0 : 59, :min)
    second = second.nil? ? 0 : __number(second)
    __field(__floor(second), 0, hour == 24 ? 0 : 60, :sec)
    (__days(year, month, day) * 86_400 + hour * 3600 + minute * 60 + second) * 1_000_000_000
  end

  def __field(value, least, most, name)
    return least if value.nil?
    value = __integer(value)
    return value if value >= least && value <= most
    raise ArgumentError, "#{value < 0 || value >> most.bit_length > 0 && most > 0 ? "argument" : name} out of range"
  end

  def __integer(value)
    return value if Primitive.is_a(value, Integer)
    Primitive.is_a(value, String) ? Integer(value, 10) : Primitive.to_int(value)
  end

  def __number(value) = Primitive.is_a(value, String) ? Integer(value, 10) : __exact(value)

  # The six fields, the fraction's digits and the zone of a time written as `inspect` or `xmlschema` would.
  def __parse(text)
    raise ArgumentError, "time string should have ASCII compatible encoding" unless text.encoding.ascii_compatible?
    fields = Primitive.time_scan(text) and return fields
    return [text] if text.match?(/\A[-+]?\d{4,}\z/)
    problem = text.match?(/\A[-+]?\d{4,}-\d\d(-\d\d)?\z/) ? "no time information in" : "can't parse:"
    raise ArgumentError, "#{problem} #{text.inspect}"
  end

  def __written_nanoseconds(digits, precision)
    return 0 unless digits
    raise ArgumentError, "subsecond expected after dot" if precision == 0
    digits = digits[0, precision] if precision >= 0 && precision < digits.size
    digits.size <= 9 ? digits.to_i * 10**(9 - digits.size) : Rational(digits.to_i, 10**(digits.size - 9))
  end
end
