# Young objects that an inline operation stores into an old Array or object survive minor collections.
class Fields
  attr_reader :a, :b
  def load(source) = (@a, @b = source)
end

def young(n) = n.even? ? "young #{n}" : [n, n * 2**70]

def churn
  GC.start(full_mark: false)
  300.times { |i| ["junk #{i}", [i, i * 2**70]] }
end

# The holders have only ever held Integers, and the large one has pages of its own.
appended = Array.new(3_000, 0).clear
chained = []
stored = Array.new(8, 0)
spliced = Array.new(8, 0)
large = Array.new(20_000, 0)
fields = Fields.new
fields.load([0, 0])
3.times { GC.start }

damaged = []
6_000.times do |i|
  a, b = i < 3_000 ? [i, i] : [young(i), young(i + 1)]
  appended << a
  chained << 0 << b
  stored[i & 7] = a
  spliced[i & 3, 2] = [a, b]
  large[19_998, 2] = [b, a]
  fields.load([a, b])
  next unless i >= 3_000 && i % 150 == 0

  # Each holder gets objects of its own, so that one barrier cannot stand in for another.
  appended[-1, 1] = []
  appended << young(i)
  chained.pop(2)
  chained << 0 << young(i + 1)
  stored[0] = young(i)
  spliced[2, 2] = [young(i), young(i + 1)]
  large[0, 2] = [young(i), young(i + 1)]
  large.rotate!(10_000)
  fields.load([young(i), young(i + 1)])
  churn
  seen = [[appended.last, chained.last], [stored[0], young(i + 1)], spliced[2, 2], large[10_000, 2],
    [fields.a, fields.b]]
  damaged << i if seen != [[young(i), young(i + 1)]] * 5
end
churn
p damaged, (3_000...6_000).count { appended[it] == young(it) && chained[it * 2 + 1] == young(it + 1) }
p stored, spliced
