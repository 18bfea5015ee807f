# Whichever method changes a String's bytes or encoding, its length, indexing and validity follow.
def facts(text) = [text.size, text[1], text.getbyte(1), text.ascii_only?, text.valid_encoding?]

def around(text)
  before = facts(text)
  yield text
  [before[0], facts(text)]
end

5_000.times { around(+"abc") { it.setbyte(0, 65) } }
p around(+"abc") { it.setbyte(1, 0xff) }, around(+"abc") { it[1] = "\u00e9" }, around(+"abc") { it.prepend("\u3042") }
p around(+"abc") { it.replace("\u00e9\u00e8") }, around(+"abc") { it.insert(1, "\u{1f600}") }
p around(+"a\u00e9") { it.force_encoding("BINARY") }, around(+"a\u00e9") { it.chop! }, around(+"a\u00e9") { it.clear }
p around(+"a\xffc") { it.setbyte(1, 66) }, around(+"a\u00e9") { it.sub!("\u00e9", "e") }

def joined(a, b) = "#{a}-#{b}"
5_000.times { |i| facts(joined("a", i)) }
p facts(joined("\u00e9", 1)), facts(joined("\xff".b, :a)), joined("\xff".b, 1).encoding
