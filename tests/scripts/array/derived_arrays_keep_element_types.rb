# Arrays made from all-Integer and all-Float ones hold the right mix, and share no later write with them.
def derive(a, b) = [a + b, [*a, *b], a.dup.concat(b), a.zip(b).flatten, (a + b)[1, 2], a.values_at(0, 2)]
def doubled(lists) = lists.map { |list| list.map { |x| x && x * 2 } }

5_000.times { |i| doubled(derive([i, 1, 2], [3, 4, 5])) }
p doubled(derive([1, 2], [0.5, -0.0])), doubled(derive([0.5], [1e300, 7])), doubled(derive([], [2**62 - 1]))

whole = (1..40).to_a
part = whole[5, 30]
part[0] = :changed
whole[6] = 0.5
p part.first(3), whole[5, 3]
