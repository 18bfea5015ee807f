ENV = Object.new

class << ENV
  include Enumerable

  def [](name) = Primitive.env_get(name)

  def []=(name, value)
    Primitive.env_set(name, value)
    value
  end
  alias store []=

  def fetch(name, default = (missing = true))
    warn("block supersedes default value argument", uplevel: 0) if block_given? && !missing
    value = Primitive.env_get(name)
    return value if value
    return yield(name) if block_given?
    raise KeyError.new("key not found: \"#{name}\"", receiver: self, key: name) if missing
    default
  end

  def delete(name)
    key = Primitive.to_str(name)
    value = Primitive.env_get(key)
    Primitive.env_set(key, nil)
    value.nil? && block_given? ? yield(name) : value
  end

  def include?(name) = !Primitive.env_get(name).nil?
  alias member? include?
  alias key? include?
  alias has_key? include?

  def value?(value) = (value = String.try_convert(value)) && values.include?(value)
  alias has_value? value?

  def keys = Primitive.env_names
  def values = keys.map { Primitive.env_get(it) }
  def to_a = keys.map { [it, Primitive.env_get(it)] }
  def to_hash = to_a.to_h
  def to_h(&) = to_hash.to_h(&)
  def size = Primitive.env_names.size
  alias length size
  def empty? = size == 0
  def key(value) = to_hash.key(Primitive.to_str(value))
  def assoc(name) = (value = Primitive.env_get(name = Primitive.to_str(name))) && [name, value]
  def rassoc(value) = (value = String.try_convert(value)) && to_a.rassoc(value)
  def values_at(*names) = names.map { Primitive.env_get(it) }
  def slice(*names) = names.to_h { [it, Primitive.env_get(it)] }.compact
  def except(*names) = to_hash.except(*names.map { Primitive.to_str(it) })
  def invert = to_hash.invert
  def rehash = nil
  def to_s = +"ENV"
  def inspect = to_hash.inspect
  def freeze = raise(TypeError, "ENV cannot be frozen")
  def dup = raise(TypeError, "Cannot dup ENV, use ENV.to_h to get a copy of ENV as a hash")

  def clone(freeze: nil)
    raise ArgumentError, "unexpected value for freeze: #{freeze.class}" unless [nil, true, false].include?(freeze)
    raise TypeError, "Cannot clone ENV, use ENV.to_h to get a copy of ENV as a hash"
  end

  def each_pair(&block) = block ? to_hash.each_pair(&block) && self : Primitive.sized_enumerator(self, :each_pair)
  alias each each_pair
  def each_key(&block) = block ? keys.each(&block) && self : Primitive.sized_enumerator(self, :each_key)
  def each_value(&block) = block ? values.each(&block) && self : Primitive.sized_enumerator(self, :each_value)
  def select(&block) = block ? to_hash.select(&block) : Primitive.sized_enumerator(self, :select)
  alias filter select
  def reject(&block) = block ? to_hash.reject(&block) : Primitive.sized_enumerator(self, :reject)
  def reject!(&block) = block ? __remove(select(&block)) : Primitive.sized_enumerator(self, :reject!)
  def select!(&block) = block ? __remove(reject(&block)) : Primitive.sized_enumerator(self, :select!)
  alias filter! select!
  def delete_if(&block) = block ? reject!(&block) || self : Primitive.sized_enumerator(self, :delete_if)
  def keep_if(&block) = block ? select!(&block) || self : Primitive.sized_enumerator(self, :keep_if)
  def clear = __remove(to_hash) || self
  def shift = (name = keys.first) && [name, delete(name)]

  def merge!(*others)
    others.each do |other|
      Primitive.to_hash(other).each do |name, value|
        value = yield(name, self[name], value) if block_given? && include?(name)
        Primitive.env_set(name, value)
      end
    end
    self
  end
  alias update merge!

  def replace(other)
    other = Primitive.to_hash(other).to_h { |name, value| [Primitive.to_str(name), Primitive.to_str(value)] }
    merge!(other)
    __remove(to_hash.except(*other.keys)) || self
  end

  private

  # Nil if there is nothing to remove.
  def __remove(pairs)
    pairs.each_key { Primitive.env_set(it, nil) }
    self unless pairs.empty?
  end
end
