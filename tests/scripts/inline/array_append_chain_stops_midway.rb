# When an operand of a << chain raises or freezes the Array, the elements before it are in and the rest are not.
def chain(list, a, b)
  list << 1 << 10 / a << 3 << b + 1 << (yield list) << 6
rescue ZeroDivisionError, NoMethodError, FrozenError => e
  [e.class, list]
end

5_000.times { |i| chain([], 1, i) { 5 } }
p chain([], 0, 1) { 5 }, chain([], 1, nil) { 5 }, chain([], 1, 2**62 - 1) { 5 }
p chain([], 1, 1) { it.freeze.size }, chain([], 1, 1) { it.clear.size }, chain([], 1, 1) { it.concat([0] * 20).size }
