# raise builds its exception from a string, a class or an object, and records the cause.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

class Custom < StandardError
  def initialize(message = "default") = super
end

show { raise }
show { raise "text" }
show { raise Custom }
show { raise Custom.new("old"), "new" }
show { raise Custom, code: 1 }
show { raise Object }
show { raise "text", "more" }
show { raise cause: nil }
show { raise "text", cause: 1 }

def caught
  yield
rescue Exception => error
  error
end
p caught { raise Custom, "m", ["here:1"] }.backtrace, caught { raise "x" }.backtrace
outer = caught { caught { 1 / 0 }.then { raise "outer", cause: it } }
p outer.cause, caught { begin; raise "a"; rescue; raise "b"; end }.cause
show { raise outer.cause, cause: outer }
p caught { nil.absent(1) }.then { [it.name, it.receiver, it.args] }, caught { throw :tag, 1 }.then { [it.tag, it.value] }
p KeyError.new("m", key: 1, receiver: 2).then { [it.key, it.receiver] }, SystemExit.new(false, "m").then { [it.status, it.message] }
show { KeyError.new.key }
p catch { |tag| catch(:inner) { throw tag, :through } }, Custom.new("a\nb"), Custom.new("")
