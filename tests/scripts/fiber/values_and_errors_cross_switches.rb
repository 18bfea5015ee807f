# Values, exceptions and kills cross resume, yield and transfer.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

fiber = Fiber.new { |a, b, key: nil| [Fiber.yield([a, b, key]), Fiber.yield, Fiber.yield(1, 2)] }
p fiber.resume(1, 2, key: 3), fiber.resume(:one), fiber.resume(:two, :three), fiber.resume, fiber.alive?
show { fiber.resume }
show { Fiber.yield }
show { Fiber.new { Fiber.current.resume }.resume }
show { Fiber.new { throw :outside }.then { |inner| catch(:outside) { inner.resume } } }
show { Fiber.new {}.raise("early") }

guarded = Fiber.new do
  Fiber.yield
rescue => error
  Fiber.yield error.message
ensure
  puts "cleaned up"
end
guarded.resume
p guarded.raise("thrown in"), guarded.kill.alive?, Fiber.new { puts "never" }.kill.alive?

root = Fiber.current
second = Fiber.new { |word| p word; root.transfer(:to_root); :second_done }
first = Fiber.new { p second.transfer(:to_second); :first_done }
p first.transfer, first.transfer(:back), second.transfer

Fiber[:inherited] = Thread.current[:local] = Thread.current.thread_variable_set(:shared, 1)
p Fiber.new { [Fiber[:inherited], Thread.current[:local], Thread.current.thread_variable_get(:shared)] }.resume

mutex = Mutex.new
p mutex.synchronize { [mutex.owned?, Fiber.new { mutex.owned? }.resume, mutex.try_lock] }, mutex.locked?
show { mutex.synchronize { mutex.lock } }
show { mutex.unlock }
