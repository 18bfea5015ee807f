# The methods that yield, also while the block changes the array or leaves early.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

numbers = [1, 2, 3, 4].freeze
%i[map select reject take_while drop_while count index rindex find rfind any? all? none? one? each_index reverse_each].each do |name|
  show { [name, numbers.send(name) { it < 3 }] }
end
%i[map! select! reject! keep_if delete_if].each do |name|
  show { [name, numbers.dup.send(name, &:odd?), numbers.dup.send(name) { true }, numbers.send(name).size] }
  show { list = numbers.dup; list.send(name) { it == 3 ? break : it.odd? }; list }
  show { numbers.send(name) {} }
end
show { [numbers.any?(3..), numbers.all?(Integer), numbers.none?(nil), numbers.one?(2), [nil].any?, [].all?] }
show { list = [1]; list.map { list << it + 1 if it < 4; it } }
show { list = numbers.dup; list.reverse_each { print it; list.shift(2) } }
show { [numbers.cycle(2).to_a, numbers.cycle.size, numbers.cycle(-1).size, [].cycle {}] }
show { [numbers.inject { _1 * _2 }, numbers.inject(5) { _1 - _2 }, numbers.inject(:+), numbers.reduce(2, :*), [].inject {}] }
show { [numbers.sum, numbers.sum(0.5), numbers.sum { it / 2r }, [2**62 - 1].*(5).sum, [[1], [2]].sum([])] }
show { [[0.1].*(10).sum, [3.0, 1e100, -1e100].sum, [1, Float::INFINITY, 2.0].sum, [1, 1r, 0.5, 1i].sum] }
show { [1, nil].sum }

backwards = Class.new(Array) { def each(&) = reverse_each(&) }[1, 2, 3]
show { [backwards.inject { _1 - _2 }, backwards.each_with_index { |n, i| print n, i }, backwards.map { it }] }
