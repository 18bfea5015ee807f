# External enumeration: `each` runs in @fiber, which hands over one yield at a time.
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
    @fiber = @ahead = @feed = @finished = nil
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
      @fiber = __new_fiber unless @fiber&.alive?
      return @ahead if (@ahead = @fiber.resume)
      @fiber = @feed = nil
    end
    raise Primitive.enumerator_stop_iteration(@finished[0])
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
