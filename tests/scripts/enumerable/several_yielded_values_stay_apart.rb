# Some methods pack the values of one yield into an Array, and others pass them on one by one.
class Mixed
  include Enumerable

  def each
    yield 1
    yield 2, 3
    yield [4, 5]
    yield
  end
end

def survey(mixed)
  [mixed.to_a, mixed.map { |first| first }, mixed.map { |*all| all }, mixed.select { |item| item },
   mixed.count { |first| first == 2 }, mixed.take_while { |first| first }, mixed.each_with_index.to_a,
   mixed.flat_map { |first| first }, mixed.uniq { |_, second| second.nil? }, mixed.any?([2, 3]),
   mixed.lazy.take(2).map { |*all| all }.to_a]
end

first = survey(Mixed.new)
first.each { p it }
p 3_000.times.all? { survey(Mixed.new) == first }
p Mixed.new.take_while { true }.map(&:class)
p Mixed.new.lazy.select { true }.map { |first| first }.to_a
p({ a: 1 }.map(&->(key, value) { [value, key] }))
