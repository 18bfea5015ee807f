# Binary search. Floats are searched as integers that have the same order.
class Range
  def bsearch(&)
    first = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    floats = Primitive.is_a(first, Float) || Primitive.is_a(last, Float)
    unless floats || (Primitive.is_a(first || last, Integer) && Primitive.is_a(last || first, Integer))
      raise TypeError, "can't do binary search for #{Primitive.class_of(first)}"
    end
    return to_enum(:bsearch) unless block_given?

    past_end = Primitive.range_excludes_end(self) ? 0 : 1
    if floats
      low = Primitive.range_float_rank(first ? Float(first) : -Float::INFINITY)
      high = Primitive.range_float_rank(last ? Float(last) : Float::INFINITY)
      rank = __bisect(low - 1, high + past_end) { |middle| yield Primitive.range_float_at_rank(middle) }
      Primitive.range_float_at_rank(rank) if rank
    else
      __bisect((first || __gallop(last, -1, &)) - 1, last ? last + past_end : __gallop(first, 1, &) + 1, &)
    end
  end

  private

  # Searches the integers strictly between `low` and `high`.
  def __bisect(low, high)
    found = nil
    while low + 1 < high
      middle = (low + high) >> 1
      answer = yield middle
      found = middle if Primitive.identical(answer, true)
      direction = Primitive.array_search_direction(answer)
      return middle if direction == 0
      direction < 0 ? high = middle : low = middle
    end
    found
  end

  # Takes ever longer strides from `start` until the block no longer points onwards.
  def __gallop(start, direction)
    stride = direction
    stride *= 2 while Primitive.array_search_direction(yield(start + stride)) == direction
    start + stride
  end
end
