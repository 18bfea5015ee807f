operation "size, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.size }
end

operation "[index]" do |size|
  text = ascii_text(size)
  measure { text[size / 2] }
end

operation "[index], UTF-8" do |size|
  text = utf8_text(size)
  measure { text[size / 2] }
end

operation "[-1], UTF-8" do |size|
  text = utf8_text(size)
  measure { text[-1] }
end

operation "[start, length]" do |size|
  text = ascii_text(size)
  measure { text[2, size / 2] }
end

operation "[range]" do |size|
  text = ascii_text(size)
  measure { text[1..-2] }
end

operation "[range], UTF-8" do |size|
  text = utf8_text(size)
  measure { text[1..-2] }
end

operation "every index" do |size|
  text = ascii_text(size)
  measure { (0...size).count { text[it] == " " } }
end

operation "every index, UTF-8", sizes: [10, 3_000] do |size|
  text = utf8_text(size)
  measure { (0...size).count { text[it] == " " } }
end

operation "byteslice" do |size|
  text = utf8_text(size)
  measure { text.byteslice(5, size / 2) }
end

operation "getbyte" do |size|
  text = ascii_text(size)
  measure { (0...size).sum { text.getbyte(it) } }
end

operation "==" do |size|
  text = ascii_text(size)
  other = ascii_text(size)
  measure { text == other }
end

operation "<=>" do |size|
  text = ascii_text(size)
  other = text.succ
  measure { text <=> other }
end

operation "casecmp" do |size|
  text = ascii_text(size)
  other = text.upcase
  measure { text.casecmp(other) }
end

operation "casecmp?, UTF-8" do |size|
  text = utf8_text(size)
  other = text.upcase
  measure { text.casecmp?(other) }
end

operation "as a Hash key" do |size|
  text = ascii_text(size)
  table = { ascii_text(size) => 1, "other" => 2 }
  measure { table[text] }
end

operation "case on strings" do |size|
  words = ascii_text(size).split
  measure do
    words.sum do |word|
      case word
      when "The", "a" then 1
      when "quick", "lazy" then 2
      else 0
      end
    end
  end
end

operation "include?" do |size|
  text = ascii_text(size) + "needle"
  measure { text.include?("needle") }
end

operation "index" do |size|
  text = ascii_text(size) + "{{"
  measure { text.index("{{") }
end

operation "index, UTF-8" do |size|
  text = utf8_text(size) + "{{"
  measure { text.index("{{", 2) }
end

operation "rindex" do |size|
  text = "/" + ascii_text(size)
  measure { text.rindex("/") }
end

operation "start_with?" do |size|
  text = ascii_text(size)
  measure { text.start_with?("The") }
end

operation "end_with?, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.end_with?(".rb", "fox") }
end

operation "count" do |size|
  text = ascii_text(size)
  measure { text.count("aeiou") }
end

operation "count, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.count("a-fé") }
end

operation "ord, UTF-8" do |size|
  text = "é" * size
  measure { text.ord }
end

operation "chars" do |size|
  text = ascii_text(size)
  measure { text.chars }
end

operation "chars, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.chars }
end

operation "each_char, UTF-8" do |size|
  text = utf8_text(size)
  measure do
    spaces = 0
    text.each_char { spaces += 1 if it == " " }
    spaces
  end
end

operation "bytes" do |size|
  text = ascii_text(size)
  measure { text.bytes }
end

operation "each_byte" do |size|
  text = ascii_text(size)
  measure do
    sum = 0
    text.each_byte { sum += it }
    sum
  end
end

operation "codepoints, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.codepoints }
end

operation "lines" do |size|
  text = ascii_text(size)
  measure { text.lines }
end

operation "each_line with chomp" do |size|
  text = utf8_text(size)
  measure do
    bytes = 0
    text.each_line(chomp: true) { bytes += it.bytesize }
    bytes
  end
end

operation "split" do |size|
  text = ascii_text(size)
  measure { text.split }
end

operation "split at a string" do |size|
  text = ascii_text(size)
  measure { text.split(", ") }
end

operation "split at a character, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.split("\n") }
end

operation "partition" do |size|
  text = ascii_text(size) + "=value"
  measure { text.partition("=") }
end

operation "consuming by [1..]" do |size|
  text = ascii_text(size)
  measure do
    rest = text
    rest = rest[1..] until rest.size < 3
    rest
  end
end

operation "consuming by [1..], UTF-8", sizes: [10, 3_000] do |size|
  text = utf8_text(size)
  measure do
    rest = text
    rest = rest[1..] until rest.bytesize < 4
    rest
  end
end
