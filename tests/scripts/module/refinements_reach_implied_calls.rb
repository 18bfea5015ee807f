# Refinements apply to send, interpolation and &, and `using` in a block ends with the block.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

module Roman
  refine Integer do
    def to_s = "I" * self
    def to_proc = proc { |list| list[self] }
  end
end

Module.new do
  using Roman
  p 2.to_s, 2.send(:to_s), "#{3}", [[:a, :b]].map(&1), [2].map(&:to_s), eval("2.to_s"), Module.used_modules
end
p 2.to_s, Module.used_modules, Roman.refinements, Roman.refinements.first.target
show { Class.new.include(Roman.refinements.first) }
