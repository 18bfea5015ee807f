# A splat is expanded where it stands, its length may change between calls, and callees never alias its Array.
def three(a, b, c = :unset) = [a, b, c]
def keep(*rest) = rest
def spread(list) = three(*list)
def then_pop(list) = keep(*list, list.pop)
def by_table(row) = send(*row)
def to_block(list) = yield(*list)

5_000.times { |i| spread([i, 1]); then_pop([i, 1]); by_table([:three, i, 1]); to_block([i]) { |*r| r } }
list = [1, 2, 3]
p spread(list), then_pop(list), list, keep(*list).equal?(list), [*list].equal?(list)
p to_block(list) { |*rest| rest << 0 }, list, by_table([:keep]), by_table(["keep", *1..20])
p spread(Struct.new(:a, :b).new(7, 8))
[[1], [1, 2, 3, 4], nil].each do |bad|
  spread(bad)
rescue ArgumentError => e
  puts e.message
end
