class Base
  attr_reader :size

  def initialize(size) = @size = size
  def doubled = @size * 2
  def unset = @never
  def scaled(factor, offset = 0) = @size * factor + offset
  def compare(other) = other.secret

  protected

  def secret = @size
end
Marked = Module.new
CLASSES = Array.new(150) do |number|
  Class.new(Base) do
    class_eval "def initialize(size); #{Array.new(number % 4) { "@pad#{it} = 0" }.join(";")}; super; end"
    class_eval "def doubled = #{number}" if number % 5 == 0
    include Marked if number.even?
  end
end
objects = CLASSES.each_with_index.map { |each, number| each.new(number) }
values = objects + [1, 2.5, :name, nil, false, true, "text", 2**70]

def total(objects) = objects.sum { it.size + it.doubled + it.scaled(2) + it.compare(it) + (it.unset ? 1 : 0) }
def kinds(values) = [Marked, Comparable, Integer, Base].map { values.grep(it).size } << values.count { Marked === it }
def names(values) = values.sum { it.to_s.empty? || it.nil? ? 1 : 0 }

20.times { total(objects); kinds(values); names(values) }
p total(objects), kinds(values), names(values)
CLASSES[77].class_eval { def size = 1000; include Marked }
NilClass.include(Marked)
p total(objects), kinds(values)
CLASSES[78].send(:private, :doubled)
p((total(objects) rescue $!.class))

def apply(value) = yield(value)
blocks = Array.new(9) { |n| eval "proc { |a| [a, #{n}] }" } + [proc { |a, b| [b, a] }, proc { |a,| a }, :size.to_proc, ->(a) { a }]
50.times { blocks.each { apply([1, 2], &it) } }
p blocks.map { apply([1, 2], &it) }, (apply(1) rescue $!.class)
