def attempt = (yield rescue $!.class)

pairs = [[1, 2], [2, 1], [1, 1.0], [1.0, 1], [2**64, 1.5], [0.0, -0.0], [1, nil], %w[a b], [1, 2r]]
3.times { p pairs.map { |pair| attempt { [pair.min, pair.max] } } }

numbers = Array.new(200) { it * 7919 % 211 - 100 }
p numbers.min, numbers.max, numbers.min(3), numbers.max(3), numbers.max(0), numbers.max(2) { |a, b| b <=> a }
p numbers.max(150) == numbers.sort.reverse.first(150), (numbers + [0.5]).max, [3, 1, 2].max(9)

p [0.1, 0.2, 0.3].sum, [1, 0.1, 2r, 0.2].sum, [1e308, 1e308, -1e308].sum, [0.1, 0.2].sum(1), [-0.0].sum(-0.0)
p [1, 2].sum { it * 0.1 }, [0.5, 2i, 0.25].sum, [2**62 - 1, 1].sum, [].sum(0.0), attempt { [0.5, nil].sum }
p [1e308, 1e308, -1e308].each.sum, [1.0, Float::INFINITY].sum, [1.0, Float::INFINITY].each.sum
p [1, 2].inject(:+), [1, 2].inject(10, :+), [].inject(:+), [1, 2.5].inject(:+)

short = [1, 2, 3, 4, 5, 6, 7, 8]
p short.delete_at(1), short.slice!(1, 2), short, short.tap { it[1, 2] = 0 }, short.unshift(9)

class Integer
  alias compare <=>
  def <=>(other) = other.compare(self)
end
pair = [1, 2]
p pair.max, pair.min
