require_relative "fixtures/show"

["a\"\\\n\e\0\x7F", "\#{ \#$ \#@ #a#", "é\u0085\u2028\u{10FFFF}😀", "\xE3\x81a\xFF", "é\0".b, "あ".encode("EUC-JP"), "é\n".encode("UTF-16LE")].each do |string|
  show { [string.inspect, string.dump, string.dump.undump] }
end
['a', '"a', '"\u{61 62}\q"', '"\u12"', '"\xg"', '"\xFF\u00e9"', '"é"', '"a".force_encoding("x")', '"a"b'].each { |text| try(text, :undump) }
["a\xE3\x81b\xFF\xF0\x9F", tagged("\x00\xD8a\x00b", "UTF-16LE"), tagged("a\xFF", "US-ASCII")].each do |string|
  show { [string.scrub, string.scrub { |bytes| bytes.unpack1("H*").encode(string.encoding) }] }
  try(string, :scrub!, "\xFF")
end
p ["a", "a?", "a=", "a?=", "A", "@a", "@@a", "@1", "@a?", "$a", "$1", "$-w", "$-ww", "$~", "[]=", "+@", "&&", "=", "9", "", "a b", "é", "é".b].map(&:to_sym)
show { "\xFF".to_sym }
show { [:abc[1..], :a.succ, :é.upcase, :é.size, :a <=> :b, :a <=> 1, :a.casecmp?(:A), :a.to_s, :a.name.equal?(:a.name), :size.to_proc.call("ab")] }
show { [String(nil), String(:a), String.new, String.new("é", encoding: "BINARY"), String.try_convert(1), "abc".sum, "é".ord] }
show { String(BasicObject.new) }
