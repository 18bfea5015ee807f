# An Enumerator keeps its arguments and keywords, and works out its size on demand.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

class Ruler
  def marks(count, step: 1) = count.times { yield it * step }
  def inspect = "ruler"
end

marks = Ruler.new.to_enum(:marks, 3, step: 5) { |count, step:| count }
p marks, marks.size, marks.to_a, marks.with_index(1).to_a, marks.each_with_object(:memo).first
p %w[a b].map.with_index { |text, index| text * index }, [1, 2].each_slice(1), { a: 1 }.each.size
p Enumerator.produce(1) { it * 2 }.take(4), Enumerator.produce(size: 2) { 0 }.size
chain = [1].each + [2, 3]
p chain, chain.size, chain.to_a, chain.with_index.to_a
product = Enumerator.product([1, 2], %i[a b])
p product, product.size, product.to_a, Enumerator.allocate
puts failure { Enumerator.new }, failure { Enumerator.produce }, failure { Enumerator.allocate.to_a }
