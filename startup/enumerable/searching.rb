module Enumerable
  def find(if_none = nil)
    return Primitive.enumerator(self, :find, *([if_none] if if_none)) unless block_given?
    each { |packed| return packed if yield packed }
    if_none.call unless Primitive.identical(if_none, nil)
  end
  alias detect find

  def find_index(wanted = (by_block = true), &)
    index = 0
    if by_block
      return Primitive.enumerator(self, :find_index) unless block_given?
      each { |yielded| return index if __pass(yielded, &); index += 1; nil }
    else
      Primitive.array_warn_unused_block if block_given?
      each { |packed| return index if Primitive.enumerable_equal(packed, wanted); index += 1; nil }
    end
    nil
  end

  def include?(wanted)
    each { |packed| return true if Primitive.enumerable_equal(packed, wanted) }
    false
  end
  alias member? include?

  def count(wanted = (any = true), &)
    count = 0
    if !any
      Primitive.array_warn_unused_block if block_given?
      each { |packed| count += 1 if Primitive.enumerable_equal(packed, wanted); nil }
    elsif block_given?
      each { |yielded| count += 1 if __pass(yielded, &); nil }
    else
      each { |packed| count += 1; nil }
    end
    count
  end

  def all?(pattern = (no_pattern = true), &)
    Primitive.array_warn_unused_block if !no_pattern && block_given?
    each { |yielded| return false unless __holds?(yielded, no_pattern, pattern, &) }
    true
  end

  def any?(pattern = (no_pattern = true), &)
    Primitive.array_warn_unused_block if !no_pattern && block_given?
    each { |yielded| return true if __holds?(yielded, no_pattern, pattern, &) }
    false
  end

  def none?(pattern = (no_pattern = true), &)
    Primitive.array_warn_unused_block if !no_pattern && block_given?
    each { |yielded| return false if __holds?(yielded, no_pattern, pattern, &) }
    true
  end

  def one?(pattern = (no_pattern = true), &)
    Primitive.array_warn_unused_block if !no_pattern && block_given?
    count = 0
    each { |yielded| return false if __holds?(yielded, no_pattern, pattern, &) && (count += 1) > 1 }
    count == 1
  end

  private

  def __holds?(yielded, no_pattern, pattern)
    return pattern === __pack(yielded) unless no_pattern
    return __pack(yielded) unless block_given?
    Primitive.is_a(yielded, SeveralYielded) ? yield(*yielded) : yield(yielded)
  end
end
