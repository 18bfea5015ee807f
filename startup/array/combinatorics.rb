# Selections of elements. Each works on a copy, and counts through lists of indices in lexicographic order.
class Array
  def combination(size, &)
    count = Primitive.to_long(size)
    return to_enum(:combination, size) { __binomial(Primitive.array_length(self), count) } unless block_given?
    __each_sorted_selection(count, 1, &)
    self
  end

  def repeated_combination(size, &)
    count = Primitive.to_long(size)
    unless block_given?
      return to_enum(:repeated_combination, size) do
        count == 0 ? 1 : __binomial(Primitive.array_length(self) + count - 1, count)
      end
    end
    __each_sorted_selection(count, 0, &)
    self
  end

  def permutation(size = nil, &)
    return __permutation_enumerator(size) unless block_given?
    __each_permutation(Primitive.identical(size, nil) ? Primitive.array_length(self) : Primitive.to_long(size), &)
    self
  end

  def repeated_permutation(size, &)
    count = Primitive.to_long(size)
    unless block_given?
      return to_enum(:repeated_permutation, size) { count < 0 ? 0 : Primitive.array_length(self)**count }
    end
    __each_tuple(Primitive.array_initialize([], count, false, Primitive.array_copy(self)), &) if count >= 0
    self
  end

  def product(*others, &)
    lists = [Primitive.array_copy(self)]
    i = 0
    while i < Primitive.array_length(others)
      Primitive.array_push(lists, Primitive.array_copy(Primitive.to_ary(Primitive.array_at(others, i))))
      i += 1
    end
    return Primitive.array_product(lists) unless block_given?
    __each_tuple(lists, &)
    self
  end

  private

  def __binomial(total, count)
    return 0 if count < 0 || count > total
    count = total - count if count > total - count
    ways = 1
    1.upto(count) { |i| ways = ways * (total - count + i) / i }
    ways
  end

  def __permutation_enumerator(size)
    arguments = Primitive.identical(size, nil) ? [] : [size]
    to_enum(:permutation, *arguments) do
      length = Primitive.array_length(self)
      count = size ? Primitive.to_long(size) : length
      ways = count < 0 || count > length ? 0 : 1
      length.downto(length - count + 1) { |factor| ways *= factor } if ways == 1
      ways
    end
  end

  # Each index is at least `gap` more than the one before.
  def __each_sorted_selection(count, gap)
    length = Primitive.array_length(self)
    return if count < 0 || (count > 0 && gap * (count - 1) >= length)
    elements = Primitive.array_copy(self)
    indices = Primitive.array_initialize([], count, false, 0)
    level = 0
    while true
      while (level += 1) < count
        Primitive.array_store(indices, level, Primitive.array_at(indices, level - 1) + gap)
      end
      yield Primitive.array_pick(elements, indices, count)
      level = count - 1
      level -= 1 while level >= 0 && Primitive.array_at(indices, level) + gap * (count - 1 - level) == length - 1
      return if level < 0
      Primitive.array_store(indices, level, Primitive.array_at(indices, level) + 1)
    end
  end

  def __each_permutation(count)
    length = Primitive.array_length(self)
    return if count < 0 || count > length
    elements = Primitive.array_copy(self)
    indices = Primitive.range_fixnums(0...length)
    begin
      yield Primitive.array_pick(elements, indices, count)
    end while Primitive.array_next_permutation(indices, count)
  end

  def __each_tuple(lists)
    count = Primitive.array_length(lists)
    level = 0
    level += 1 while level < count && Primitive.array_length(Primitive.array_at(lists, level)) > 0
    return if level < count
    indices = Primitive.array_initialize([], count, false, 0)
    tuple = Primitive.array_column(lists, 0)
    while true
      yield Primitive.array_copy(tuple)
      level = count
      begin
        return if (level -= 1) < 0
        list = Primitive.array_at(lists, level)
        index = (Primitive.array_at(indices, level) + 1) % Primitive.array_length(list)
        Primitive.array_store(indices, level, index)
        Primitive.array_store(tuple, level, Primitive.array_at(list, index))
      end while index == 0
    end
  end
end
