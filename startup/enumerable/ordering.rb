module Enumerable
  def sort(&) = __items.sort!(&)

  def sort_by
    return Primitive.sized_enumerator(self, :sort_by) unless block_given?
    items = []
    keys = []
    each do |packed|
      Primitive.array_push(keys, yield(packed))
      Primitive.array_push(items, packed)
      nil
    end
    Primitive.array_sort_by_keys(items, keys)
  end

  def min(count = nil, &) = Primitive.identical(count, nil) ? __extreme(-1, &) : __leading(count, -1, nil, &)
  def max(count = nil, &) = Primitive.identical(count, nil) ? __extreme(1, &) : __leading(count, 1, nil, &)

  def minmax(&)
    least = most = nil
    empty = true
    each do |packed|
      least = packed if empty || __order(packed, least, &) < 0
      most = packed if empty || __order(packed, most, &) > 0
      empty = false
      nil
    end
    [least, most]
  end

  def min_by(count = nil, &)
    return Primitive.sized_enumerator(self, :min_by, *count) unless block_given?
    Primitive.identical(count, nil) ? __extreme_by(-1, &) : __leading_by(count, -1, &)
  end

  def max_by(count = nil, &)
    return Primitive.sized_enumerator(self, :max_by, *count) unless block_given?
    Primitive.identical(count, nil) ? __extreme_by(1, &) : __leading_by(count, 1, &)
  end

  def minmax_by
    return Primitive.sized_enumerator(self, :minmax_by) unless block_given?
    least = most = least_key = most_key = nil
    empty = true
    each do |packed|
      key = yield packed
      least, least_key = packed, key if empty || Primitive.enumerable_compare(key, least_key) < 0
      most, most_key = packed, key if empty || Primitive.enumerable_compare(key, most_key) > 0
      empty = false
      nil
    end
    [least, most]
  end

  private

  def __items(*arguments, **keywords)
    items = []
    each(*arguments, **keywords) { |packed| Primitive.array_push(items, packed); nil }
    items
  end

  def __order(left, right)
    return Primitive.enumerable_compare(left, right) unless block_given?
    Primitive.comparable_sign(yield(left, right), left, right)
  end

  # The first item that none lies beyond, in the direction of `sign`.
  def __extreme(sign, &)
    best = nil
    empty = true
    each do |packed|
      best = packed if empty || __order(packed, best, &) * sign > 0
      empty = false
      nil
    end
    best
  end

  def __extreme_by(sign)
    best = best_key = nil
    empty = true
    each do |packed|
      key = yield packed
      best, best_key = packed, key if empty || Primitive.enumerable_compare(key, best_key) * sign > 0
      empty = false
      nil
    end
    best
  end

  def __leading_by(count, sign, &key_of) = __leading(count, sign, key_of)

  # The `count` most extreme items. No more than twice as many are kept at once.
  def __leading(count, sign, key_of, &)
    count = Primitive.to_long(count)
    raise ArgumentError, "negative size (#{count})" if count < 0
    return [] if count == 0
    kept = []
    cutoff = nil
    each do |packed|
      key = key_of ? key_of.call(packed) : packed
      next if cutoff && __order(key, cutoff[0], &) * sign <= 0
      Primitive.array_push(kept, [key, packed])
      cutoff = (kept = __best_pairs(kept, count, sign, &)).last if Primitive.array_length(kept) == count * 2
      nil
    end
    __best_pairs(kept, count, sign, &).map(&:last)
  end

  def __best_pairs(pairs, count, sign, &) = pairs.sort! { |a, b| -sign * __order(a[0], b[0], &) }.first(count)
end
