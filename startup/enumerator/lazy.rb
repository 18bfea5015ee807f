class Enumerator
  # Each step has a @body that draws on the step before it. @source, @step and @step_arguments serve `inspect`.
  class Lazy
    def initialize(source, size = nil, &block)
      raise ArgumentError, "tried to call lazy new without a block" unless block
      generator = Generator.new { |out, *arguments| source.each(*arguments) { |*values| block.call(out, *values) } }
      __enumerate(generator, size)
      __label(source, :each, [])
    end

    def lazy = self
    def force(...) = to_a(...)
    def eager = Enumerator.allocate.__send__(:__enumerate, self, true)

    def to_enum(method = :each, *arguments, **keywords)
      method = Primitive.enumerable_method_name(method)
      is_lazy = Lazy.method_defined?(method, false) && Enumerator.method_defined?(method)
      enumerator = Primitive.enumerator(self, *(:__eagerly if is_lazy), method, *arguments, **keywords) do
        yield(*arguments, **keywords) if block_given?
      end
      enumerator.__send__(:__label, self, method, keywords.empty? ? arguments : [*arguments, keywords])
    end
    alias enum_for to_enum

    def map(&)
      __require_block(:map, &)
      __step(:map, size: -> { size }) { |out, yielded| out << __pass(yielded, &) }
    end
    alias collect map

    def flat_map(&)
      __require_block(:flat_map, &)
      __step(:flat_map) do |out, yielded|
        value = __pass(yielded, &)
        is_lazy = !Primitive.is_a(value, Array) && value.respond_to?(:force) && value.respond_to?(:each)
        items = is_lazy ? value : Primitive.try_to_ary(value)
        items ? items.each { |packed| out << packed } : out << value
      end
    end
    alias collect_concat flat_map

    def select(&)
      __require_block(:select, &)
      __step(:select) { |out, yielded| __emit(out, yielded) if yield __pack(yielded) }
    end
    alias filter select
    alias find_all select

    def reject(&)
      __require_block(:reject, &)
      __step(:reject) { |out, yielded| __emit(out, yielded) unless yield __pack(yielded) }
    end

    def filter_map(&)
      __require_block(:filter_map, &)
      __step(:filter_map) { |out, yielded| value = __pass(yielded, &); out << value if value }
    end

    def grep(pattern, &) = __lazy_grep(:grep, pattern, true, &)
    def grep_v(pattern, &) = __lazy_grep(:grep_v, pattern, false, &)

    def compact
      __step(:compact) { |out, yielded| __emit(out, yielded) unless Primitive.identical(__pack(yielded), nil) }
    end

    def zip(*others, &)
      return super if block_given?
      arrays = others.map { |other| Primitive.try_to_ary(other) }
      __check_zippable(others) unless arrays.all?
      __run(:zip, *others, size: -> { size }) do |out, arguments|
        next_row = __zipper(arrays.all? ? arrays : others)
        __draw(arguments) { |packed| out << next_row.call(packed) }
      end
    end

    def take(count)
      limit = __count_to(:take, count)
      __run(:take, count, size: -> { (total = size) && [total, limit].min }) do |out, arguments|
        next if (remaining = limit) == 0
        __draw(arguments) do |yielded|
          __emit(out, yielded)
          break if (remaining -= 1) == 0
        end
      end
    end

    def take_while(&)
      __require_block(:take_while, &)
      __run(:take_while) do |out, arguments|
        __draw(arguments) { |yielded| __pass(yielded, &) ? __emit(out, yielded) : break }
      end
    end

    def drop(count)
      limit = __count_to(:drop, count)
      __run(:drop, count, size: -> { (total = size) && [total - limit, 0].max }) do |out, arguments|
        remaining = limit
        __draw(arguments) { |yielded| remaining > 0 ? remaining -= 1 : __emit(out, yielded) }
      end
    end

    def drop_while(&)
      __require_block(:drop_while, &)
      __run(:drop_while) do |out, arguments|
        dropping = true
        __draw(arguments) { |yielded| __emit(out, yielded) unless dropping &&= __pass(yielded, &) }
      end
    end

    def uniq
      __run(:uniq) do |out, arguments|
        seen = {}
        __draw(arguments) do |yielded|
          key = block_given? ? yield(__pack(yielded)) : __pack(yielded)
          next if Primitive.hash_has_key(seen, key)
          Primitive.hash_store(seen, key, true)
          __emit(out, yielded)
        end
      end
    end

    def with_index(offset = 0)
      __run(:with_index, offset, size: -> { size }) do |out, arguments|
        index = (offset.nil? ? 0 : Primitive.to_int(offset)) - 1
        __draw(arguments) do |packed|
          index += 1
          yield packed, index if block_given?
          out << (block_given? ? packed : [packed, index])
        end
      end
    end

    def each_with_index(*, &) = with_index(0, &).__send__(:__label, self, :each_with_index, [])

    def chunk(...) = super.lazy
    def chunk_while(...) = super.lazy
    def slice_when(...) = super.lazy
    def slice_before(...) = super.lazy
    def slice_after(...) = super.lazy

    def inspect
      return super unless @source
      __describe(true) { "#{@source[0].inspect}#{":#{@step}" if @step}#{__describe_arguments(@step_arguments)}" }
    end

    private

    def __wrap(source) = __enumerate(source, true).__send__(:__label, source, nil, [])

    def __label(source, step, arguments)
      @source = [source]
      @step = step
      @step_arguments = arguments
      self
    end

    def __become(source, step, arguments, size, &body)
      @body = body
      last_step = Generator.new do |out, *extra|
        body.call(Yielder.new { |packed| out << packed }, extra)
        nil
      end
      __enumerate(last_step, size)
      __label(source, step, arguments)
    end

    # Several values yielded at once stay apart between steps. Only the last step packs them.
    def __draw(arguments, &) = @body ? @body.call(Yielder.new(&), arguments) : each(*arguments, &)

    # A step whose block runs once for each enumeration.
    def __run(step, *step_arguments, size: nil, &)
      Lazy.allocate.__send__(:__become, self, step, step_arguments, size, &)
    end

    # A step without state, whose block runs once for each item.
    def __step(step, *step_arguments, size: nil, &handle)
      __run(step, *step_arguments, size:) { |out, arguments| __draw(arguments) { |yielded| handle.call(out, yielded) } }
    end

    def __emit(out, yielded) = Primitive.is_a(yielded, SeveralYielded) ? out.yield(*yielded) : out << yielded

    def __require_block(step)
      raise ArgumentError, "tried to call lazy #{step} without a block" unless block_given?
    end

    def __lazy_grep(step, pattern, wanted, &)
      __step(step, pattern) do |out, yielded|
        item = __pack(yielded)
        next unless __matches?(pattern, item, &) ? wanted : !wanted
        block_given? ? out << yield(item) : __emit(out, yielded)
      end
    end

    # What `to_enum` calls in place of a lazy method, which would not run its block.
    def __eagerly(method, ...) = Enumerator.instance_method(method).bind_call(self, ...)
  end
end
