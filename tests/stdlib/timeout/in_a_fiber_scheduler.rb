require "timeout"
require_relative "../../scripts/fiber_scheduler/fixtures/scheduler"

class Scheduler
  def timeout_after(duration, error, message)
    waiting = Fiber.current
    fiber { sleep(duration); waiting.raise(error, message) }
    yield duration
  end
end

scheduled do
  Fiber.schedule { Timeout.timeout(100) { sleep 200 } rescue p $! }
end
