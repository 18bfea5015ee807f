# Kernel's conversion functions, and the operators of nil, true and false.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

[nil, 1..2, { a: 1 }, "a"].each { |value| show { Array(value) } }
[nil, [], [1], { a: 1 }].each { |value| show { Hash(value) } }
[nil, :a, BasicObject.new].each { |value| show { String(value) } }
[nil, true, false].each do |value|
  p [value.to_s, value.to_s.frozen?, value.inspect, *%i[& | ^].product([nil, 1]).map { value.send(*it) }]
end
p nil.to_a, nil.to_h, nil.to_i, nil.to_f, nil.to_r, nil.to_c
show { NilClass.new }
show { 1.is_a?(1) }
p 1.then { it + 1 }, 1.tap { it + 1 }, 1.then.size, loop.size, loop { raise StopIteration }
