# A check that looks the same on every turn fails only where the program reaches it, and sees changes made in the loop.
def sum_first(list, count)
  sum = i = 0
  while i < count
    sum += list[i]
    i += 1
  end
  sum
rescue TypeError, NoMethodError => e
  [e.class, i, sum]
end

def shrinking(list, other)
  seen = []
  i = 0
  while i < 4
    seen << list[3] << list.size
    other.pop
    i += 1
  end
  seen
end

def shifted(list, from) = (0..3).map { |i| list[from + i] }

5_000.times { sum_first([1, 2, 3], 3); shrinking([1, 2, 3, 4], [1, 2, 3, 4]); shifted([1, 2, 3, 4], 0) }
p sum_first(nil, 0), sum_first(nil, 1), sum_first([1, 2, 3], 4), sum_first([1, 2.5, 3], 3), sum_first(6, 3)
list = [1, 2, 3, 4]
p shrinking(list, list), [-6, -2, 2, 2**62 - 2].map { shifted([1, 2, 3, 4], it) }
