# Young values stay alive when the only reference to them is in an old object, Hash, Struct, closure or Fiber.
class Holder
  attr_accessor :item
  def put(item) = @other = item
  def other = @other
end
Slot = Struct.new(:item)

def cell
  value = nil
  [->(item) { value = item }, -> { value }]
end

holder, table, slot = Holder.new, {}, Slot.new
set, get = cell
keeper = Fiber.new { |held| loop { held = [Fiber.yield(held), held.first] } }
keeper.resume([0])
3.times { GC.start }

damaged = 0
5_000.times do |i|
  holder.item = "item #{i}"
  holder.put(i * 2**70)
  table[i & 7] = [i]
  slot.item = (i + 1) * 1e300
  set.call("cell #{i}")
  keeper.resume("fiber #{i}")
  next unless i % 500 == 499

  GC.start(full_mark: false)
  500.times { |n| ["junk #{n}", n * 2**70, n * 1e299] }
  seen = [holder.item, holder.other, table[i & 7], slot.item, get.call, keeper.resume(nil)[1]]
  damaged += 1 if seen != ["item #{i}", i * 2**70, [i], (i + 1) * 1e300, "cell #{i}", "fiber #{i}"]
end
p damaged, table, holder.item, get.call
