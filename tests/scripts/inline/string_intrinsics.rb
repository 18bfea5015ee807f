# Literals, comparisons, lengths and byte stores give the same answers once they are hot.
def fresh = "seed"

def changed_then_compared(suffix)
  text = +"ab"
  literal = "ab"
  literal.force_encoding("UTF-16LE") if suffix == :wide
  literal.setbyte(0, 120) if suffix == :byte
  literal << suffix if suffix.is_a?(String)
  [text == literal, literal == "ab", literal != "abc", literal.bytesize, literal.empty?]
end

def kind(word)
  case word
  when "if" then :keyword
  when "é" then :accent
  when "" then :nothing
  end
end

def measure(text) = [text.size, text.empty?, text == "né"]

def poke(text, at, byte)
  text.setbyte(at, byte)
  [text.getbyte(at), text.ascii_only?, text.valid_encoding?, text.size]
end

class Named < String; end
alike = Object.new
def alike.to_str = "né"
def alike.==(other) = true

results = Array.new(60) do |round|
  rare = round > 55
  original = "x" * 200
  copy = original.dup
  copy.setbyte(0, 65)
  words = rare ? ["if", "é", "é".b, "", "".encode("UTF-16LE"), "if".b, Named.new("if"), nil, 1] : ["if", "of"]
  texts = rare ? ["né", "né".b, "", "\xff", Named.new("né"), "ab".encode("UTF-16LE")] : ["plain"]
  stores = rare ? [[0, 200], [-1, 66], [1, 321], [1, -1]] : [[0, 65]]
  [
    (fresh << "ling"), fresh.equal?(fresh), fresh.frozen?, fresh.encoding,
    (rare ? [nil, "c", "", :wide, :byte] : [nil]).map { changed_then_compared(it) },
    words.map { kind(it) }, texts.map { measure(it) }, "né" == (rare ? alike : "no"),
    stores.map { |at, byte| poke("ab".upcase.tap(&:size), at, byte) },
    poke("éa".upcase.tap(&:valid_encoding?), 0, 65), original[0], copy[0],
    (poke(rare ? "ab".upcase.freeze : "ab".upcase, 0, 1) rescue $!.class),
    (poke("ab".upcase, rare ? 2 : 1, 1) rescue $!.class)
  ]
end
results.uniq.each { |row| row.each { p it } }
