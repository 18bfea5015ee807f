class Proc
  def curry(count = nil)
    required = arity < 0 ? -arity - 1 : arity
    return __curry(required, []) if count.nil?
    count = Primitive.to_long(count)
    __check_count(count, required) if lambda?
    __curry(count, [])
  end

  def >>(other)
    __check_callable(other)
    __compose(self, other, lambda?)
  end

  def <<(other)
    __check_callable(other)
    __compose(other, self, !Primitive.is_a(other, Proc) || other.lambda?)
  end

  private

  def __check_count(count, required)
    kinds = parameters.map(&:first)
    most = kinds.include?(:rest) ? nil : required + kinds.count(:opt)
    return if count >= required && (most.nil? || count <= most)
    expected = most.nil? ? "#{required}+" : most == required ? required : "#{required}..#{most}"
    raise ArgumentError, "wrong number of arguments (given #{count}, expected #{expected})"
  end

  def __curry(count, given)
    # The result may be run with another self.
    target = self
    step = ->(all) { all.size >= count ? target.call(*all) : target.__send__(:__curry, count, all) }
    lambda? ? ->(*more) { step.call(given + more) } : proc { |*more| step.call(given + more) }
  end

  def __check_callable(other)
    return if Primitive.is_a(other, Proc) || Primitive.is_a(other, Method) || other.respond_to?(:call, true)
    raise TypeError, "callable object is expected"
  end

  def __compose(first, second, strict)
    if strict
      ->(*arguments, **keywords, &block) { second.call(first.call(*arguments, **keywords, &block)) }
    else
      proc { |*arguments, **keywords, &block| second.call(first.call(*arguments, **keywords, &block)) }
    end
  end
end

class Method
  def to_proc
    # The lambda may be run with another self.
    target = self
    return Primitive.proc_stand_for(->(value, &block) { target.call(value, &block) }, self) if Primitive.method_is_unary(self)
    Primitive.proc_stand_for(->(*values, **keywords, &block) { target.call(*values, **keywords, &block) }, self)
  end

  def curry(count = nil) = to_proc.curry(count)
  def >>(other) = to_proc >> other
  def <<(other) = to_proc << other
end
