# A *place* is what a time is seen from: :utc, :local, an offset in seconds, or an object that converts times.
class Time
  def utc? = @kind == :utc
  alias gmt? utc?
  def utc_offset = @offset
  alias gmt_offset utc_offset
  alias gmtoff utc_offset
  def zone = @kind == :object ? @zone : @zone&.dup
  def dst? = @kind == :object ? @zone.respond_to?(:dst?) && !!@zone.dst?(getutc) : @dst
  alias isdst dst?

  def utc = utc? ? self : __set(@nanoseconds, :utc)
  alias gmtime utc
  def getutc = dup.utc
  alias getgm getutc
  def getlocal(zone = nil) = dup.__send__(:__set, @nanoseconds, __to_place(zone))

  def localtime(zone = nil)
    zone.nil? && (@kind == :local || @kind == :object) ? self : __set(@nanoseconds, __to_place(zone))
  end

  private

  def __place = @kind == :fixed ? @offset : @kind == :object ? @zone : @kind

  def __abbreviation
    return @zone unless @kind == :object
    @zone.respond_to?(:abbr) ? @zone.abbr(getutc) : (@zone.name if @zone.respond_to?(:name))
  end

  def __set(nanoseconds, place, offset = nil)
    Primitive.check_frozen(self)
    @nanoseconds = nanoseconds.denominator == 1 ? nanoseconds.numerator : nanoseconds
    case place
    when :local
      @offset, @zone, @dst = __local_zone(to_i)
      @kind = :local
    when :utc then @kind, @offset, @zone, @dst = :utc, 0, (+"UTC").force_encoding(Encoding::US_ASCII), false
    when Numeric then @kind, @offset, @zone, @dst = :fixed, place, nil, false
    else
      __inexact(place) unless offset || place.respond_to?(:utc_to_local)
      @offset = __checked_offset(offset || __seconds_on_clock(place.utc_to_local(Time.at(to_i).utc)) - to_i)
      @kind, @zone, @dst = :object, place, false
    end
    self
  end

  # Sets the time at which a clock in `place` shows `wall`, in nanoseconds.
  def __set_wall(wall, place, dst = nil)
    seconds = wall.div(1_000_000_000)
    offset =
      case place
      when :utc then 0
      when :local then __local_offset(seconds, dst)
      when Numeric then place
      else
        __inexact(place) unless place.respond_to?(:local_to_utc)
        seconds - __seconds_on_clock(place.local_to_utc(Time.at(seconds).utc))
      end
    __set(wall - offset * 1_000_000_000, place, offset)
  end

  # A wall time that came twice is the later unless `dst` is true. One that was skipped has the offset from before.
  def __local_offset(wall, dst)
    before, after = __local_zone(wall - 86_400)[0], __local_zone(wall + 86_400)[0]
    return before if before == after
    (dst ? [before, after] : [after, before]).find { __local_zone(wall - it)[0] == it } || before
  end

  # The calendar repeats every 400 years, so a far time has the rules of a nearer one.
  def __local_zone(seconds)
    seconds = seconds % 12_622_780_800 + (seconds <=> 0) * 25_245_561_600 if seconds.abs > 1 << 50
    Primitive.time_local_zone(seconds)
  end

  def __seconds_on_clock(time)
    return time.to_i unless time.respond_to?(:year)
    __days(time.year, time.mon, time.mday) * 86_400 + time.hour * 3600 + time.min * 60 + time.sec
  end

  def __checked_offset(offset) = offset.abs < 86_400 ? offset : raise(ArgumentError, "utc_offset out of range")

  def __to_place(zone)
    return :local if zone.nil?
    return zone if zone.respond_to?(:utc_to_local) || zone.respond_to?(:local_to_utc)
    text = String.try_convert(zone) or return __checked_offset(__exact(zone))
    __parse_offset(text) || (self.class.find_timezone(text) if self.class.respond_to?(:find_timezone)) ||
      raise(ArgumentError, %("+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z" expected for utc_offset: #{text.b}))
  end

  def __parse_offset(text)
    return unless text.encoding.ascii_compatible? && text.ascii_only?
    return :utc if text == "UTC" || text == "Z" || text == "-00:00"
    if text.size == 1
      return "YXWVUTSRQPONZABCDEFGHIKLM".index(text)&.then { (it - 12) * 3600 }
    end
    sign, hours, _, minutes, seconds = /\A([-+])(\d\d)(?:(:?)(\d\d)(?:\3(\d\d))?)?\z/.match(text)&.captures
    return if sign.nil? || minutes.to_i > 59 || seconds.to_i > 59
    __checked_offset((hours.to_i * 3600 + minutes.to_i * 60 + seconds.to_i) * (sign == "-" ? -1 : 1))
  end
end
