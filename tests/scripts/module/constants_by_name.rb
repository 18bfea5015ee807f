# Constants and class variables can be reached by name, and constants by path.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

module Outer
  LIMIT = 1
  HIDDEN = 2
  private_constant :HIDDEN
  class Inner
    @@count = 0
    def self.const_missing(name) = [:missing, name]
  end
end
["Inner", "::Outer::LIMIT", "Inner::Absent", "String", "LIMIT::X", "lower", "Inner::", :"Outer::Inner", 1].each do |path|
  show { Outer.const_get(path) }
end
show { Outer.const_get(:String, false) }
show { Outer::HIDDEN }
p Outer.constants.sort, Outer.const_defined?("Absent::X"), Outer.const_source_location(:LIMIT)
show { Outer.send(:remove_const, :LIMIT) }
show { Outer.send(:remove_const, :LIMIT) }

anonymous = Module.new
child = anonymous.const_set(:Child, Class.new)
p anonymous.set_temporary_name("draft<1>").name, child.name
Named = anonymous
p child.name
show { Named.set_temporary_name("other") }

heir = Class.new(Outer::Inner)
p heir.class_variable_set(:@@count, 1), Outer::Inner.class_variable_get(:@@count), heir.class_variables(false)
show { heir.class_variable_get(:@count) }
show { Outer::Inner.remove_class_variable(:@@other) }
