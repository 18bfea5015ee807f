# Block parameters and nested targets destructure as multiple assignment does, and lambdas do not.
class Pair
  def initialize(log) = @log = log
  def to_ary = (@log << :to_ary; [1, [2, 3]])
  def inspect = "pair"
end

def give(value) = yield(value)

def shapes(value)
  [give(value) { |a| a }, give(value) { |a,| a }, give(value) { |a, b| [a, b] }, give(value) { |a, (b, c)| [a, b, c] },
   give(value) { |*a| a }, give(value) { |a, b = :unset, *c| [a, b, c] }, give(value) { [_1, _2] }, give(value) { it }]
end

5_000.times { |i| shapes([i, [i, i]]) }
log = []
p shapes([]), shapes([1]), shapes([1, 2, 3]), shapes(nil), shapes(Pair.new(log)), log.size
p shapes([0, Pair.new(log)]), shapes(Class.new(Array) { def to_ary = raise }.new([4, 5]))
begin
  give([1, 2], &->(a, b) { a + b })
rescue ArgumentError => e
  puts e.message
end
