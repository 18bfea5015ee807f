# Enumerable passes on whatever `each` yields, however many values that is.
class Yields
  include Enumerable

  def initialize(round) = @round = round

  def each
    yield
    yield @round
    yield @round, 2
    yield [@round, 2]
    yield @round, 2, 3 if @round > 20
    yield 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18 if @round > 25
    yield @round, size: 1 if @round > 27
  end
end

30.times do |round|
  source = Yields.new(round)
  results = [source.map { |*all| all }, source.map { |first| first }, source.map { |_, second| second }, source.to_a,
             source.select { |_, second| second }, source.each_with_index.map { |item, index| [item, index] },
             source.count { |first, second| first && second }, source.first(3).map(&:class)]
  results.each { p it } if round % 29 == 0
end
