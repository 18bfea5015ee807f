# `each` may yield any number of values at once. The name of a block's only parameter says how it takes them:
#
# - `|packed|` gets several as an Array, and none as nil.
# - `|yielded|` gets several or none as a SeveralYielded, to pass them on one by one.
#
# Either gets a single value as it is, so the usual case allocates nothing.
module Enumerable
  private_constant :SeveralYielded

  def to_a(*, **) = __items(*, **)
  alias entries to_a

  def to_h(*arguments, &)
    result = {}
    if block_given?
      each(*arguments) { |yielded| Primitive.hash_store_pair(result, __pass(yielded, &)) }
    else
      each(*arguments) { |packed| Primitive.hash_store_pair(result, packed) }
    end
    result
  end

  def to_set(set_class = (default = true; Set), *arguments, &)
    warn "passing arguments to Enumerable#to_set is deprecated", uplevel: 0 unless default
    set_class.new(self, *arguments, &)
  end

  def map(&)
    return Primitive.sized_enumerator(self, :map) unless block_given?
    result = []
    if Primitive.is_a(self, Hash) && Primitive.enumerable_block_needs_pair(&)
      each { |key, value| Primitive.array_push(result, yield(key, value)); nil }
    else
      each do |yielded|
        Primitive.array_push(result, Primitive.is_a(yielded, SeveralYielded) ? yield(*yielded) : yield(yielded))
        nil
      end
    end
    result
  end
  alias collect map

  def flat_map(&)
    return Primitive.sized_enumerator(self, :flat_map) unless block_given?
    result = []
    each do |yielded|
      value = __pass(yielded, &)
      (array = Primitive.try_to_ary(value)) ? result.concat(array) : Primitive.array_push(result, value)
      nil
    end
    result
  end
  alias collect_concat flat_map

  def filter_map(&)
    return Primitive.sized_enumerator(self, :filter_map) unless block_given?
    result = []
    each do |yielded|
      value = __pass(yielded, &)
      Primitive.array_push(result, value) if value
      nil
    end
    result
  end

  def select
    return Primitive.sized_enumerator(self, :select) unless block_given?
    result = []
    each { |packed| Primitive.array_push(result, packed) if yield packed; nil }
    result
  end
  alias filter select
  alias find_all select

  def reject
    return Primitive.sized_enumerator(self, :reject) unless block_given?
    result = []
    each { |packed| Primitive.array_push(result, packed) unless yield packed; nil }
    result
  end

  def compact
    result = []
    each { |packed| Primitive.array_push(result, packed) unless Primitive.identical(packed, nil); nil }
    result
  end

  def grep(pattern, &) = __grep(pattern, true, &)
  def grep_v(pattern, &) = __grep(pattern, false, &)

  def uniq(&)
    seen = {}
    each do |yielded|
      item = __pack(yielded)
      key = block_given? ? __pass(yielded, &) : item
      Primitive.hash_store(seen, key, item) unless Primitive.hash_has_key(seen, key)
      nil
    end
    seen.values
  end

  def first(count = (one = true))
    return __take(count) unless one
    each { |packed| return packed }
    nil
  end

  def take(count) = __take(count)

  def take_while(&)
    return Primitive.enumerator(self, :take_while) unless block_given?
    result = []
    each do |yielded|
      break unless __pass(yielded, &)
      Primitive.array_push(result, __pack(yielded))
      nil
    end
    result
  end

  def drop(count)
    count = __count_to(:drop, count)
    result = []
    each { |packed| count > 0 ? count -= 1 : Primitive.array_push(result, packed); nil }
    result
  end

  def drop_while
    return Primitive.enumerator(self, :drop_while) unless block_given?
    result = []
    dropping = true
    each { |packed| Primitive.array_push(result, packed) unless dropping &&= yield(packed); nil }
    result
  end

  def zip(*others)
    next_row = __zipper(others)
    result = [] unless block_given?
    each do |packed|
      row = next_row.call(packed)
      result ? Primitive.array_push(result, row) : yield(row)
      nil
    end
    result
  end

  private

  # Yields the values that a `|yielded|` block was given.
  def __pass(yielded) = Primitive.is_a(yielded, SeveralYielded) ? yield(*yielded) : yield(yielded)

  def __pack(yielded) = Primitive.is_a(yielded, SeveralYielded) ? Primitive.enumerable_pack(yielded) : yielded

  def __count_to(verb, count)
    count = Primitive.to_long(count)
    raise ArgumentError, "attempt to #{verb} negative size" if count < 0
    count
  end

  def __take(count)
    count = __count_to(:take, count)
    result = []
    return result if count == 0
    each do |packed|
      Primitive.array_push(result, packed)
      break if (count -= 1) == 0
    end
    result
  end

  def __grep(pattern, wanted, &)
    # Only a block can ask for `$~`, so without one it stays as it is.
    quiet = !block_given? && Primitive.identical(Primitive.class_of(pattern), Regexp)
    result = []
    each do |packed|
      matches = quiet ? __matches_quietly?(pattern, packed) : __matches?(pattern, packed, &)
      Primitive.array_push(result, block_given? ? yield(packed) : packed) if matches ? wanted : !wanted
      nil
    end
    result
  end

  def __matches?(pattern, item, &)
    matches = pattern === item
    Primitive.enumerable_share_match(&) if Primitive.is_a(pattern, Regexp)
    matches
  end

  def __matches_quietly?(regexp, item)
    text = Primitive.is_a(item, Symbol) ? item : String.try_convert(item)
    text && regexp.match?(text)
  end

  # A lambda that makes each of `zip`'s rows in turn from its first element.
  def __zipper(others)
    arrays = []
    if others.all? { |other| (array = Primitive.try_to_ary(other)) && arrays << array }
      index = -1
      return ->(item) do
        index += 1
        row = [item]
        arrays.each { |array| Primitive.array_push(row, Primitive.array_at(array, index)) }
        row
      end
    end
    __check_zippable(others)
    sources = others.map { |other| other.to_enum(:each) }
    ->(item) do
      row = [item]
      sources.each_index do |at|
        row << sources[at]&.next
      rescue StopIteration
        row << sources[at] = nil
      end
      row
    end
  end

  def __check_zippable(others)
    others.each do |other|
      next if other.respond_to?(:each)
      raise TypeError, "wrong argument type #{Primitive.class_of(other)} (must respond to :each)"
    end
  end
end
