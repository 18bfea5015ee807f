# Sorting and extremes, including comparators that misbehave.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

show { [[3, -1, 2**62, 0].sort, [0.5, -0.0, -2.5, 1e300, -Float::INFINITY].sort, [2, 1.5, 1r].sort, %w[b é a B ab].sort] }
show { [[[2, 1], [1, 9], [1]].sort, %i[b a].sort, [1, 3, 2].sort { |a, b| (b - a) * 0.5 }] }
show { [%w[pear fig apple].sort_by(&:size), [1, 2, 3].sort_by { -it.to_f }, [10, 9].sort_by!(&:to_s)] }
show { [1, "a"].sort }
show { [1.0, Float::NAN].sort }
show { [1, 2].sort { nil } }
show { [1, "a"].dup.max }
show { [1, nil].dup.min }
show { [[3, 1, 2].min, [3, 1, 2].max(2), [3, 1, 2].min(5), [1, 1.0].max, [].min, [].minmax, %w[aa b].minmax { _1.size <=> _2.size }] }
show { [1].max(-1) }
show { turn = 0; (1..200).to_a.sort { (turn += 7) % 3 - 1 }.sort == (1..200).to_a }
show { list = [3, 1, 2]; list.sort { |a, b| list.clear; a <=> b } }
show { [1, 3, 5, 7].then { |odd| [odd.bsearch { it >= 4 }, odd.bsearch { 5 <=> it }, odd.bsearch_index { it > 7 }] } }
show { [1].bsearch { "yes" } }

class String
  def <=>(other) = other.size - size
end
show { [%w[a ccc bb].sort, %w[a ccc bb].max] }
