# A field read twice is read afresh when a callee, another name or reflection has changed it in between.
class Box
  attr_accessor :item
  def initialize(item) = @item = item

  def twice
    first = @item
    yield
    [first + 1, @item && @item + 1]
  end
end

class Holder
  def initialize(box) = @box = box
  def peek = @box.item
end

def aliased(a, b)
  a.item = 1
  b.item = 2.5
  a.item
end

box = Box.new(1)
holder = Holder.new(box)
5_000.times { |i| box.twice { box.item = i }; holder.peek; aliased(Box.new(0), Box.new(0)) }
p box.twice { box.item = 2**62 - 1 }, box.twice { box.instance_variable_set(:@item, 0.5) }, holder.peek
p box.twice { box.instance_eval { @other = 1; @item = 7 } }, holder.peek
p box.twice { box.remove_instance_variable(:@item) }, holder.peek, aliased(box, box), holder.peek
def box.item = :singleton
p holder.peek
