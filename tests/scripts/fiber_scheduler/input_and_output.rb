require_relative "fixtures/scheduler"

scheduled do
  reader, writer = IO.pipe
  Fiber.schedule { p reader.gets, reader.read.size }
  Fiber.schedule { writer.puts "hello"; writer.write("x" * 200_000); writer.close }
end

scheduled do
  reader, writer = IO.pipe
  Fiber.schedule do
    p reader.wait_readable(100)
    p reader.wait_readable(500) == reader
  end
  Fiber.schedule { sleep 300; writer << "x" }
end

scheduler = Scheduler.new
Fiber.set_scheduler(scheduler)
Fiber.schedule { p system("exit 3"), $?.exitstatus }
Fiber.set_scheduler(nil)
p scheduler.hooks.first
