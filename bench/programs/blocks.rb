# Blocks and closures: chains of iterators, a collection that defines `each`, and composed lambdas.
class Grid
  include Enumerable

  def initialize(size) = @rows = Array.new(size) { |y| Array.new(size) { |x| (x * y + x + 3) % 17 } }
  def each = @rows.each { |row| row.each { |cell| yield cell } }
end

def chains(numbers, round)
  squares = numbers.map { |n| n * n + round }.select { |n| n % 3 != 0 }.reject(&:odd?)
  weighted = 0
  squares.each_with_index { |n, index| weighted += n * index }
  weighted + squares.inject(0) { |sum, n| sum ^ n } + numbers.count { |n| n > round }
end

def searches(grid, round)
  grid.count { |cell| cell > round % 17 } + grid.sum { |cell| cell & round } + (grid.find { |cell| cell == 16 } || 0)
end

def pipeline(round)
  stages = [->(n) { n + round }, ->(n) { n * 3 }, ->(n) { n % 1_009 }]
  combined = stages.inject { |first, second| ->(n) { second.call(first.call(n)) } }
  (1..300).sum { |n| combined.call(n) }
end

numbers = (1..1_000).to_a
grid = Grid.new(25)
total = 0
8_000.times do |round|
  total = (total + chains(numbers, round) + searches(grid, round) + pipeline(round)) % 1_000_000_007
end
puts "total: #{total}"
