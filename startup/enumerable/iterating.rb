module Enumerable
  def each_with_index(*arguments)
    return Primitive.sized_enumerator(self, :each_with_index, *arguments) unless block_given?
    index = -1
    if Primitive.array_length(arguments) == 0
      each { |packed| yield packed, index += 1 }
    else
      each(*arguments) { |packed| yield packed, index += 1 }
    end
    self
  end

  def each_with_object(memo)
    return Primitive.sized_enumerator(self, :each_with_object, memo) unless block_given?
    each { |packed| yield packed, memo }
    memo
  end

  def each_entry(*arguments)
    return Primitive.sized_enumerator(self, :each_entry, *arguments) unless block_given?
    each(*arguments) { |packed| yield packed; nil }
    self
  end

  def reverse_each(*arguments)
    return Primitive.sized_enumerator(self, :reverse_each, *arguments) unless block_given?
    __items(*arguments).reverse_each { |item| yield item }
    self
  end

  def each_slice(size)
    length = Primitive.to_long(size)
    raise ArgumentError, "invalid slice size" if length <= 0
    unless block_given?
      return __enumerator_sized_by(:each_slice, size) do |total|
        total == Float::INFINITY ? total : (total + length - 1).div(length)
      end
    end
    slice = []
    each do |packed|
      Primitive.array_push(slice, packed)
      next if Primitive.array_length(slice) < length
      full = slice
      slice = []
      yield full
    end
    yield slice if Primitive.array_length(slice) > 0
    self
  end

  def each_cons(size)
    length = Primitive.to_long(size)
    raise ArgumentError, "invalid size" if length <= 0
    return __enumerator_sized_by(:each_cons, size) { |total| [total - length + 1, 0].max } unless block_given?
    window = []
    each do |packed|
      window.shift if Primitive.array_length(window) == length
      Primitive.array_push(window, packed)
      yield [*window] if Primitive.array_length(window) == length
    end
    self
  end

  def cycle(count = nil)
    forever = Primitive.identical(count, nil)
    unless block_given?
      return __enumerator_sized_by(:cycle, *([count] unless forever)) do |total|
        next 0 if total == 0
        forever ? Float::INFINITY : total * [Primitive.to_long(count), 0].max
      end
    end
    return unless forever || (remaining = Primitive.to_long(count)) > 0
    items = []
    each { |packed| Primitive.array_push(items, packed); yield packed; nil }
    return if Primitive.array_length(items) == 0
    items.each { |item| yield item } while forever || (remaining -= 1) > 0
  end

  def chain(*others)
    chain = Enumerator::Chain.new(self, *others)
    Primitive.is_a(self, Enumerator::Lazy) ? chain.lazy : chain
  end

  def lazy = Enumerator::Lazy.allocate.__send__(:__wrap, self)

  private

  # An Enumerator whose size the block works out from the receiver's, if that is known.
  def __enumerator_sized_by(method, *arguments, &size)
    Primitive.enumerator(self, method, *arguments) do
      total = Primitive.enumerable_try_send(self, :size)
      size.call(total) if total
    end
  end
end
