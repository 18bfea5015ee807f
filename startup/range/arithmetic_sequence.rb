# What `step` returns without a block. It is made by a primitive, which sets the fields.
class Enumerator
  class ArithmeticSequence
    class << self
      undef new
    end

    def begin = @begin
    def end = @end
    def step = @sequence_step
    def exclude_end? = @exclude_end

    def each(&)
      return self unless block_given?
      __first_term.__send__(:__each_step, @end, @sequence_step, @exclude_end, &)
      self
    end

    def size
      __first_term.__send__(:__step_count, @end, @sequence_step, @exclude_end)
    end

    def first(count = (no_count = true; nil))
      no_count ? (@begin unless @begin.nil? || size == 0) : take(count)
    end

    def last(count = (no_count = true; nil))
      raise RangeError, "cannot get the last element of endless arithmetic sequence" if @end.nil?
      length = size
      return (length == 0 ? nil : @begin + @sequence_step * (length - 1)) if no_count

      count = Primitive.to_long(count)
      raise ArgumentError, "negative array size" if count < 0
      count = length if count > length
      term = @begin + @sequence_step * (length - 1) - @sequence_step * count
      Array.new(count) { term += @sequence_step }
    end

    def ==(other)
      Primitive.is_a(other, ArithmeticSequence) && __parts == other.__send__(:__parts)
    end
    alias === ==
    alias eql? ==

    def hash = __parts.hash

    def inspect
      arguments = @keywords.empty? ? @arguments : [*@arguments, @keywords]
      receiver = Primitive.is_a(@receiver, Range) ? "(#{@receiver.inspect})" : @receiver.inspect
      "(#{receiver}.#{@method}#{__describe_arguments(arguments)})"
    end
    alias to_s inspect

    private

    def __parts = [@begin, @end, @sequence_step, @exclude_end]

    def __first_term
      @begin or raise TypeError, "can't iterate from NilClass"
    end
  end
end
