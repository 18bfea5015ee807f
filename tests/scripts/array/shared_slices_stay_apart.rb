# A long slice or copy shares its elements until one side writes.
WRITES = [
  ->(a) { a[0] = :x }, ->(a) { a[-1] = :x }, ->(a) { a << :x }, ->(a) { a.pop; a << :x }, ->(a) { a.shift; a.unshift(:x) },
  ->(a) { a.unshift(:x) }, ->(a) { a.insert(5, :x) }, ->(a) { a.delete_at(5) }, ->(a) { a[2, 2] = %i[x y] },
  ->(a) { a.clear << :x }, ->(a) { a.fill(:x) }, ->(a) { a.reverse! }, ->(a) { a.rotate!(3) }, ->(a) { a.sort_by!(&:-@) },
  ->(a) { a.map!(&:succ) }, ->(a) { a.reject!(&:odd?) }, ->(a) { a.concat(a) }, ->(a) { a.slice!(1, 150) << :x },
  ->(a) { a.shift(150)[0] = :x }, ->(a) { a.pop(150) << :x; a << :y }, ->(a) { a.replace([:x]) }, ->(a) { a.delete(7) },
  ->(a) { a.shuffle!(random: Random.new(1)) }, ->(a) { a.compact!; a[1] = :x }, ->(a) { a.replace(a); a[1] = :x }
]
SHARERS = [->(a) { a.dup }, ->(a) { a[1..-2] }, ->(a) { a.drop(3) }, ->(a) { a.first(170) }, ->(a) { [0].replace(a) }]

def fresh(array) = array.map(&:itself)

WRITES.each_with_index do |write, number|
  outcomes = SHARERS.flat_map do |share|
    [0, 1].map do |side|
      whole = Array.new(200) { it }
      pair = [whole, share.call(whole)]
      expected = pair.map { fresh(it) }
      write.call(pair[side])
      write.call(expected[side])
      pair == expected
    end
  end
  puts "write #{number} reached the other array" unless outcomes.all?
end

# The loop is compiled before the array is first shared.
counts = Array.new(200, 0)
snapshots = []
1000.times do |round|
  counts[round % 200] += 1
  snapshots << counts.dup if round % 300 == 299
end
p snapshots.map(&:sum), counts.sum

frozen = Array.new(200) { it }.freeze
part = frozen.drop(1)
part[0] = :x
p frozen.frozen?, part.frozen?, frozen[1], part[0]
p((frozen.push(1) rescue $!.class))
