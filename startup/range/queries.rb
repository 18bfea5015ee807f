# What a range can say about its elements from its ends alone. For the rest it defers to Enumerable.
class Range
  def ===(value)
    __covers?(value)
  end

  def cover?(value)
    Primitive.is_a(value, Range) ? Primitive.range_covers_range(self, value) : __covers?(value)
  end

  def include?(value)
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    return __covers?(value) if __linear?(first) || __linear?(last)
    return true if first.nil? && last.nil? && __linear?(value)
    raise TypeError, "cannot determine inclusion in beginless/endless ranges" if first.nil? || last.nil?
    return super unless Primitive.is_a(first, String) && Primitive.is_a(last, String)

    text = String.try_convert(value) or return false
    letters = first.bytesize == 1 && last.bytesize == 1 && (first + last).ascii_only?
    letters ? text.bytesize == 1 && __covers?(text) : super(text)
  end
  alias member? include?

  def size
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    if Primitive.is_a(first, Integer)
      return Float::INFINITY if Primitive.identical(last, nil)
      first.__send__(:__step_count, last, 1, Primitive.range_excludes_end(self)) if Primitive.is_a(last, Numeric)
    elsif !first.respond_to?(:succ)
      __cannot_iterate_from(first)
    end
  end

  def count(*arguments)
    return super if block_given? || Primitive.array_length(arguments) > 0
    return Float::INFINITY if Primitive.range_begin(self).nil? || Primitive.range_end(self).nil?
    __integers? ? __length : super
  end

  def sum(total = 0)
    return super if block_given? || !__integers? || !Primitive.is_a(total, Integer)
    total + __length * (2 * Primitive.range_begin(self) + __length - 1) / 2
  end

  def first(count = (no_count = true; nil))
    first = Primitive.range_begin(self)
    raise RangeError, "cannot get the first element of beginless range" if Primitive.identical(first, nil)
    no_count ? first : __leading_elements(self, count)
  end

  def last(count = (no_count = true; nil))
    last = Primitive.range_end(self)
    raise RangeError, "cannot get the last element of endless range" if Primitive.identical(last, nil)
    return last if no_count
    return to_a.last(count) unless __counts_down? && Primitive.has_builtin_each(self)
    raise ArgumentError, "negative array size" if (count = Primitive.to_long(count)) < 0
    __leading_elements(reverse_each, count).reverse!
  end

  def min(count = (no_count = true; nil))
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    raise RangeError, "cannot get the minimum of beginless range" if first.nil?
    if block_given?
      raise RangeError, "cannot get the minimum of endless range with custom comparison method" if last.nil?
      return super
    end
    return __leading_elements(self, count) unless no_count
    return first if last.nil?
    order = Primitive.comparable_sign(first <=> last, first, last)
    first if order < 0 || (order == 0 && !Primitive.range_excludes_end(self))
  end

  def max(count = (no_count = true; nil))
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    excludes_end = Primitive.range_excludes_end(self)
    raise RangeError, "cannot get the maximum of endless range" if last.nil?
    return __leading_elements(reverse_each, count) unless no_count || block_given?
    if block_given? || (excludes_end && !Primitive.is_a(last, Numeric))
      raise RangeError, "cannot get the maximum of beginless range with custom comparison method" if first.nil?
      return super
    end

    order = first.nil? ? -1 : Primitive.comparable_sign(first <=> last, first, last)
    return if order > 0
    return last unless excludes_end
    raise TypeError, "cannot exclude non Integer end value" unless Primitive.is_a(last, Integer)
    return if order == 0
    raise TypeError, "cannot exclude end value with non Integer begin value" unless __counts_down?
    last - 1
  end

  def minmax
    return super if block_given?
    greatest = max
    [min, greatest]
  end

  private

  def __integers?
    Primitive.is_a(Primitive.range_begin(self), Integer) && Primitive.is_a(Primitive.range_end(self), Integer)
  end

  def __counts_down?
    __integers? || (Primitive.range_begin(self).nil? && Primitive.is_a(Primitive.range_end(self), Integer))
  end

  def __length
    length = Primitive.range_end(self) - Primitive.range_begin(self)
    length += 1 unless Primitive.range_excludes_end(self)
    length < 0 ? 0 : length
  end

  def __covers?(value)
    return Primitive.range_covers_value(self, value) unless Primitive.is_a(value, Integer) && __integers?
    last = Primitive.range_end(self)
    Primitive.range_begin(self) <= value && (Primitive.range_excludes_end(self) ? value < last : value <= last)
  end

  # Whether everything between two such values counts as included.
  def __linear?(value)
    return true if Primitive.is_a(value, Numeric) || Primitive.is_a(value, Time)
    !Primitive.is_a(value, String) && value.respond_to?(:to_int)
  end

  def __leading_elements(source, count)
    count = Primitive.to_long(count)
    raise ArgumentError, "negative array size (or size too big)" if count < 0
    # An endless range gives all that are asked for, so an absurd count is refused at once.
    taken = Primitive.range_end(self) ? [] : Primitive.array_with_capacity(count)
    source.each do |element|
      break if Primitive.array_length(taken) == count
      Primitive.array_push(taken, element)
    end
    taken
  end
end
