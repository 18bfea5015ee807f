PLAIN = [+"text"]
# shareable_constant_value: literal
LITERAL = ["text", { key: "value #{1}" }]
# shareable_constant_value: experimental_everything
BUILT = Struct.new(:items).new([+"text"])
p [PLAIN, LITERAL, LITERAL[0], LITERAL[1][:key], BUILT, BUILT.items[0], BUILT.class].map(&:frozen?)
