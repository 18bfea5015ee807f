# Making and filling arrays.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

show { [Array.new, Array.new(2), Array.new(2, :a), Array.new(3) { it * it }, Array.new([1, 2]), Array[1, 2]] }
show { Array.new(-1) }
show { Array.new(2**62) }
show { Array.new("2") }
show { Array.new([1], 2) }
show { [Array(nil), Array(1..2), Array(a: 1), Array(3), Array.try_convert(3)] }
show { [[1, 2].fill(0), [1, 2].fill(0, 1), [1, 2].fill(0, 3, 2), [1, 2].fill(0, -9, 1), [1, 2].fill(0, 1..3)] }
show { [[1, 2].fill { it * 5 }, [1, 2].fill(1, 3) { it }, [1, 2].fill(3..4) { -it }, [1].fill(0, 5)] }
show { [1].fill }
show { [1].fill(1, 2, 3) {} }
show { [1].fill(0, -3..1) }
show { [1].fill(0, 1, 2**62) }
show { [[1, 2] * 2, [] * 2**60, [1, [2]] * ",", [1] + [2]] }
show { [1] * -1 }
show { [1, 2] * 2**61 }
show { [[[1, 2], [3, 4], [5, 6]].transpose, [].transpose, [[], []].transpose] }
show { [[1], [2, 3]].transpose }
show { [1, 2, 3].zip([4], 5.., [6, 7, 8, 9]) }
show { [1, 2].zip([3]) { p it } }
show { [1].zip(2) }
show { [[1, [2, [3, [4]]]].flatten, [1, [2, [3]]].flatten(1), [1].flatten!, [[1]].flatten!(0), [[]].flatten!] }
show { ring = [1]; ring << [[2, ring]]; ring.flatten }
show { 50_000.times.inject([1]) { |inner, _| [inner] }.flatten }
show { [[1, 2, 3].rotate(-4), [].rotate, [1, 2, 3].reverse, [nil, 1, nil].compact, [1].compact!] }
show { [[[1, 2]].to_h, [1, 2].to_h { [it, -it] }] }
show { [[1, 2], 3].to_h }
show { [[1]].to_h }
show { list = Class.new(Array)[1, 2]; [list[0, 1], list * 2, list.to_a, list.uniq, list.rotate, list.flatten].map(&:class) }
