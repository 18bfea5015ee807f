# An Enumerator calls @method on @receiver with @arguments and @keywords, each nil if there are none.
# @size is a number, nil, something to call, or true to ask the receiver.
class Enumerator
  class Yielder
    def initialize(&block)
      raise LocalJumpError, "no block given" unless block
      @block = block
      self
    end

    def yield(...) = @block.call(...)

    def <<(value)
      @block.call(value)
      self
    end

    def to_proc = method(:yield).to_proc
  end

  class Generator
    include Enumerable

    def initialize(&body)
      raise LocalJumpError, "no block given" unless body
      @body = body
      self
    end

    def each(*arguments, **keywords, &) = @body.call(Yielder.new(&), *arguments, **keywords)
  end

  def initialize(size = nil, &)
    raise ArgumentError, "tried to create Proc object without a block" unless block_given?
    unless size.nil? || size.respond_to?(:call) || (Primitive.is_a(size, Float) && size == Float::INFINITY)
      size = Primitive.to_int(size)
    end
    @receiver, @method, @arguments, @keywords, @size = Generator.new(&), :each, nil, nil, size
    self
  end

  def initialize_copy(original)
    raise TypeError, "can't copy execution context" if @fiber || @index
    super
  end

  def each(*extra, &)
    return dup.__send__(:__append_arguments, extra).each(&) if Primitive.array_length(extra) > 0
    block_given? ? __call(&) : self
  end

  def with_index(offset = (no_offset = true; nil))
    return Primitive.sized_enumerator(self, :with_index, *([offset] unless no_offset)) unless block_given?
    index = (Primitive.identical(offset, nil) ? 0 : Primitive.to_int(offset)) - 1
    __call { |packed| yield packed, index += 1 }
  end

  def each_with_index
    return Primitive.sized_enumerator(self, :each_with_index) unless block_given?
    index = -1
    __call { |packed| yield packed, index += 1 }
  end

  def with_object(memo)
    return Primitive.sized_enumerator(self, :with_object, memo) unless block_given?
    __call { |packed| yield packed, memo }
    memo
  end
  alias each_with_object with_object

  def size
    __check_initialized
    return Primitive.enumerable_try_send(@receiver, :size) if true == @size
    @size.respond_to?(:call) ? @size.call(*@arguments, **@keywords) : @size
  end

  def +(other) = chain(other)

  def inspect
    __describe(@method) do
      "#{@receiver.inspect}:#{@method}#{__describe_arguments([*@arguments, *([@keywords] if @keywords)])}"
    end
  end

  private

  def __enumerate(receiver, size)
    @receiver, @method, @size = receiver, :each, size
    self
  end

  # Subclasses with their own `each` have no @method.
  def __call(&)
    if !@method
      __check_initialized if Primitive.identical(method(:each).owner, Enumerator)
      each(&)
    elsif @arguments || @keywords
      @receiver.__send__(@method, *@arguments, **@keywords, &)
    else
      @receiver.__send__(@method, &)
    end
  end

  def __check_initialized
    raise ArgumentError, "uninitialized enumerator" unless @method
  end

  def __append_arguments(extra)
    @arguments = [*@arguments, *([@keywords] if @keywords), *extra]
    @keywords = @size = nil
    self
  end

  def __describe(initialized, &)
    contents = initialized ? Primitive.enumerable_inspecting(self, &) || "..." : "uninitialized"
    "#<#{Primitive.class_of(self)}: #{contents}>"
  end

  def __describe_arguments(arguments)
    return if arguments.empty?
    shown = arguments.map(&:inspect)
    last = arguments.last
    shown[-1] = shown[-1][1...-1] if Primitive.is_a(last, Hash) && !last.empty? && last.keys.all?(Symbol)
    "(#{shown.join(", ")})"
  end
end
