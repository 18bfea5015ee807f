require_relative "fixtures/show"

# Long strings share bytes with their copies and parts. A write to one must never show in another.
original = ("a".."z").to_a.join * 10
parts = [original.dup, original[1..], original[0, 200], original[100, 90], String.new(original), +"".replace(original)]
before = parts.map(&:bytes)
original.setbyte(150, 33)
original << "tail"
original.upcase!
p parts.map(&:bytes) == before
parts.each_with_index { |part, index| part[5, 3] = index.to_s * index }
p parts.map { |part| part[0, 14] }, original[0, 14]

queue = +"0123456789" * 30
taken = []
40.times do |round|
  taken << queue.slice!(0, 9)
  queue << round.to_s
  queue.prepend("<") if round % 7 == 0
  queue.chop! if round % 5 == 0
end
p taken.last(3), queue

text = +"ab"
p text << text, text.concat(text, text), text.prepend(text, "-"), text.insert(1, text).size, text.replace(text).size
text = +"abc"
text[1, 1] = text
p text, text.append_as_bytes(text, 0x141, text)
p (-"a#{1}").equal?(-"a#{1}"), (-"lit").equal?("lit".freeze), (+"x".freeze).frozen?
%i[chop! strip! upcase! succ! reverse! clear squeeze!].each { |method| show { "x".freeze.public_send(method) } }

# What is known of a whole string's validity may pass only to the parts that it holds for.
mixed = ("é" + "a" * 200).tap(&:valid_encoding?)
p [mixed[1..], mixed[0, 150], mixed.byteslice(1..), mixed.dup.tap { |rest| rest.slice!(0) }].map { |part| [part.ascii_only?, part.valid_encoding?] }
