# What each kind of range says about itself.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

ranges = [1..4, 1...4, 4..1, 1...1, 1..3.5, 1...3.0, 0.5..2, 1.., ..3, ...3, "a".."d", "a"..."d", :a..:c, nil..nil, 2**64..2**64 + 1]
ranges.each do |range|
  puts "#{range.inspect} #{range}"
  %i[size count min max minmax first last].each { |name| show { range.send(name) } }
  show { range.first(2) }
  show { range.last(2) }
  show { range.reverse_each.first(2) }
  show { [1, 3.5, 4, "b", "bb", nil].map { range === it } }
  show { [1, 3.5, "b", "bb"].map { range.include?(it) } }
  show { ranges.map { range.cover?(it) ? 1 : 0 }.join }
  show { ranges.map { range.overlap?(it) ? 1 : 0 }.join }
end
show { [(1..4).sum, (1...4).sum(0.5), (4..1).sum, (1..3).sum { it * 2 }, (1..4).min(2), (1..4).max(2)] }
show { [(1..2) == (1.0..2), (1..2).eql?(1.0..2), (1..2).hash == (1..2).hash, (1..2).hash == (1...2).hash] }
show { [Range.new(1, 2, 3), (1..2).dup.frozen?, Class.new(Range).new(1, 2).frozen?] }
show { Range.new(1, "a") }
show { (1..).to_a }
show { (1..2**61).map { break it } }
show { [(1..99).bsearch { it * it > 50 }, (1..).bsearch { it >= 1000 }, (..5).bsearch { it >= -77 }, (1...9).bsearch { 9 <=> it }] }
show { [(0.0..9).bsearch { it * it >= 2 }, (-1.0..).bsearch { it >= -0.5 }] }
show { ("a".."z").bsearch {} }
[1..3.3, 1.1..3, ..3, ..3.3, "a".."c", (1..)].each { |range| show { range.reverse_each.size } }
