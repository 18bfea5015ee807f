# Walking over a range. Integers have loops of their own, which the JIT can merge with the block.
class Range
  def each(&)
    return Primitive.sized_enumerator(self, :each) unless block_given?
    i = Primitive.range_begin(self)
    stop = Primitive.range_end(self)
    return __each_successor(&) unless Primitive.is_a(i, Integer) && Primitive.is_a(stop, Integer)
    stop += 1 unless Primitive.range_excludes_end(self)
    while i < stop
      yield i
      i += 1
    end
    self
  end

  def reverse_each
    return __reverse_enumerator unless block_given?
    first = Primitive.range_begin(self)
    i = Primitive.range_end(self)
    __cannot_iterate_from(i) if Primitive.identical(i, nil)
    beginless = Primitive.identical(first, nil)
    return super unless Primitive.is_a(i, Integer) && (beginless || Primitive.is_a(first, Integer))
    i -= 1 if Primitive.range_excludes_end(self)
    while beginless || i >= first
      yield i
      i -= 1
    end
    self
  end

  # Enumerable's, with a result of the right size from the start.
  def map
    i = Primitive.range_begin(self)
    stop = Primitive.range_end(self)
    return super unless block_given? && Primitive.is_a(i, Integer) && Primitive.is_a(stop, Integer)
    result = Primitive.range_array_for_each(self) or return super
    stop += 1 unless Primitive.range_excludes_end(self)
    while i < stop
      Primitive.array_push(result, yield(i))
      i += 1
    end
    result
  end
  alias collect map

  def to_a
    raise RangeError, "cannot convert endless range to an array" if Primitive.identical(Primitive.range_end(self), nil)
    (Primitive.has_builtin_each(self) && Primitive.range_fixnums(self)) || super
  end
  alias entries to_a

  def to_set(...)
    raise RangeError, "cannot convert endless range to a set" if Primitive.identical(Primitive.range_end(self), nil)
    super
  end

  def step(step = (no_step = true; 1), &)
    __step(:step, step, no_step, &)
  end

  def %(step, &)
    __step(:%, step, false, &)
  end

  private

  def __cannot_iterate_from(value)
    raise TypeError, "can't iterate from #{Primitive.class_of(value)}"
  end

  def __each_successor(&)
    value = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    endless = Primitive.identical(last, nil)
    if Primitive.is_a(value, Symbol) && (endless || Primitive.is_a(last, Symbol))
      Range.new(value.to_s, last&.to_s, Primitive.range_excludes_end(self)).each { |name| yield name.to_sym }
    elsif !endless && (text = String.try_convert(value))
      text.upto(last, Primitive.range_excludes_end(self), &)
    elsif !value.respond_to?(:succ)
      __cannot_iterate_from(value)
    else
      value = value.dup if Primitive.is_a(value, String)
      while endless || (order = Primitive.range_order(value, last)) < 0
        yield value
        value = value.succ
      end
      yield value if order == 0 && !Primitive.range_excludes_end(self)
    end
    self
  end

  def __reverse_enumerator
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    to_enum(:reverse_each) do
      next Float::INFINITY if first.nil? && Primitive.is_a(last, Integer)
      __cannot_iterate_from(last) if last.nil? || !first.respond_to?(:succ)
      __cannot_iterate_from(last) if Primitive.is_a(first, Integer) && !Primitive.is_a(last, Numeric)
      size
    end
  end

  def __step(name, step, no_step, &)
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    beginless = Primitive.identical(first, nil)
    numeric = Primitive.is_a(beginless ? last : first, Numeric)
    textual = !numeric && (Primitive.is_a(first, String) || Primitive.is_a(first, Symbol))
    raise ArgumentError, "step is required for non-numeric ranges" if no_step && !numeric && !textual
    numeric &&= Primitive.is_a(step, Numeric)
    raise ArgumentError, "step can't be 0" if numeric && !beginless && step == 0
    numeric &&= Primitive.identical(last, nil) || Primitive.is_a(last, Numeric)

    unless block_given?
      arguments = no_step ? [] : [step]
      excludes_end = Primitive.range_excludes_end(self)
      return Primitive.range_arithmetic_sequence(self, name, arguments, {}, first, last, step, excludes_end) if numeric
      raise ArgumentError, "#step for non-numeric beginless ranges is meaningless" if beginless
      return to_enum(name, *arguments)
    end

    raise ArgumentError, "#step iteration for beginless ranges is meaningless" if beginless
    if numeric
      first.__send__(:__each_step, last, step, Primitive.range_excludes_end(self), &)
    elsif textual && Primitive.is_a(step, Integer)
      __each_nth(step, &)
    else
      __each_sum(first, last, step, &)
    end
    self
  end

  def __each_nth(step)
    raise ArgumentError, "step can't be #{step == 0 ? 0 : "negative"}" if step <= 0
    index = -1
    __each_successor { |value| yield value if (index += 1) % step == 0 }
  end

  # Adds `step` again and again, provided that doing so leads towards `last`.
  def __each_sum(value, last, step)
    endless = Primitive.identical(last, nil)
    unless endless
      order = direction = Primitive.range_order(value, last)
      return if direction != 0 && direction != Primitive.range_order(value, value + step)
    end
    while endless || (direction != 0 && (order = Primitive.range_order(value, last)) == direction)
      yield value
      value += step
    end
    yield value if order == 0 && !Primitive.range_excludes_end(self)
  end
end
