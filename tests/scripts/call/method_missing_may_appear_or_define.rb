# A warm site follows a method_missing that is added, replaced, or defines the method that was missing.
class Lazy; end

def ask(target)
  target.answer(1) { :block }
rescue NoMethodError => e
  e.name
end

def warm(target) = 2_000.times.map { ask(target) }.tally

lazy = Lazy.new
p warm(lazy)
Lazy.class_eval { def method_missing(name, *args) = [name, args, yield] }
p warm(lazy)
Lazy.prepend(Module.new { def method_missing(...) = [:wrapped, super] })
p warm(lazy)
def lazy.method_missing(name, *)
  Lazy.define_method(name) { |n| n + 1 }
  :defined
end
p warm(lazy), ask(Lazy.new)
Lazy.send(:private, :answer)
p ask(Lazy.new)
