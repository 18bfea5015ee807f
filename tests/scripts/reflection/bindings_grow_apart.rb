# A Binding shares the locals that it saw, and keeps those that it adds to itself and its later copies.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

def scope(shared) = [binding, binding, -> { shared }]

one, other, reader = scope(1)
one.local_variable_set(:shared, 2)
one.local_variable_set(:added, 3)
one.eval("evaluated = added + shared")
p reader.call, one.local_variables, other.local_variables, one.dup.local_variable_get(:evaluated)
show { other.local_variable_get(:added) }
show { other.local_variable_set(:$global, 1) }
p eval("[__FILE__, __LINE__]"), eval("[__FILE__, __LINE__]", one, "named.rb", 7), one.source_location
p TOPLEVEL_BINDING.local_variable_get(:reader).call
p [5].map { [it, binding.implicit_parameters, binding.implicit_parameter_get(:it)] }

class Box
  SIZE = 3
  def initialize = @content = :gift
end
box = Box.new
p box.instance_eval("@content"), box.instance_exec(1) { [@content, it] }, Box.class_eval("SIZE")
box.instance_eval { def only_mine = 1 }
Box.class_eval "def everyones = 2"
p box.singleton_methods, Box.instance_methods(false)
show { 1.instance_eval("def x = 1") }
