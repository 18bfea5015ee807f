# No thread here ever waits, so each must be stopped from outside, in compiled code too.
def endless_recursion(depth) = depth.zero? ? 0 : endless_recursion(depth - 1) + endless_recursion(depth - 1)

started = Queue.new
spinners = [
  -> { count = 0; count = (count + 1) & 255 while true },
  -> { loop {} },
  -> { endless_recursion(200) },
  -> { Fiber.new { nil while true }.resume },
]
spinners.each_with_index do |spin, index|
  thread = Thread.new do
    started << index
    spin.call
  rescue IOError => error
    error.message
  ensure
    puts "left #{index}"
  end
  started.pop
  index.even? ? thread.kill : thread.raise(IOError, "stop")
  p thread.value
end

done = false
setter = Thread.new { done = true }
nil until done
p setter.value
