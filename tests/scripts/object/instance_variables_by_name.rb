# Reflection and inspect see instance variables, and never the state of a builtin.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

object = Object.new
object.instance_variable_set("@b", 1)
object.instance_variable_set(:@a, object)
p object.instance_variables, object.instance_variable_defined?(:@c), object.instance_variable_get(:@c)
puts object.inspect.gsub(/0x\h+/, "0x")
def object.instance_variables_to_inspect = [:@b]
puts object.inspect.gsub(/0x\h+/, "0x")
show { object.remove_instance_variable(:@b) }
show { object.remove_instance_variable(:@b) }
[:a, "@", "@1", :@@a, "%message", 1].each { |name| show { object.instance_variable_get(name) } }
show { 1.instance_variable_set(:@a, 1) }
p RuntimeError.new("x").instance_variables, Fiber.new {}.instance_variables
