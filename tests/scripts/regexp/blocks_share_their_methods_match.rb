# A block shares $~ with the method that wrote it, and not with the method that yields to it.
def with_own_match
  "inner" =~ /n+/
  yield
  $~[0]
end

def shared(text)
  inner = with_own_match { text =~ /(\d)(\w)?/ }
  [inner, $1, $2]
end

def by_case(value)
  case value
  when Integer then $~
  when /(a+)/ then $1
  else $~
  end
end

def last_of_each(list)
  list.each { |text| text.sub(/[aeiou]/) { $&.upcase } }
  $~ && $~.pre_match
end

def reader(text) = (text =~ /./; -> { $& })

5_000.times { shared("a1b"); by_case(1); last_of_each(["cat"]); reader("x").call }
p shared("7"), shared("none"), by_case("baad"), by_case(1), by_case("b"), by_case(:aa)
p last_of_each(%w[cat strum]), last_of_each(%w[cat shh]), last_of_each([]), [reader("p"), reader("q")].map(&:call), $~
