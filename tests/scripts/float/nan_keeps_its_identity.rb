# Containers try identity before ==, so only the very same NaN is found in one.
def across_a_branch(zero, round)
  nan = zero / 0.0
  list = [nan]
  round.odd? ? round + 1 : round - 1
  [list.include?(nan), list.index(nan), { nan => 1 }[nan]]
end

def from_constants
  nan = 0.0 / 0.0
  [1, nan].include?(nan)
end

def round_a_loop(zero)
  nan = zero / 0.0
  list = []
  list << nan while list.size < 3
  list.uniq.size
end

def across_an_exit(zero, addend)
  nan = zero / 0.0
  same = nan
  addend + 1
  [nan] == [same]
end

def computed_twice(zero) = [zero / 0.0] == [zero / 0.0]

results = Array.new(600) do |round|
  [across_a_branch(0.0, round), from_constants, round_a_loop(0.0), across_an_exit(0.0, round == 590 ? 0.5 : 1),
   computed_twice(0.0)]
end
p results.uniq
