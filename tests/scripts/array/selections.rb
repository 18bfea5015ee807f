# Combinations, permutations, products and seeded random choices.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

%i[combination permutation repeated_combination repeated_permutation].each do |name|
  [[], [1, 2, 3]].product([-1, 0, 1, 2, 3]) do |list, size|
    show { [list.send(name, size).size, list.send(name, size).map(&:join)] }
  end
end
show { [1, 2, 3].permutation.to_a }
show { [[1, 2].product([3, 4], [5]), [1].product, [1].product([])] }
show { [1, 2].product([3, 4]) { print it } }
show { [0].*(300).then { it.product(*[it] * 8) } }

list = (1..40).to_a
show { list.shuffle(random: Random.new(1)) }
[1, 2, 3, 10, 11, 50].each { |count| show { list.sample(count, random: Random.new(count)) } }
show { srand(7); [list.sample, [1, 2, 3, 4].shuffle!, [].sample] }
show { list.sample(-1) }
show { list.sample(random: Class.new { def rand(limit) = limit }.new) }
