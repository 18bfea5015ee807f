require_relative "fixtures/show"

["", "a\nb", "a\r\n\r\nb\n", "\n\na\n\n\n\nb--c\n\n", "é-\n"].product([[], [""], ["--"], ["-"], [nil]], [false, true]) do |string, separator, chomp|
  lines = string.lines(*separator, chomp:)
  p [string, *separator, chomp, lines, string.each_line(*separator, chomp:).to_a == lines]
end
show { "a\nb".encode("UTF-32LE").lines }
["aé\xFF", "e\u0301🇯🇵🇫🇷\r\n👩‍👩‍👦", "é".b].product(%i[bytes chars codepoints grapheme_clusters]) do |string, method|
  try(string, method)
  show { string.public_send("each_#{method.to_s.chop}").then { |each| [each.size, each.to_a == string.public_send(method)] } }
end
text = +"abc"
text.each_char { |char| text << char }
text.each_byte { |byte| print byte, " "; text.chop! }
p text
[%w[a e], %w[9 11], %w[08 11], %w[az bc], %w[b a], %w[25 5], ["A", "00"], ["", ""]].each { |first, last| p first.upto(last).first(30), first.upto(last, true).first(30) }
