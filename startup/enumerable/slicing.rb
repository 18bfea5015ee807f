module Enumerable
  def chunk(&categorize)
    return Primitive.sized_enumerator(self, :chunk) unless categorize
    Enumerator.new do |out|
      key = items = nil
      each do |packed|
        category = categorize.call(packed)
        dropped = Primitive.identical(category, nil) || :_separator == category
        if Primitive.is_a(category, Symbol) && category.start_with?("_") && !dropped && :_alone != category
          raise "symbols beginning with an underscore are reserved"
        end
        next items << packed if items && !dropped && :_alone != category && Primitive.enumerable_equal(key, category)
        out << [key, items] if items
        key, items = category, ([packed] unless dropped)
      end
      out << [key, items] if items
      nil
    end
  end

  def slice_when(&boundary)
    raise ArgumentError, "tried to create Proc object without a block" unless boundary
    __slices(&boundary)
  end

  def chunk_while(&together)
    raise ArgumentError, "tried to create Proc object without a block" unless together
    __slices { |previous, item| together.call(previous, item) ? false : true }
  end

  def slice_before(*pattern, &test)
    raise ArgumentError, "both pattern and block are given" if test && !pattern.empty?
    test ||= __pattern_test(pattern)
    Enumerator.new do |out|
      items = nil
      each do |packed|
        next items << packed if !test.call(packed) && items
        out << items if items
        items = [packed]
      end
      out << items if items
      nil
    end
  end

  def slice_after(*pattern, &test)
    raise ArgumentError, "both pattern and block are given" if test && !pattern.empty?
    test ||= __pattern_test(pattern)
    Enumerator.new do |out|
      items = nil
      each do |packed|
        (items ||= []) << packed
        next unless test.call(packed)
        out << items
        items = nil
      end
      out << items if items
      nil
    end
  end

  private

  def __pattern_test(arguments)
    raise ArgumentError, "wrong number of arguments (given #{arguments.size}, expected 1)" unless arguments.size == 1
    ->(item) { arguments[0] === item }
  end

  def __slices(&boundary)
    Enumerator.new do |out|
      previous = items = nil
      each do |packed|
        if items && boundary.call(previous, packed)
          out << items
          items = nil
        end
        (items ||= []) << previous = packed
      end
      out << items if items
      nil
    end
  end
end
