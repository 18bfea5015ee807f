# A dense case over Integers still treats other values, duplicate arms and a redefined === as Ruby does.
$VERBOSE = nil
def name(code)
  case code
  when -1 then :minus
  when 0 then :zero
  when 1, 2 then :low
  when 3 then :three
  when 2 then :unreachable
  when 5 then :five
  when 6 then :six
  when 7 then :seven
  else :other
  end
end

def word(text)
  case text
  when "on" then 1
  when "off" then 0
  end
end

5_000.times { |i| name(i % 10 - 1); word(i.odd? ? "on" : "off") }
p [-2, 2, 4, 8, 2**32, 2**32 + 3, -(2**62), 2**62 - 1, 2**64 + 1, 3.0, -0.0, 3.5, nil, "3"].map { name(it) }
wild = Object.new
def wild.==(_other) = true
p name(wild), word(:on), word(+"o" << "n")
Integer.class_eval { def ===(other) = self == other + 1 }
String.class_eval { def ===(other) = size == other.size }
p [0, 2, 4].map { name(it) }, word("no")
