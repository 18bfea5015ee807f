# A *place* is what a time is seen from: :utc, :local, an offset in seconds, or an object that converts times.
class Time
  def utc? = __kind == :utc
  alias gmt? utc?
  def utc_offset = __offset
  alias gmt_offset utc_offset
  alias gmtoff utc_offset
  def zone = __kind == :object ? __zone : __zone&.dup
  def dst? = __kind == :object ? __zone.respond_to?(:dst?) && !!__zone.dst?(getutc) : Primitive.array_at(__view, 3)
  alias isdst dst?

  def utc = utc? ? self : __set(@nanoseconds, :utc)
  alias gmtime utc
  def getutc = __seen_from(:utc)
  alias getgm getutc
  def getlocal(zone = nil) = __seen_from(__to_place(zone))

  def localtime(zone = nil)
    zone.nil? && (__kind == :local || __kind == :object) ? self : __set_in_zone(__nanoseconds, zone)
  end

  private

  def __view = @view || __uninitialized
  def __kind = Primitive.array_at(__view, 0)
  def __offset = Primitive.array_at(__view, 1)
  def __zone = Primitive.array_at(__view, 2)
  def __whole_offset = Primitive.is_a(__offset, Integer) ? __offset : __offset.round
  def __place = (kind = __kind) == :fixed ? __offset : kind == :object ? __zone : kind
  def __seen_from(place) = Primitive.allocate_instance(Primitive.class_of(self)).__send__(:__set, __nanoseconds, place)

  def __abbreviation
    return __zone unless __kind == :object
    __zone.respond_to?(:abbr) ? __zone.abbr(getutc) : (__zone.name if __zone.respond_to?(:name))
  end

  def __set_in_zone(nanoseconds, zone) = __set(nanoseconds, __to_place(zone))

  def __set(nanoseconds, place, offset = nil)
    is_builtin = Primitive.is_a(place, Symbol) || Primitive.is_a(place, Numeric)
    return Primitive.time_set(self, nanoseconds, place) if is_builtin
    Primitive.check_frozen(self)
    __inexact(place) unless offset || place.respond_to?(:utc_to_local)
    seconds = __seconds_in(nanoseconds, 0)
    offset ||= __seconds_on_clock(place.utc_to_local(Time.at(seconds).utc)) - seconds
    Primitive.time_set_view(self, nanoseconds, [:object, __checked_offset(offset), place, false])
  end

  # Sets the time at which a clock in `place` shows `wall`, in nanoseconds.
  def __set_wall(wall, place, dst = nil)
    seconds = __floor(wall / 1_000_000_000)
    offset =
      case place
      when :utc then 0
      when :local then __local_offset(seconds, dst)
      when Numeric then place
      else
        __inexact(place) unless place.respond_to?(:local_to_utc)
        universal = place.local_to_utc(Time.at(seconds).utc)
        seconds - (Primitive.is_a(universal, Time) ? universal.to_i : __seconds_on_clock(universal))
      end
    __set(wall - offset * 1_000_000_000, place, offset)
  end

  # A wall time that came twice is the later unless `dst` is true. One that was skipped has the offset from before.
  def __local_offset(wall, dst)
    before, after = __offset_at(wall - 86_400), __offset_at(wall + 86_400)
    return before if before == after
    (dst ? [before, after] : [after, before]).find { __offset_at(wall - it) == it } || before
  end

  def __offset_at(seconds) = Primitive.array_at(Primitive.time_local_view(seconds), 1)

  def __seconds_on_clock(time)
    return time.to_i unless time.respond_to?(:year)
    __days(time.year, time.mon, time.mday) * 86_400 + time.hour * 3600 + time.min * 60 + time.sec
  end

  def __checked_offset(offset) = offset.abs < 86_400 ? offset : raise(ArgumentError, "utc_offset out of range")

  def __to_place(zone)
    return :local if zone.nil?
    return __checked_offset(zone) if Primitive.is_a(zone, Integer)
    return zone if !Primitive.is_a(zone, String) && (zone.respond_to?(:utc_to_local) || zone.respond_to?(:local_to_utc))
    text = String.try_convert(zone) or return __checked_offset(__exact(zone))
    __parse_offset(text) || (self.class.find_timezone(text) if self.class.respond_to?(:find_timezone)) ||
      raise(ArgumentError, %("+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z" expected for utc_offset: #{text.b}))
  end

  def __parse_offset(text)
    place = Primitive.time_parse_offset(text)
    Primitive.is_a(place, Integer) ? __checked_offset(place) : place
  end
end
