# Filling arrays, and making one from others.
class Array
  def initialize(size = (no_size = true; 0), filler = (no_filler = true; nil))
    return Primitive.array_initialize(self, size, no_filler, filler) unless block_given?

    count = Primitive.array_prepare(self, size, no_filler) or return self
    Primitive.array_warn_unused_block(true) if no_size
    Primitive.array_warn_unused_default unless no_filler
    i = 0
    while i < count
      Primitive.array_push(self, yield(i))
      i += 1
    end
    self
  end

  def fill(first = (none = true; nil), second = nil, third = (no_third = true; nil))
    unless block_given?
      raise ArgumentError, "wrong number of arguments (given 0, expected 1..3)" if none
      return Primitive.array_fill(self, first, second, third)
    end
    raise ArgumentError, "wrong number of arguments (given 3, expected 0..2)" unless no_third

    i, stop = Primitive.array_fill_bounds(self, first, second)
    while i < stop
      value = yield i
      break if i >= Primitive.array_length(self)
      Primitive.array_store(self, i, value)
      i += 1
    end
    self
  end

  def map
    return Primitive.sized_enumerator(self, :map) unless block_given?
    result = Primitive.array_with_capacity(Primitive.array_length(self))
    i = 0
    while i < Primitive.array_length(self)
      Primitive.array_push(result, yield(Primitive.array_at(self, i)))
      i += 1
    end
    result
  end
  alias collect map

  def map!
    return Primitive.sized_enumerator(self, :map!) unless block_given?
    Primitive.check_frozen(self)
    i = 0
    while i < Primitive.array_length(self)
      Primitive.array_store(self, i, yield(Primitive.array_at(self, i)))
      i += 1
    end
    self
  end
  alias collect! map!

  def zip(*others)
    length = Primitive.array_length(self)
    rows = [self]
    i = 0
    while i < Primitive.array_length(others)
      other = Primitive.array_at(others, i)
      Primitive.array_push(rows, Primitive.try_to_ary(other) || __take_from(other, length))
      i += 1
    end
    return Primitive.array_columns(rows, length) unless block_given?

    i = 0
    while i < Primitive.array_length(self)
      yield Primitive.array_column(rows, i)
      i += 1
    end
  end

  private def __take_from(source, count)
    taken = []
    return taken if count == 0
    unless source.respond_to?(:each)
      raise TypeError, "wrong argument type #{Primitive.class_of(source)} (must respond to :each)"
    end

    source.each do |*values|
      Primitive.array_push(taken, Primitive.array_length(values) > 1 ? values : Primitive.array_at(values, 0))
      break if Primitive.array_length(taken) == count
    end
    taken
  end
end
