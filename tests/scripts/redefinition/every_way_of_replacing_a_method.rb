# alias, define_method, attr_reader, removal and a new initialize or new each reach a running loop.
$VERBOSE = nil
class Base
  def value = :base
end

class Item < Base
  def initialize = @value = :field
  def value = :own
  def spare = :spare
end

CHANGES = [
  -> { Item.alias_method :value, :spare }, -> { Item.define_method(:value) { :block } }, -> { Item.attr_reader :value },
  -> { Item.class_eval { def initialize = @value = :rebuilt } }, -> { Item.remove_method :value },
  -> { Base.class_eval "def value(extra = :default) = extra" }, -> { def Item.new = Struct.new(:value).new(:other) }
]

def run
  seen = Hash.new(0)
  8_000.times do |turn|
    CHANGES[turn / 1_000 - 1].call if turn % 1_000 == 0 && turn > 0
    seen[Item.new.value] += 1
  end
  seen
end
p run
