# Code that loads a field without a check sees a value of another type, however that gets into the field.
class Holder
  attr_accessor :item
  def initialize = @item = [1, 2]
  def size_around = (before = @item.size; yield self; [before, @item.size])
end

changes = [
  ->(holder) { holder.item = "three" },
  ->(holder) { holder.instance_variable_set(:@item, 7) },
  ->(holder) { holder.instance_eval { @item = { a: 1 } } },
  ->(holder) { holder.item.define_singleton_method(:size) { :own } },
  ->(holder) { holder.remove_instance_variable(:@item); holder.item = :symbol }
]
changes.each do |change|
  kind = Class.new(Holder) { class_eval "def size_around = (before = @item.size; yield self; [before, @item.size])" }
  holder = kind.new
  last = nil
  3_001.times { |i| last = holder.size_around { change.call(it) if i == 3_000 } }
  p last, kind.new.size_around {}
end
