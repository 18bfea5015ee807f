# Counting in steps, which Numeric#step, Range#step and Enumerator::ArithmeticSequence share.
class Numeric
  def step(limit = (no_limit = true; nil), step = (no_step = true; 1),
           by: (no_by = true; nil), to: (no_to = true; nil), &)
    raise ArgumentError, "to is given twice" unless no_limit || no_to
    raise ArgumentError, "step is given twice" unless no_step || no_by
    last = no_to ? limit : to
    stride = no_by ? step : by
    if Primitive.identical(stride, nil)
      raise TypeError, "step must be numeric" if no_by && block_given?
      stride = 1
    end
    raise ArgumentError, "step can't be 0" if stride == 0
    return __each_step(last, stride, false, &) if block_given?

    arguments = no_limit ? [] : no_step ? [limit] : [limit, step]
    keywords = {}
    keywords[:by] = by unless no_by
    keywords[:to] = to unless no_to
    __step_enumerator(last, stride, arguments, keywords)
  end

  private

  def __step_enumerator(last, step, arguments, keywords)
    unless Primitive.is_a(step, Numeric) && (last.nil? || Primitive.is_a(last, Numeric))
      return to_enum(:step, *arguments, **keywords) { __step_count(last, step, false) }
    end
    Primitive.range_arithmetic_sequence(self, :step, arguments, keywords, self, last, step, false)
  end

  # A `last` of nil never comes.
  def __each_step(last, step, excludes_last, &)
    unless Primitive.is_a(self, Integer) && Primitive.is_a(last, Integer) && Primitive.is_a(step, Integer)
      return __each_float_step(last, step, excludes_last, &) if __floats?(last, step)
      return __each_sum(last, step, excludes_last, &)
    end
    ascending = step > 0
    last += ascending ? -1 : 1 if excludes_last
    i = self
    while ascending ? i <= last : i >= last
      yield i
      i += step
    end
    self
  end

  # Each term is computed afresh, so that rounding errors do not add up.
  def __each_float_step(last, step, excludes_last)
    last = __float_limit(last, step)
    count = Primitive.range_float_step_count(self, last, step, excludes_last)
    first = to_f
    step = step.to_f
    i = 0.0
    while i < count
      term = step.infinite? ? first : i * step + first
      yield !excludes_last && (step > 0.0 ? term > last : term < last) ? last : term
      i += 1.0
    end
    self
  end

  def __each_sum(last, step, excludes_last)
    ascending = __ascending?(step)
    endless = Primitive.identical(last, nil)
    term = self
    until !endless && ((ascending ? term > last : term < last) || (excludes_last && term == last))
      yield term
      term += step
    end
    self
  end

  def __step_count(last, step, excludes_last)
    if __floats?(last, step)
      count = Primitive.range_float_step_count(self, __float_limit(last, step), step, excludes_last)
      return count.infinite? ? count : count.to_i
    end
    __ascending?(step)
    return Float::INFINITY if Primitive.identical(last, nil)
    steps = (last - self).div(step)
    return 0 if steps < 0
    excludes_last && self + steps * step == last ? steps : steps + 1
  end

  def __floats?(last, step)
    Primitive.is_a(self, Float) || Primitive.is_a(last, Float) || Primitive.is_a(step, Float)
  end

  def __float_limit(last, step)
    ascending = __ascending?(step)
    Primitive.identical(last, nil) ? (ascending ? Float::INFINITY : -Float::INFINITY) : Primitive.range_to_float(last)
  end

  def __ascending?(step)
    raise TypeError, "0 can't be coerced into #{Primitive.class_of(step)}" unless step.respond_to?(:>)
    step > 0
  end
end
