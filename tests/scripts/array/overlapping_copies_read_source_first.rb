# Copies within one Array read their source first, for ranges, slices of the Array itself, concat, insert and replace.
def slide(a, from, to) = (a[to, 3] = a[from, 3]; a)
def ranged(a, range, source) = (a[range] = source; a)
def doubled(a, b) = [a.dup.then { it.concat(b || it, b || it) }, a.dup.then { it.insert(1, *(b || it)) },
  a.replace(b || a)]

5_000.times { |i| slide([1, 2, 3, 4, 5, 6], 0, 3); ranged([1, 2, 3], 0..1, [i, i]); doubled([1, 2], [i]) }
p slide((1..6).to_a, 0, 1), slide((1..6).to_a, 1, 0), slide((1..6).to_a, 4, 0), slide((1..6).to_a, 0, 5)
[1..1, 1...1, 0.., -2..-1, 2..0, 5..6].each { |range| row = [1, 2, 3]; p ranged(row, range, row) }
p doubled([1, 2], nil)
long = (1..40).to_a
view = long[0, 30]
long[5, 30] = view
p long, view
