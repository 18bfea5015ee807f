# Core methods that need no call when hot obey a redefinition all the same.
$VERBOSE = nil
def probe(list, n, f, table)
  [list[0], list.size, (list.dup << 1), list.dup.rotate!(1), n[0], n & 6, n < 9, -n, f + 1.0, table[:k], !n, n.nil?,
    n != 3]
end

[[Array, :[]], [Array, :size], [Array, :<<], [Array, :rotate!], [Integer, :[]], [Integer, :&], [Integer, :<],
 [Integer, :-@], [Float, :+], [Hash, :[]], [Integer, :!], [Integer, :nil?], [Integer, :==]].each do |owner, name|
  list = [4, 5]
  table = { k: 1 }
  1_000.times { probe(list, 7, 0.5, table) }
  original = owner.instance_method(name)
  owner.define_method(name) { |*| :replaced }
  seen = probe(list, 7, 0.5, table)
  owner.define_method(name, original)
  p seen
end
