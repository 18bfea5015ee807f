local = @field = $global = 1
"a" =~ /(a)(b)?/
p defined?(local), defined?(@field), defined?($global), defined?(String), defined?(puts), defined?(local = 2), local
p defined?(missing), defined?(@missing), defined?($missing), defined?(String::Missing), defined?(1.puts)
p defined?($1), defined?($2), defined?($&), defined?(nil), defined?(self), defined?([missing]), defined?(missing && 1)
p defined?(raise.anything), defined?(puts(missing))

class Parent
  def ask = nil
  protected def guarded = nil
end

class Child < Parent
  @@shared = 1
  def ask = [defined?(super), defined?(yield), defined?(@@shared), defined?(Child.new.guarded)]
  def respond_to_missing?(name, _) = name == :ghost
end
p Child.new.ask, Child.new.ask {}, defined?(Child.new.guarded), defined?(Child.new.ghost)

using(Module.new { refine(Comparable) { def refined = 1 } })
p defined?(1.refined), defined?([].refined)
