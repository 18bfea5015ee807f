# Enumerators that are made from other things than one method call.
class Enumerator
  class Producer
    def initialize(initial, step)
      @initial = initial
      @step = step
    end

    def each
      value = @initial.empty? ? @step.call : @initial[0]
      while true
        yield value
        value = @step.call(value)
      end
    rescue StopIteration => stop
      stop.result
    end
  end

  def self.produce(*initial, size: Float::INFINITY, &step)
    raise ArgumentError, "no block given" unless step
    raise ArgumentError, "wrong number of arguments (given #{initial.size}, expected 0..1)" if initial.size > 1
    size = Primitive.to_int(size) unless size.nil? || size.respond_to?(:call) || size == Float::INFINITY
    Primitive.enumerator(Producer.new(initial, step), :each) { size.respond_to?(:call) ? size.call : size }
  end

  def self.product(*factors, **keywords, &)
    raise ArgumentError, "unknown keywords: #{keywords.keys.map(&:inspect).join(", ")}" unless keywords.empty?
    product = Product.new(*factors)
    return product unless block_given?
    product.each(&)
    nil
  end

  class Chain < Enumerator
    def initialize(*parts)
      @parts = parts
      @started = 0
      self
    end

    def each(*arguments, &)
      return arguments.empty? ? self : Primitive.enumerator(self, :each, *arguments) unless block_given?
      __parts.each_with_index do |part, index|
        @started = index + 1 unless frozen?
        part.each(*arguments, &)
      end
      self
    end

    def size
      __parts.sum do |part|
        size = Primitive.enumerable_try_send(part, :size)
        Primitive.is_a(size, Integer) ? size : (return size)
      end
    end

    def rewind
      __parts.first(@started).reverse_each { |part| Primitive.enumerable_try_send(part, :rewind) }
      @started = 0
      self
    end

    def inspect = __describe(@parts) { @parts.inspect }

    private

    def __parts = @parts || raise(ArgumentError, "uninitialized chain")
  end

  class Product < Enumerator
    def initialize(*factors, **keywords)
      raise ArgumentError, "unknown keywords: #{keywords.keys.map(&:inspect).join(", ")}" unless keywords.empty?
      @factors = factors
      self
    end

    def initialize_copy(original)
      return self if equal?(original)
      super
      @factors = original.__send__(:__factors)
      self
    end

    def each(&)
      __combine([], &) if block_given?
      self
    end

    def size
      sizes = __factors.map do |factor|
        size = Primitive.enumerable_try_send(factor, :size)
        size == 0 ? (return 0) : size
      end
      sizes.inject(1, :*) if sizes.all? { |size| Primitive.is_a(size, Integer) || Float::INFINITY == size }
    end

    def rewind
      __factors.each { |factor| Primitive.enumerable_try_send(factor, :rewind) }
      self
    end

    def inspect = __describe(@factors) { @factors.inspect }

    private

    def __factors = @factors || raise(ArgumentError, "uninitialized product")

    def __combine(chosen, &)
      return yield chosen if chosen.size == __factors.size
      @factors[chosen.size].each_entry { |item| __combine([*chosen, item], &) }
    end
  end
end
