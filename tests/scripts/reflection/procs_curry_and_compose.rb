# curry, >> and << keep a lambda's strictness, and a Method's Proc passes on keywords and blocks.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

add = ->(a, b, c = 0) { a + b + c }
double = proc { it * 2 }
p add.curry[1][2], add.curry(3)[1][2][3], add.curry.lambda?, (add >> double).call(1, 2), (double << add).lambda?
show { add.curry(4) }
show { add >> 1 }
show { lambda(&double) }
show { Proc.new }

def describe(value, unit: "m") = "#{block_given? ? yield(value) : value}#{unit}"
p [1, 2].map(&method(:describe)), method(:describe).to_proc.call(1, unit: "s") { -it }, [4].map(&1.method(:+))

class Relay
  ruby2_keywords def pass(*arguments) = describe(*arguments)
end
p Relay.new.pass(1, unit: "g")
