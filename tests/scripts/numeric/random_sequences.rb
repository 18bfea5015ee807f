require_relative "fixtures/show"

show <<~'RUBY'
  [0, 42, -3, 2**32, 2**40, 2**100].map { Random.new(it).rand }
  [10, 2**40, 2**70, 1.5, 1..6, -2**80..2**80, 1.0...2.0, 1.0..2.0].map { Random.new(42).rand(it) }
  [Random.new(1).bytes(5), Random.new(1) == Random.new(1), Random.new(1).tap(&:rand) == Random.new(1), Random.new(7).dup.seed]
  srand(5); [rand, rand(-10), rand(1...1), Random.rand(3), Random.random_number(-1), srand]
  Random.rand(0)
  Random.rand(1...1)
  Random.rand(1..)
  Random.bytes(-1)
RUBY
