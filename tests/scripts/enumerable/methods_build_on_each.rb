# Every Enumerable method works from `each` alone.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

class Bag
  include Enumerable

  def initialize(*items) = @items = items
  def each(&) = @items.each(&)
end

bag = Bag.new(3, 1, 4, 1, 5)
p bag.first, bag.first(2), bag.drop(3), bag.drop_while(&:odd?), bag.find(&:even?), bag.find(-> { :none }, &:zero?)
p bag.find_index(4), bag.include?(5.0), bag.count(1), bag.one?(4), bag.none?(Float), bag.all?(1..5)
p bag.inject(:*), bag.inject(10, "-"), bag.inject { |a, b| a * 10 + b }, bag.sum, bag.sum(0.5) { it * 2 }
p Bag.new(*[0.1] * 10).sum, Bag.new("a", "b").sum(""), Bag.new(1.0, Float::INFINITY, 2).sum
p bag.min, bag.max(2), bag.minmax, bag.min_by { -it }, bag.max_by(1) { -it }, bag.minmax_by { it % 5 }
p Bag.new(*(1..50).map { it * 37 % 50 }).then { [it.min(3), it.max(3) { |a, b| b <=> a }, it.max_by(2, &:-@)] }
p bag.sort, bag.sort { |a, b| b <=> a }, bag.sort_by { -it }, bag.tally, bag.group_by(&:odd?), bag.partition(&:odd?)
p bag.each_slice(2).to_a, bag.each_cons(4).to_a, bag.cycle.first(7), bag.reverse_each.to_a, bag.each_slice(2).size
p bag.zip([1], 7..), bag.grep(2..4, &:to_s), bag.grep_v(1), bag.filter_map { it * 2 if it > 3 }, bag.to_h { [it, 0] }
p bag.chunk(&:odd?).to_a, bag.slice_when { |a, b| b < a }.to_a, bag.chunk_while { |a, b| b < a }.to_a
p bag.slice_before(1).to_a, bag.slice_after(&:even?).to_a, Bag.new(nil, false).compact

puts failure { bag.take(-1) }, failure { bag.each_slice(0) }, failure { bag.min(-1) }, failure { bag.to_h }
puts failure { Bag.new(1, "a").max }, failure { bag.zip(1) }, failure { bag.tally({ 1 => "x" }) }
puts failure { bag.chunk { :_other }.to_a }, failure { bag.slice_before }, failure { bag.first("1") }

class Words
  include Enumerable

  def each = %w[ab cb].each { yield it }
end
p Words.new.grep(/(.)b/) { $1 }, Words.new.lazy.grep(/(.)b/) { $1 }.to_a
