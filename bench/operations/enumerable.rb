class Countdown
  include Enumerable

  def initialize(start) = @start = start
  def each = @start.downto(1) { yield it }
end

class Version
  include Comparable
  attr_reader :number

  def initialize(number) = @number = number
  def <=>(other) = number <=> other.number
  def inspect = "v#{number}"
end

operation "map and select of a class" do |size|
  numbers = Countdown.new(size)
  measure { [numbers.map { it + 1 }, numbers.select(&:odd?)] }
end

operation "to_a and first of a class" do |size|
  numbers = Countdown.new(size)
  measure { [numbers.to_a, numbers.first(3)] }
end

operation "each_with_index" do |size|
  list = integers(size)
  measure do
    total = 0
    list.each_with_index { |item, index| total += item ^ index }
    total
  end
end

operation "each_with_object" do |size|
  list = integers(size)
  measure { list.each_with_object([]) { |item, kept| kept << item if item.odd? } }
end

operation "inject" do |size|
  list = integers(size)
  measure { list.inject { |total, item| total ^ item } }
end

operation "inject of a symbol" do |size|
  list = integers(size)
  measure { list.inject(:+) }
end

operation "flat_map" do |size|
  list = integers(size)
  measure { list.flat_map { [it, it] } }
end

operation "filter_map" do |size|
  list = integers(size)
  measure { list.filter_map { it * 2 if it.odd? } }
end

operation "group_by" do |size|
  list = integers(size)
  measure { list.group_by { it % 7 } }
end

operation "partition" do |size|
  list = integers(size)
  measure { list.partition(&:even?) }
end

operation "tally" do |size|
  list = words(size / 2) * 2
  measure { list.tally }
end

operation "min_by and max_by" do |size|
  list = words(size)
  measure { [list.min_by(&:size), list.max_by(&:size)] }
end

operation "grep" do |size|
  list = integers(size).map { it.odd? ? it : it.to_s }
  measure { list.grep(String) }
end

operation "each_slice" do |size|
  list = integers(size)
  measure { list.each_slice(3).map(&:first) }
end

operation "each_cons" do |size|
  list = integers(size)
  measure { list.each_cons(2).count { |a, b| a < b } }
end

operation "chunk_while" do |size|
  list = integers(size)
  measure { list.chunk_while { |a, b| a < b }.to_a }
end

operation "map.with_index" do |size|
  list = integers(size)
  measure { list.map.with_index { |item, index| item + index } }
end

operation "each_with_index.map" do |size|
  list = integers(size)
  measure { list.each_with_index.map { |item, index| item + index } }
end

operation "times.map" do |size|
  measure { size.times.map { it + 1 } }
end

operation "lazy" do |size|
  measure { (1..).lazy.map { it * 3 }.select(&:even?).first(size) }
end

operation "Enumerator.new" do |size|
  numbers = Enumerator.new { |out| 1.step { out << it } }
  measure { numbers.take(size) }
end

operation "Enumerator#next" do |size|
  list = integers(size)
  measure do
    items = list.each
    Array.new(size) { items.next }
  end
end

operation "Comparable#< and clamp" do |size|
  versions, low, high = integers(size).map { Version.new(it) }, Version.new(3), Version.new(99)
  measure { versions.count { it.clamp(low, high) < high } }
end

operation "sort and max of Comparables" do |size|
  versions = integers(size).map { Version.new(it) }
  measure { [versions.sort, versions.max] }
end
