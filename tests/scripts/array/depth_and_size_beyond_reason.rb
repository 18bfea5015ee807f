def outcome
  yield
  :returned
rescue SystemStackError, NoMemoryError, ArgumentError, RangeError, IndexError
  :refused
end

Link = Struct.new(:rest)
[->(it) { [it] }, ->(it) { {rest: it} }, ->(it) { Link.new(it) }].each do |wrap|
  one, other = Array.new(2) { 200_000.times.inject(1) { |inner, _| wrap.call(inner) } }
  p [outcome { one.inspect }, outcome { one.hash }, outcome { one == other }, outcome { one.eql?(other) }]
end

huge = 2**59
p [outcome { Array.new(huge) }, outcome { [1] * huge }, outcome { [][huge] = 1 }, outcome { [].fill(1, 0, huge) }]
p [outcome { (1..).first(huge) }, outcome { 1 << huge }, outcome { 3**huge }]
