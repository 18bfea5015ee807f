# A pattern changes engine once it has been used enough, and must go on giving the same tokens.
require "strscan"

patterns = [/\s+/, /[a-z_]\w*/i, /-?\d+(?:\.(\d+))?/, /"(?:[^"\\]|\\.)*"/, /#.*$/, /(?<=x)y|\z/, /./m]
text = %(name = "a\\"é" -12.50 # note\nOther_1 → 7\n)
tokens = Hash.new(0)
[text, text.delete("é→")].each do |line|
  scanner = StringScanner.new(line * 300)
  tokens[[patterns.index { scanner.skip(it) }, scanner.matched, scanner[1]]] += 1 until scanner.eos?
end
tokens.each { p it }
