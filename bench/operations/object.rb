class Item
  attr_reader :id

  def initialize(id) = (@id, @name = id, :item)
  def plus(other) = @id + other
  define_method(:minus) { |other| @id - other }
  def inspect = "item #{@id}"
end

def items(size) = Array.new(size) { Item.new(it) }

operation "dup" do |size|
  list = items(size)
  measure { list.map(&:dup) }
end

operation "clone and freeze" do |size|
  list = items(size)
  measure { list.map { it.clone.freeze } }
end

operation "instance_variable_get and set" do |size|
  list = items(size)
  measure { list.each { it.instance_variable_set(:@id, it.instance_variable_get(:@id)) } }
end

operation "respond_to?" do |size|
  list = items(size)
  measure { list.count { it.respond_to?(:plus) && !it.respond_to?(:to_str) } }
end

operation "send" do |size|
  list, names = items(size), %i[plus minus]
  measure { list.sum { it.send(names[it.id & 1], 1) } }
end

operation "is_a? and instance_of?" do |size|
  list = items(size).zip(words(size)).flatten
  measure { list.count { it.is_a?(Comparable) || it.instance_of?(Item) } }
end

operation "hash and object_id" do |size|
  list = items(size)
  measure { list.count { it.hash != it.object_id } }
end

operation "raise and rescue", sizes: [10, 1000] do |size|
  measure do
    Array.new(size) do
      raise ArgumentError, "bad"
    rescue ArgumentError => error
      error.message
    end
  end
end

operation "catch and throw" do |size|
  measure { Array.new(size) { |index| catch(:done) { throw :done, index } } }
end

operation "Class.new and define_method", sizes: [1, 10] do |size|
  names = words(size).map(&:to_sym)
  measure { Class.new { names.each { |name| define_method(name) { name } } }.new.send(names.last) }
end

operation "method from define_method" do |size|
  list = items(size)
  measure { list.sum { it.minus(1) } }
end

operation "lambda" do |size|
  list = integers(size)
  measure { list.map { |item| -> { item + 1 } }.sum(&:call) }
end

operation "Method#call" do |size|
  list = items(size)
  measure { list.sum { it.method(:plus).call(1) } }
end

operation "instance_exec" do |size|
  list = items(size)
  measure { list.sum { it.instance_exec(1) { |step| @id + step } } }
end

operation "Module#name" do |size|
  list = items(size)
  measure { list.sum { it.class.name.size } }
end
