module ObjectSpace
  def each_object(kind = BasicObject, &)
    return to_enum(:each_object, kind) unless block_given?
    Primitive.object_space_instances(kind).each(&).size
  end
  module_function :each_object

  class WeakMap
    include Enumerable

    def [](key) = Primitive.weak_map_pair(self, key)&.last

    def []=(key, value)
      Primitive.weak_map_replace(self, key, value)
      value
    end

    def include?(key) = !Primitive.weak_map_pair(self, key).nil?
    alias key? include?
    alias member? include?

    def delete(key)
      pair = Primitive.weak_map_replace(self, key)
      pair ? pair.last : (yield key if block_given?)
    end

    def each
      __pairs.each { |key, value| yield key, value }
      self
    end
    alias each_pair each

    def each_key = each { |key, _| yield key }
    def each_value = each { |_, value| yield value }
    def keys = __pairs.map(&:first)
    def values = __pairs.map(&:last)
    def size = Primitive.weak_map_size(self)
    alias length size

    def inspect
      pairs = __pairs.map { |pair| pair.map { __describe(it) }.join(" => ") }
      "#{__describe(self).chop}#{": " unless pairs.empty?}#{pairs.join(", ")}>"
    end

    private

    def __pairs = Primitive.weak_map_contents(self).each_slice(2).to_a

    def __describe(value)
      case value
      when nil, true, false, Integer, Float, Symbol then value.inspect
      else Kernel.instance_method(:to_s).bind_call(value)
      end
    end
  end

  class WeakKeyMap
    def [](key) = Primitive.weak_map_pair(self, key)&.last
    def getkey(key) = Primitive.weak_map_pair(self, key)&.first
    def key?(key) = !Primitive.weak_map_pair(self, key).nil?
    def clear = Primitive.weak_map_clear(self)

    def []=(key, value)
      case key
      when nil, true, false, Integer, Float, Symbol then raise ArgumentError, "WeakKeyMap keys must be garbage collectable"
      end
      Primitive.weak_map_replace(self, key, value)
      value
    end

    def delete(key)
      pair = Primitive.weak_map_replace(self, key)
      pair ? pair.last : (yield key if block_given?)
    end

    def inspect = "#{to_s.chop} size=#{Primitive.weak_map_size(self)}>"
  end
end
