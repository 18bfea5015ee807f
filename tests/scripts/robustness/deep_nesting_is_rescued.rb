def endless = endless
def through_builtin = "a".sub(/a/) { through_builtin }

def outcome
  yield
rescue SystemStackError, SyntaxError, RegexpError
  :refused
end

p Fiber.new { outcome { endless } }.resume
p Thread.new { outcome { endless } }.value
p Fiber.new { outcome { through_builtin } }.resume
p Fiber.new { outcome { Marshal.load("\4\b#{"[\6" * 30_000}0") } }.resume
p outcome { eval("[" * 11_000 + "]" * 11_000) }
p outcome { Regexp.new("(" * 11_000 + ")" * 11_000) }
