# Whichever method puts a non-Integer into an all-Integer Array, a running loop over it sees that element.
def total(list, twist_at)
  sum = 0
  i = 0
  while i < list.size
    yield list if i == twist_at
    sum += list[i]
    i += 1
  end
  sum
end

changes = [
  ->(a) { a << 0.5 }, ->(a) { a.push(1, 2**64) }, ->(a) { a.unshift(0.5, 0.25, 0.125) }, ->(a) { a.insert(2, 1.5) },
  ->(a) { a.concat([0.5]) }, ->(a) { a.fill(0.5, 2) }, ->(a) { a.map! { it * 0.5 } }, ->(a) { a[2, 2] = [0.5, 1] },
  ->(a) { a.replace([1, 2.5, 3]) }, ->(a) { a[2..] = [2**62] }, ->(a) { a[3] += 2**62 }, ->(a) { a[6] = 1 }
]
5_000.times { |i| total([1, 2, 3, i], 1) { it[0] = 0 } }
changes.each do |change|
  p total([1, 2, 3, 4], 1, &change)
rescue TypeError => e
  puts e.message
end
