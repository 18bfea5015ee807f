# Method and Proc objects report their parameters, owner and place.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

class Base
  def all(a, b = 1, *c, d, e:, f: 1, **g, &h) = nil
  def forward(...) = nil
  def chain = [:base]
  def called = [__method__, __callee__]
  alias renamed called
  attr_writer :size
end

class Heir < Base
  def chain = [:heir, *super]
  def respond_to_missing?(name, _private) = name == :ghost
  def method_missing(name, *arguments) = [name, arguments]
end

heir = Heir.new
%i[all forward size= renamed ghost].each { |name| heir.method(name).then { p it, it.arity, it.parameters } }
p heir.method(:ghost).call(1), heir.renamed, heir.method(:chain).super_method.call
p heir.method(:called) == heir.method(:renamed), Base.instance_method(:chain).bind_call(heir)
show { Heir.instance_method(:chain).bind(Base.new) }
show { heir.method(:absent) }
show { heir.public_method(:puts) }
show { Base.define_method(:stolen, Heir.instance_method(:chain)) }

[proc {}, proc { |a, b = 1| }, proc { |*a| }, proc { it }, ->(a, b = 1) {}, ->(k: 1) {}, :to_s.to_proc].each do |callable|
  p [callable.arity, callable.lambda?, callable.parameters]
end
