module Enumerable
  def inject(memo = (empty = true; nil), operator = (no_operator = true; nil))
    if no_operator && block_given?
      each do |packed|
        memo = empty ? packed : yield(memo, packed)
        empty = false
        nil
      end
      return memo
    end
    raise ArgumentError, "wrong number of arguments (given 0, expected 1..2)" if empty
    Primitive.array_warn_unused_block(true) if block_given?
    empty, memo, operator = true, nil, memo if no_operator
    operator = Primitive.enumerable_method_name(operator)
    each do |packed|
      memo = empty ? packed : memo.public_send(operator, packed)
      empty = false
      nil
    end
    memo
  end
  alias reduce inject

  # Floats are added with Kahan-Babuska compensation, for as long as only real numbers follow them.
  def sum(total = 0)
    exact = Primitive.is_a(total, Integer) || Primitive.is_a(total, Float) || Primitive.is_a(total, Rational)
    error = 0.0 if Primitive.is_a(total, Float)
    each do |packed|
      value = block_given? ? yield(packed) : packed
      if Primitive.is_a(value, Integer) && !error
        total += value
      elsif exact && (Primitive.is_a(value, Float) || (error && __exact_number?(value)))
        total, value, error = total.to_f, value.to_f, error || 0.0
        rounded = total + value
        both_finite = (total - total) + (value - value) == 0.0
        error += total.abs >= value.abs ? total - rounded + value : value - rounded + total if both_finite
        total = rounded
      else
        total, error = total + error, nil if error
        exact &&= __exact_number?(value)
        total += value
      end
      nil
    end
    error ? total + error : total
  end

  def tally(counts = {})
    counts = Primitive.to_hash(counts)
    Primitive.check_frozen(counts)
    each { |packed| Primitive.hash_count_key(counts, packed) }
    counts
  end

  def group_by
    return Primitive.sized_enumerator(self, :group_by) unless block_given?
    groups = {}
    each do |packed|
      key = yield packed
      group = Primitive.hash_lookup(groups, key)
      group ? Primitive.array_push(group, packed) : Primitive.hash_store(groups, key, [packed])
      nil
    end
    groups
  end

  def partition
    return Primitive.sized_enumerator(self, :partition) unless block_given?
    selected = []
    rejected = []
    each { |packed| Primitive.array_push(yield(packed) ? selected : rejected, packed); nil }
    [selected, rejected]
  end

  private

  def __exact_number?(value) = Primitive.is_a(value, Integer) || Primitive.is_a(value, Rational)
end
