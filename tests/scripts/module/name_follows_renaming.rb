outer = Module.new
outer::Inner = inner = Class.new
p outer.name
outer.set_temporary_name("first<>")
p outer.name, inner.name
outer.set_temporary_name("second<>")
p outer.name, inner.name
Outer = outer
p outer.name, inner.name, inner.name.equal?(inner.name), inner.name.frozen?
