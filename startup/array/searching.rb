# Finding elements, and asking about all of them.
class Array
  def fetch(index, default = (no_default = true; nil))
    Primitive.array_warn_unused_default if !no_default && block_given?
    position = Primitive.to_long(index)
    length = Primitive.array_length(self)
    return Primitive.array_at(self, position) if position < length && position + length >= 0
    return yield(index) if block_given?
    no_default ? Primitive.array_index_error(self, position) : default
  end

  def fetch_values(*indices, &)
    values = []
    while Primitive.array_length(values) < Primitive.array_length(indices)
      Primitive.array_push(values, fetch(Primitive.array_at(indices, Primitive.array_length(values)), &))
    end
    values
  end

  def index(wanted = (by_block = true; nil))
    unless by_block
      Primitive.array_warn_unused_block if block_given?
      return Primitive.array_index(self, wanted)
    end
    return to_enum(:index) unless block_given?
    i = 0
    while i < Primitive.array_length(self)
      return i if yield Primitive.array_at(self, i)
      i += 1
    end
  end
  alias find_index index

  def rindex(wanted = (by_block = true; nil))
    unless by_block
      Primitive.array_warn_unused_block if block_given?
      return Primitive.array_rindex(self, wanted)
    end
    return to_enum(:rindex) unless block_given?
    i = Primitive.array_length(self)
    while (i -= 1) >= 0
      return i if yield Primitive.array_at(self, i)
      i = Primitive.array_length(self) if i > Primitive.array_length(self)
    end
  end

  def find(if_none = nil)
    return(if_none ? to_enum(:find, if_none) : to_enum(:find)) unless block_given?
    i = 0
    while i < Primitive.array_length(self)
      element = Primitive.array_at(self, i)
      return element if yield element
      i += 1
    end
    if_none&.call
  end
  alias detect find

  def rfind(if_none = nil)
    return(if_none ? to_enum(:rfind, if_none) : to_enum(:rfind)) unless block_given?
    i = Primitive.array_length(self)
    while (i -= 1) >= 0
      element = Primitive.array_at(self, i)
      return element if yield element
      i = Primitive.array_length(self) if i > Primitive.array_length(self)
    end
    if_none&.call
  end

  def bsearch(&)
    return to_enum(:bsearch) unless block_given?
    index = __bisect(&)
    Primitive.array_at(self, index) if index
  end

  def bsearch_index(&)
    block_given? ? __bisect(&) : to_enum(:bsearch_index)
  end

  def count(wanted = (by_block = true; nil))
    unless by_block
      Primitive.array_warn_unused_block if block_given?
      return Primitive.array_count(self, wanted)
    end
    return Primitive.array_length(self) unless block_given?
    count = i = 0
    while i < Primitive.array_length(self)
      count += 1 if yield Primitive.array_at(self, i)
      i += 1
    end
    count
  end

  def any?(pattern = (no_pattern = true; nil), &)
    __count_up_to(1, true, pattern, no_pattern, &) == 1
  end

  def all?(pattern = (no_pattern = true; nil), &)
    __count_up_to(1, false, pattern, no_pattern, &) == 0
  end

  def none?(pattern = (no_pattern = true; nil), &)
    __count_up_to(1, true, pattern, no_pattern, &) == 0
  end

  def one?(pattern = (no_pattern = true; nil), &)
    __count_up_to(2, true, pattern, no_pattern, &) == 1
  end

  def min(count = nil, &) = __farther_of_pair(-1, count, &) || Primitive.array_min(self, count, &)
  def max(count = nil, &) = __farther_of_pair(1, count, &) || Primitive.array_max(self, count, &)

  def minmax
    block_given? ? super : Primitive.array_extremes(self)
  end

  private

  # `[a, b].max` of two numbers, in a form that compiles to a comparison and no array. Nil for anything else.
  def __farther_of_pair(direction, count)
    return if block_given? || !Primitive.identical(count, nil) || Primitive.array_length(self) != 2
    first = Primitive.array_at(self, 0)
    second = Primitive.array_at(self, 1)
    return unless Primitive.is_a(first, Integer) || Primitive.is_a(first, Float)
    return unless Primitive.is_a(second, Integer) || Primitive.is_a(second, Float)
    order = first.__send__(:<=>, second)
    (order * direction < 0 ? second : first) if Primitive.is_a(order, Integer)
  end

  # Counts the elements that pass the test, or those that fail it.
  def __count_up_to(limit, passing, pattern, no_pattern)
    Primitive.array_warn_unused_block if !no_pattern && block_given? && Primitive.array_length(self) > 0
    count = i = 0
    while i < Primitive.array_length(self)
      element = Primitive.array_at(self, i)
      passes = no_pattern ? (block_given? ? yield(element) : element) : pattern === element
      return count if (passes ? passing : !passing) && (count += 1) == limit
      i += 1
    end
    count
  end

  def __bisect
    found = nil
    low = 0
    high = Primitive.array_length(self)
    while low < high
      middle = (low + high) >> 1
      answer = yield Primitive.array_at(self, middle)
      found = middle if Primitive.identical(answer, true)
      direction = Primitive.array_search_direction(answer)
      return middle if direction == 0
      direction < 0 ? high = middle : low = middle + 1
    end
    found
  end
end
