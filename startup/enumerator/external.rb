# External enumeration: `each` runs in @fiber, which hands over one yield at a time. An Array needs no fiber,
# only the @index of its next element.
class Enumerator
  def next = __unwrap(__advance)
  def peek = __unwrap(__look_ahead.dup)
  def next_values = __advance
  def peek_values = __look_ahead.dup

  def feed(value)
    Primitive.check_frozen(self)
    raise TypeError, "feed value already set" if @feed
    @feed = [value]
    nil
  end

  def rewind
    Primitive.check_frozen(self)
    Primitive.enumerable_try_send(@receiver, :rewind)
    @fiber = @index = @ahead = @feed = @finished = nil
    self
  end

  private

  def __unwrap(values) = Primitive.array_length(values) > 1 ? values : Primitive.array_at(values, 0)

  def __advance
    values = __look_ahead
    @ahead = nil
    values
  end

  def __look_ahead
    Primitive.check_frozen(self)
    return @ahead if @ahead
    unless @finished
      return @ahead if (@ahead = @index || __walks_array? ? __next_element : __next_yield)
      @fiber = @index = @feed = nil
    end
    raise Primitive.enumerator_stop_iteration(@finished[0])
  end

  def __walks_array?
    !@fiber && @method == :each && !@arguments && !@keywords && Primitive.is_a(@receiver, Array) &&
      Primitive.has_builtin_each(@receiver) && Primitive.has_builtin_each(self)
  end

  def __next_element
    @feed = nil if (index = @index || 0) > 0
    @index = index + 1
    return [Primitive.array_at(@receiver, index)] if index < Primitive.array_length(@receiver)
    @finished = [@receiver]
    nil
  end

  def __next_yield
    @fiber = __new_fiber unless @fiber&.alive?
    @fiber.resume
  end

  def __new_fiber
    Fiber.new(blocking: true) do
      result = each do |*values|
        Fiber.yield(values)
        feed, @feed = @feed, nil
        feed[0] if feed
      end
      @finished = [result]
      nil
    end
  end
end

class Enumerator::Chain < Enumerator
  undef next, next_values, peek, peek_values, feed
end

class Enumerator::Product < Enumerator
  undef next, next_values, peek, peek_values, feed
end
