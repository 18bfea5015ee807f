# Every way to select part of an array, read and written, on both sides of each boundary.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

digits = [0, 1, 2, 3].freeze
places = [-5, -4, -1, 0, 2, 4, 5]
selectors = places.product([-1, 0, 2, 9]) + places.map { [it] }
(places + [nil]).product([-6, -1, 1, 7, nil]) { |first, last| selectors << [first..last] << [first...last] }
selectors.each do |selector|
  print selector.inspect, " ", digits[*selector].inspect, " "
  show { copy = digits.dup; [copy.slice!(*selector), copy, digits.dup.tap { it[*selector] = [:a, :b] }] }
end

[(0..).step(2), (-1..0).step(-1), (3...0).step(-2), (..2) % 2, (5..).step(1), (5..).step(2), (-9..).step(3)].each do |sequence|
  show { digits[sequence] }
end
show { digits.values_at(0, -1, 9, 2..5, 4..4, 6..7) }
show { digits.values_at(-9..1) }
show { [digits.first(2), digits.last(9), digits.take(0), digits.drop(3), digits[1.9]] }
show { [digits.fetch(-4), digits.fetch(4, :none), digits.fetch(9) { it * 2 }, digits.fetch_values(1, 7) { :gap }] }
show { digits.fetch(-5) }
show { digits.first(-1) }
show { digits[nil] }
show { digits[2**64] }
show { digits << 1 }
show { [][2**61] = 1 }
show { [[1, [2]]].dig(0, 1, 0) }
show { [1].dig(0, 0) }
show { digits.dup.insert(-2, :x, :y).insert(8, :z) }
show { digits.dup.insert(-6, :x) }
show { list = digits.dup; list[1, 1] = list; list.concat(list, list) }
show { list = digits.dup; [list.shift(2), list.unshift(:a, :b).pop(3), list.delete_at(-1), list.pop, list.shift] }
