# clone keeps the singleton class and frozenness; dup keeps neither. Both copy fields and call their hooks.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

class Cell
  attr_accessor :value, :log
  def initialize(value) = @value = value
  def initialize_copy(other) = @log = [:copy, other.value]

  def initialize_clone(other, **options)
    super
    @log << options
  end
end

cell = Cell.new([1])
def cell.extra = :extra
cell.extend(Comparable).freeze
[cell.dup, cell.clone, cell.clone(freeze: false)].each do |copy|
  p [copy.frozen?, copy.singleton_methods(false), Comparable === copy, copy.value.equal?(cell.value), copy.log]
end
wide = Cell.new(0)
20.times { wide.instance_variable_set("@field#{it}", it) }
copy = wide.dup
copy.instance_variable_set(:@field19, :changed)
p [wide, copy].map { it.instance_variable_get(:@field19) }, [1, :a, nil, 2.5].map(&:dup)
show { 1.clone(freeze: false) }
show { cell.clone(freeze: 1) }
show { cell.singleton_class.dup }

class Greeter
  WORD = "hello"
  def self.kind = :greeter
  def greet = WORD
end
twin = Greeter.dup
twin.send(:remove_const, :WORD)
twin.const_set(:WORD, "hi")
p twin.name, twin.kind, twin.new.greet, Greeter.new.greet
