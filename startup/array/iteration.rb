# Walking over the elements. The block may change the array, so each loop reads the length anew.
class Array
  def each
    return Primitive.sized_enumerator(self, :each) unless block_given?
    i = 0
    while i < Primitive.array_length(self)
      yield Primitive.array_at(self, i)
      i += 1
    end
    self
  end

  def each_index
    return Primitive.sized_enumerator(self, :each_index) unless block_given?
    i = 0
    while i < Primitive.array_length(self)
      yield i
      i += 1
    end
    self
  end

  def reverse_each
    return Primitive.sized_enumerator(self, :reverse_each) unless block_given?
    i = Primitive.array_length(self)
    while i > 0
      i -= 1
      yield Primitive.array_at(self, i)
      i = Primitive.array_length(self) if i > Primitive.array_length(self)
    end
    self
  end

  def cycle(times = nil)
    return __cycle_enumerator(times) unless block_given?
    remaining = Primitive.identical(times, nil) ? nil : Primitive.to_long(times)
    while Primitive.array_length(self) > 0
      return if remaining && (remaining -= 1) < 0
      i = 0
      while i < Primitive.array_length(self)
        yield Primitive.array_at(self, i)
        i += 1
      end
    end
  end

  private def __cycle_enumerator(times)
    endless = Primitive.identical(times, nil)
    to_enum(:cycle, *([times] unless endless)) do
      next 0 if Primitive.array_length(self) == 0
      endless ? Float::INFINITY : [Primitive.to_long(times), 0].max * Primitive.array_length(self)
    end
  end
end
