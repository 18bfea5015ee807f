# A guard that fails three calls deep repeats no effect, skips none, and resumes each caller with its own values.
class Pipeline
  attr_reader :log, :count

  def initialize = (@log = []; @count = 0)

  def inner(a, b)
    @count += 1
    @log << :inner
    sum = a + b
    @log << sum
    sum
  end

  def middle(a, b, scale = 2)
    half = a * 0.5
    @log << :middle
    [half, inner(a, b) * scale, half + @count]
  end

  def outer(a, b)
    @log.clear
    before = @count
    result = [a - 1, middle(a, b), inner(b, 1)]
    [result, @count - before, @log]
  end
end

[[2**62 - 1, 1], [2**61, 1], [1, 0.5], [0.5, 1], [1, 2**64], [-(2**62), 0]].each do |a, b|
  pipeline = Pipeline.new
  3_000.times { |i| pipeline.outer(i, 1) }
  p pipeline.outer(a, b)
end
