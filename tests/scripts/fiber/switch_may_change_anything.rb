# While a loop waits in Fiber.yield or resume, the other side may retype, grow, freeze or redefine what it was using.
$VERBOSE = nil
class Worker
  attr_accessor :step, :list

  def initialize = (@step = 1; @list = [1, 2])
  def bonus = 0

  def work
    total = 0
    while true
      total += @step + @list[-1] + bonus
      Fiber.yield(total)
      total += @step + @list[-1] + bonus
      @list[0] = 0
    end
  rescue FrozenError
    [:frozen, total]
  end
end

worker = Worker.new
fibers = Array.new(2) { Fiber.new { worker.work } }
[
  -> { worker.list.concat([5] * 100) }, -> { worker.step = 2**62 }, -> { Worker.class_eval { def bonus = -(2**62) } },
  -> { worker.list << 0.5 }, -> { worker.list.freeze }
].each do |change|
  1_500.times { fibers.each(&:resume) }
  change.call
  p fibers.map(&:resume)
end
