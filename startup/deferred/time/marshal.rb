# A dumped Time is two words of UTC fields, down to microseconds. The rest is in variables of the string.
#
#   1:1 utc:1 year-1900:16 month-1:4 day:5 hour:5    minute:6 second:6 microsecond:20
#
# If the year does not fit, the nearest one that does stands in, and the distance from it follows the words.
class Time
  private

  def _dump(_limit = nil)
    time = Time.at(to_i).utc
    year = time.year.clamp(1900, 1900 + 0xffff)
    date = 1 << 31 | (utc? ? 1 << 30 : 0) | year - 1900 << 14 | time.month - 1 << 10 | time.day << 5 | time.hour
    data = [date, time.min << 26 | time.sec << 20 | usec].pack("VV")
    distance = (time.year - year).abs.digits(256)
    data << Marshal.dump(distance.size).byteslice(3..) << distance.pack("C*") unless time.year == year
    {**Primitive.marshal_variables(self), **__dumped_details}.each do |name, value|
      Primitive.marshal_set_variable(data, name, value)
    end
    data
  end

  def __dumped_details
    rest = @nanoseconds % 1000
    details = rest == 0 ? {} : {nano_num: rest.numerator, nano_den: rest.denominator}
    details[:submicro] = [format("%03d0", rest.floor).delete_suffix("00")].pack("H*") if rest >= 1
    details[:offset] = __offset unless utc?
    details.update(zone: __kind == :object ? __zone.name : zone)
  end

  def __load(data)
    raise TypeError, "marshaled time format differ" if data.bytesize < 8
    date, clock = data.unpack("VV")
    return __set(date * 1_000_000_000 + clock * 1000, :local) if date[31] == 0
    details = Primitive.marshal_variables(data)
    details.each { |name, value| Primitive.marshal_set_variable(self, name, value) if name.start_with?("@") }
    years, month = date[10, 4].divmod(12)
    days = __days(__loaded_year(date[14, 16], data) + years, month + 1, date[5, 5])
    seconds = days * 86_400 + date[0, 5] * 3600 + clock[26, 6] * 60 + clock[20, 6]
    nanoseconds = seconds * 1_000_000_000 + clock[0, 20] * 1000 + __loaded_nanoseconds(details)
    date[30] == 1 ? __set(nanoseconds, :utc) : __set_loaded_zone(nanoseconds, details[:offset], details[:zone])
  end

  def __loaded_year(field, data)
    return 1900 + field if data.bytesize == 8
    # The distance is laid out as a dumped string is.
    distance = Marshal.load("\x04\b\"".b << data.b.byteslice(8..)).reverse.unpack1("H*").to_i(16)
    1900 + field + (field == 0 ? -distance : distance)
  end

  def __loaded_nanoseconds(details)
    return Rational(__exact(details[:nano_num]), __exact(details[:nano_den] || 1)) if details[:nano_num]
    digits = details[:submicro] && Primitive.to_str(details[:submicro]).unpack1("H3").ljust(3, "0")
    digits&.match?(/\A\d+\z/) ? digits.to_i : 0
  end

  def __set_loaded_zone(nanoseconds, offset, name)
    return __set(nanoseconds, :local) unless Primitive.is_a(offset, Numeric) && offset.abs < 86_400
    name = nil unless Primitive.is_a(name, String)
    zone = name && self.class.respond_to?(:find_timezone) && self.class.find_timezone(name)
    return __set(nanoseconds, zone, __exact(offset)) if zone
    Primitive.time_set_view(self, nanoseconds, [:fixed, __exact(offset), name, false])
  end

  private_class_method def self._load(data) = Primitive.allocate_instance(self).__send__(:__load, Primitive.to_str(data))
end
