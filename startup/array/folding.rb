# Reducing the elements to one result. The methods that CRuby leaves to Enumerable are here only for speed, and defer
# to it if `each` has been overridden.
class Array
  def sum(total = 0, &)
    (!block_given? && Primitive.array_plain_sum(self, total)) || __sum(total, &)
  end

  def to_h
    hash = {}
    i = 0
    while i < Primitive.array_length(self)
      element = Primitive.array_at(self, i)
      Primitive.array_store_pair(hash, block_given? ? yield(element) : element, i)
      i += 1
    end
    hash
  end

  def each_with_index(*arguments)
    return super unless block_given? && Primitive.array_length(arguments) == 0 && Primitive.has_builtin_each(self)
    i = 0
    while i < Primitive.array_length(self)
      yield Primitive.array_at(self, i), i
      i += 1
    end
    self
  end

  def inject(result = (no_initial = true; nil), operator = (no_operator = true; nil))
    if !block_given? && Primitive.identical(no_operator ? result : operator, :+) && Primitive.array_length(self) > 0
      total = Primitive.array_fixnum_inject(self, no_operator ? 0 : result)
      return total if total
    end
    unless block_given? && no_operator && Primitive.has_builtin_each(self)
      return no_initial ? super() : no_operator ? super(result) : super(result, operator)
    end
    i = no_initial ? 1 : 0
    result = Primitive.array_at(self, 0) if no_initial
    while i < Primitive.array_length(self)
      result = yield result, Primitive.array_at(self, i)
      i += 1
    end
    result
  end
  alias reduce inject

  def sort_by(&)
    block_given? && Primitive.has_builtin_each(self) ? __sort_elements_by(&) : super
  end

  def sort_by!(&)
    return Primitive.sized_enumerator(self, :sort_by!) unless block_given?
    Primitive.check_frozen(self)
    Primitive.array_length(self) > 1 ? Primitive.array_replace(self, __sort_elements_by(&)) : self
  end

  private

  def __real?(value)
    Primitive.is_a(value, Float) || Primitive.is_a(value, Integer) || Primitive.is_a(value, Rational)
  end

  def __sum(total, &)
    all_real = true
    i = 0
    while i < Primitive.array_length(self)
      term = Primitive.array_at(self, i)
      term = yield term if block_given?
      i += 1
      if Primitive.is_a(total, Integer) && Primitive.is_a(term, Integer)
        total += term
      elsif (all_real &&= __real?(total) && __real?(term)) &&
            (Primitive.is_a(total, Float) || Primitive.is_a(term, Float))
        return __sum_floats(total.to_f, term.to_f, i, &)
      else
        total += term
      end
    end
    total
  end

  # Adds `term` and the elements from `i` on, with Neumaier's compensation: `lost` gathers what rounding has dropped.
  def __sum_floats(total, term, i)
    lost = 0.0
    while true
      before = total
      total += term
      both_finite = (before - before) + (term - term) == 0.0
      lost += before.abs >= term.abs ? (before - total) + term : (term - total) + before if both_finite
      return total + lost if i >= Primitive.array_length(self)
      element = block_given? ? yield(Primitive.array_at(self, i)) : Primitive.array_at(self, i)
      i += 1
      break unless __real?(element)
      term = element.to_f
    end
    sum = total + element
    while i < Primitive.array_length(self)
      sum += block_given? ? yield(Primitive.array_at(self, i)) : Primitive.array_at(self, i)
      i += 1
    end
    sum
  end

  def __sort_elements_by
    values = Primitive.array_with_capacity(Primitive.array_length(self))
    keys = Primitive.array_with_capacity(Primitive.array_length(self))
    i = 0
    while i < Primitive.array_length(self)
      element = Primitive.array_at(self, i)
      Primitive.array_push(keys, yield(element))
      Primitive.array_push(values, element)
      i += 1
    end
    Primitive.array_sort_by_keys(values, keys)
  end
end
