operation "<<" do |size|
  measure do
    list = []
    size.times { list << it }
    list
  end
end

operation "push and shift" do |size|
  queue = integers(size)
  measure { queue.push(queue.shift).first }
end

operation "unshift and pop" do |size|
  queue = integers(size)
  measure { queue.unshift(queue.pop).first }
end

operation "insert and delete_at" do |size|
  list = integers(size)
  measure { list.insert(size / 2, 1).delete_at(size / 2) }
end

operation "new with a value" do |size|
  measure { Array.new(size, 0) }
end

operation "new with a block" do |size|
  measure { Array.new(size) { it * 2 } }
end

operation "[start, count]" do |size|
  list = integers(size)
  measure { list[1, size - 2] }
end

operation "[range]" do |size|
  list = integers(size)
  measure { list[1..-2] }
end

operation "first and last of a count" do |size|
  list = integers(size)
  measure { [list.first(3), list.last(3)] }
end

operation "eaten by drop" do |size|
  list = integers(size)
  measure do
    rest = list
    rest = rest.drop(1) until rest.empty?
    rest
  end
end

operation "dup" do |size|
  list = integers(size)
  measure { list.dup }
end

operation "dup and []=" do |size|
  list = integers(size)
  measure { list.dup.tap { it[0] = 1 } }
end

operation "+" do |size|
  list = integers(size)
  measure { list + list }
end

operation "*" do |size|
  measure { [1, 2] * size }
end

operation "concat" do |size|
  list = integers(size)
  measure { [].concat(list).concat(list) }
end

operation "fill" do |size|
  list = integers(size)
  measure { list.fill(7) }
end

operation "reverse" do |size|
  list = integers(size)
  measure { list.reverse }
end

operation "rotate" do |size|
  list = integers(size)
  measure { list.rotate(3) }
end

operation "compact" do |size|
  list = integers(size).map { it if it.odd? }
  measure { list.compact }
end

operation "flatten" do |size|
  rows = integers(size).each_slice(4).to_a
  measure { rows.flatten }
end

operation "transpose" do |size|
  rows = integers(size).each_slice(5).to_a
  measure { rows.transpose }
end

operation "zip" do |size|
  list = integers(size)
  measure { list.zip(list) }
end

operation "product" do |size|
  list = integers(size)
  measure { list.product([1, 2]) }
end

operation "combination", sizes: [5, 100] do |size|
  list = integers(size)
  measure { list.combination(2).count }
end

operation "sort of integers" do |size|
  list = integers(size)
  measure { list.sort }
end

operation "sort of floats" do |size|
  list = integers(size).map { it / 7.0 }
  measure { list.sort }
end

operation "sort of strings" do |size|
  list = words(size)
  measure { list.sort }
end

operation "sort of pairs" do |size|
  list = integers(size).map { [it % 10, it] }
  measure { list.sort }
end

operation "sort with a block" do |size|
  list = integers(size)
  measure { list.sort { |a, b| b <=> a } }
end

operation "sort_by" do |size|
  list = integers(size)
  measure { list.sort_by { -it } }
end

operation "shuffle" do |size|
  list, random = integers(size), Random.new(1)
  measure { list.shuffle(random:) }
end

operation "uniq" do |size|
  list = integers(size).map { it % (size / 2) }
  measure { list.uniq }
end

operation "-" do |size|
  list = integers(size)
  other = list.select(&:odd?)
  measure { list - other }
end

operation "&" do |size|
  list = words(size)
  other = list.first(size / 2).map(&:dup)
  measure { list & other }
end

operation "|" do |size|
  list = integers(size)
  other = list.map(&:succ)
  measure { list | other }
end

operation "include? of an integer" do |size|
  list = integers(size)
  measure { list.include?(-1) }
end

operation "index of a string" do |size|
  list = words(size)
  wanted = list.last.dup
  measure { list.index(wanted) }
end

operation "bsearch" do |size|
  list = (0...size).to_a
  measure { list.bsearch { it >= 3 } }
end

operation "sum" do |size|
  list = integers(size)
  measure { list.sum }
end

operation "sum of floats" do |size|
  list = integers(size).map { it / 7.0 }
  measure { list.sum }
end

operation "min and max" do |size|
  list = integers(size)
  measure { list.max - list.min }
end

operation "max of floats" do |size|
  list = integers(size).map { it / 7.0 }
  measure { list.max }
end

operation "max of a count" do |size|
  list = integers(size)
  measure { list.max(3) }
end

operation "join of strings" do |size|
  list = words(size)
  measure { list.join(", ") }
end

operation "join of integers" do |size|
  list = integers(size)
  measure { list.join(",") }
end

operation "inspect" do |size|
  list = integers(size)
  measure { list.inspect }
end

operation "hash" do |size|
  list = integers(size)
  measure { list.hash.class }
end

operation "==" do |size|
  list, other = integers(size), integers(size)
  measure { list == other }
end

operation "== of strings" do |size|
  list, other = words(size), words(size)
  measure { list == other }
end

operation "<=>" do |size|
  list, other = integers(size), integers(size)
  measure { list <=> other }
end

operation "map" do |size|
  list = integers(size)
  measure { list.map { it + 1 } }
end

operation "select" do |size|
  list = integers(size)
  measure { list.select(&:even?) }
end

operation "delete_if" do |size|
  list = integers(size)
  measure { list.dup.delete_if(&:even?) }
end

operation "all?" do |size|
  list = integers(size)
  measure { list.all? { it >= 0 } }
end

operation "to_h" do |size|
  list = integers(size)
  measure { list.to_h { [it, it] } }
end
