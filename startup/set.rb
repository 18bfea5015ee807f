class Set
  def self.[](*elements) = allocate.tap { it.__send__(:__add_all, elements) }

  def initialize(source = nil)
    Primitive.check_frozen(self)
    return if Primitive.identical(source, nil)
    block_given? ? __each_of(source) { |element| add(yield(element)) } : __add_all(source)
  end

  def each(&)
    return Primitive.sized_enumerator(self, :each) unless block_given?
    @table.each_key(&)
    self
  end

  def to_a = Primitive.hash_keys(@table)

  def to_set(*arguments, &)
    arguments.empty? && !block_given? && instance_of?(Set) ? self : super
  end

  def merge(*sources, **nil)
    Primitive.set_check_idle(self, :"add to")
    sources.each { |source| __add_all(source) }
    self
  end

  def replace(source)
    Primitive.set_check_idle(self, :replace)
    if Primitive.is_a(source, Set)
      @table.replace(Primitive.set_table(source))
    else
      __check_enumerable(source)
      clear
      __add_all(source)
    end
    self
  end

  def subtract(source)
    Primitive.check_frozen(self)
    __both_plain?(source) ? Primitive.set_remove_all(self, source) : __each_of(source) { |element| delete(element) }
    self
  end

  def |(other) = dup.merge(other)
  alias + |
  alias union |

  def -(other) = dup.subtract(other)
  alias difference -

  def &(other)
    result = Primitive.class_of(self).allocate
    walked, probed = Primitive.is_a(other, Set) && other.size > size ? [self, other] : [other, self]
    if __both_plain?(other)
      Primitive.set_add_shared(result, walked, probed)
    else
      __each_of(walked) { |element| result << element if probed.include?(element) }
    end
    result
  end
  alias intersection &

  def ^(other)
    other = Primitive.class_of(self).allocate.merge(other) unless Primitive.is_a(other, Set)
    result = dup
    __plain? ? Primitive.set_toggle_all(result, other) : other.each { result.add?(it) || result.delete(it) }
    result
  end

  def intersect?(other)
    walked, probed = Primitive.is_a(other, Set) && other.size > size ? [self, other] : [other, self]
    return Primitive.set_shares_any(walked, probed) if __both_plain?(other)
    raise ArgumentError, "value must be enumerable" unless Primitive.is_a(walked, Enumerable)
    walked.any? { |element| probed.include?(element) }
  end

  def disjoint?(other) = !intersect?(other)

  def delete_if(&)
    return Primitive.sized_enumerator(self, :delete_if) unless block_given?
    __remove_if(&)
    self
  end

  def keep_if
    return Primitive.sized_enumerator(self, :keep_if) unless block_given?
    __remove_if { |element| yield(element) ? false : true }
    self
  end

  def reject!(&)
    return Primitive.sized_enumerator(self, :reject!) unless block_given?
    self if __remove_if(&)
  end

  def select!
    return Primitive.sized_enumerator(self, :select!) unless block_given?
    self if __remove_if { |element| yield(element) ? false : true }
  end
  alias filter! select!

  def map!
    return Primitive.sized_enumerator(self, :map!) unless block_given?
    Primitive.check_frozen(self)
    mapped = Set.new
    each { |element| mapped << yield(element) }
    replace(mapped)
  end
  alias collect! map!

  def flatten = __flatten_into(Primitive.class_of(self).allocate, self, {}.compare_by_identity)

  def flatten!
    replace(flatten) if any?(Set)
  end

  def classify
    return Primitive.sized_enumerator(self, :classify) unless block_given?
    classes = {}
    each { |element| (classes[yield(element)] ||= Primitive.class_of(self).allocate) << element }
    classes
  end

  def divide(&block)
    return Primitive.sized_enumerator(self, :divide) unless block
    Set.new(block.arity == 2 ? __connected_groups(&block) : classify(&block).values)
  end

  def join(separator = nil) = to_a.join(separator)

  def inspect
    name = Primitive.class_of(self)
    shown = Primitive.enumerable_inspecting(self) { to_a.map(&:inspect).join(", ") } || "..."
    name == Set || name <= CoreSet ? "#{name}[#{shown}]" : "#<#{name}: {#{shown}}>"
  end
  alias to_s inspect

  private

  # A subclass may override `add` and `delete`, and expects them to be called.
  def __plain? = Primitive.identical(Primitive.class_of(self), Set)
  def __both_plain?(other) = Primitive.is_a(other, Set) && __plain?

  def __check_enumerable(source)
    raise ArgumentError, "value must be enumerable" unless source.respond_to?(:each_entry) || source.respond_to?(:each)
  end

  def __each_of(source, &)
    return source.each(&) if Primitive.is_a(source, Array) || Primitive.is_a(source, Set)
    __check_enumerable(source)
    source.respond_to?(:each_entry) ? source.each_entry(&) : source.each(&)
  end

  def __add_all(source)
    return Primitive.set_add_all(self, source) if __both_plain?(source)
    return Primitive.set_add_elements(self, source) if Primitive.is_a(source, Array) && __plain?
    __each_of(source) { |element| add(element) }
  end

  # Whether any element went.
  def __remove_if
    Primitive.check_frozen(self)
    @table.reject! { |element, _| yield element }
  end

  def __flatten_into(result, set, path)
    raise ArgumentError, "tried to flatten recursive Set" if path.key?(set)
    path[set] = true
    set.each { |element| Primitive.is_a(element, Set) ? __flatten_into(result, element, path) : result << element }
    path.delete(set)
    result
  end

  # The strongly connected components of the graph whose edges the block gives.
  def __connected_groups
    elements = to_a
    nodes = elements.each_index.to_a
    forward = nodes.map { |from| nodes.select { |to| from != to && yield(elements[from], elements[to]) } }
    backward = nodes.map { [] }
    forward.each_with_index { |targets, from| targets.each { |to| backward[to] << from } }
    seen = []
    order = nodes.flat_map { |node| __finishing_order(node, forward, seen) }
    seen = []
    groups = order.reverse.map { |node| __finishing_order(node, backward, seen).sort }.reject(&:empty?)
    groups.sort.map { |group| Primitive.class_of(self).new(group.map { |node| elements[node] }) }
  end

  def __finishing_order(node, edges, seen, order = [])
    return order if seen[node]
    seen[node] = true
    edges[node].each { |target| __finishing_order(target, edges, seen, order) }
    order << node
  end
end
