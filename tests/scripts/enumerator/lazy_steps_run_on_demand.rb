# A lazy chain draws no more from its source than it must, and starts afresh each time.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

drawn = []
numbers = (1..).lazy.map { drawn << it; it }
p numbers.select(&:even?).reject { it == 4 }.first(2), drawn
p numbers.flat_map { [it, -it] }.drop(1).take_while { it < 3 }.to_a, numbers.zip("a"..).first(2)
p numbers.drop_while { it < 3 }.with_index.first(1), numbers.filter_map { it * 2 if it.odd? }.grep(5..).first
p numbers.uniq { it / 2 }.first(3), numbers.each_slice(2).map(&:sum).first(2), numbers.take(3).eager.map { it }
few = [1, nil, 3].lazy.take(2)
p few, few.size, few.force, few.force, few.compact.to_a, few.to_enum(:map).with_index.to_a
p Enumerator::Lazy.new(1..3) { |out, number| out << number << 0 }.first(3)
puts failure { numbers.select }, failure { numbers.take(-1) }
