module Enumerable
  def sort(&) = __items.sort!(&)

  def sort_by(&)
    return Primitive.sized_enumerator(self, :sort_by) unless block_given?
    __sort_by(&)
  end

  def min(count = nil, &)
    return __extreme(-1, &) if Primitive.identical(count, nil)
    __leading(count) { __items.sort!(&) }
  end

  def max(count = nil, &)
    return __extreme(1, &) if Primitive.identical(count, nil)
    __leading(count) { __items.sort!(&).reverse! }
  end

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
    Primitive.identical(count, nil) ? __extreme_by(-1, &) : __leading(count) { __sort_by(&) }
  end

  def max_by(count = nil, &)
    return Primitive.sized_enumerator(self, :max_by, *count) unless block_given?
    Primitive.identical(count, nil) ? __extreme_by(1, &) : __leading(count) { __sort_by(&).reverse! }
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

  def __items
    items = []
    each { |packed| Primitive.array_push(items, packed); nil }
    items
  end

  def __sort_by
    items = []
    keys = []
    each do |packed|
      Primitive.array_push(keys, yield(packed))
      Primitive.array_push(items, packed)
      nil
    end
    Primitive.array_sort_by_keys(items, keys)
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

  def __leading(count)
    count = Primitive.to_long(count)
    raise ArgumentError, "negative size (#{count})" if count < 0
    count == 0 ? [] : yield.first(count)
  end
end
