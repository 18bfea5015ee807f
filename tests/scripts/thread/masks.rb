Thread.report_on_exception = false
[:never, :on_blocking, :immediate].each do |timing|
  steps = []
  begin
    Thread.handle_interrupt(RuntimeError => timing) do
      Thread.current.raise "later"
      steps << Thread.pending_interrupt?
      sleep 0.001
      steps << :slept
    end
  rescue => error
    steps << error.message
  end
  p [timing, steps]
end

gate = Queue.new
guarded = Thread.new { Thread.handle_interrupt(Object => :never) { puts gate.pop }; puts "not reached" }
Thread.pass until guarded.stop?
guarded.kill
gate << "finished first"
p guarded.value
