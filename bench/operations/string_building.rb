operation "+" do |size|
  text = ascii_text(size)
  measure { text + "tail" }
end

operation "*" do |size|
  measure { "ab" * size }
end

operation "dup" do |size|
  text = ascii_text(size)
  measure { text.dup }
end

operation "new" do |size|
  text = ascii_text(size)
  measure { String.new(text) }
end

operation "<<" do |size|
  measure do
    buffer = +""
    size.times { buffer << "word " }
    buffer
  end
end

operation "<<, UTF-8" do |size|
  measure do
    buffer = +""
    size.times { buffer << "wörd " }
    buffer
  end
end

operation "<< a code point" do |size|
  measure do
    buffer = +""
    size.times { buffer << 97 + (it & 15) }
    buffer
  end
end

operation "+=", sizes: [10, 2_000] do |size|
  measure do
    buffer = ""
    size.times { buffer += "ab" }
    buffer
  end
end

operation "interpolation" do |size|
  text = ascii_text(size)
  measure { "<p>#{text}</p>" }
end

operation "interpolation of mixed values" do |size|
  text = utf8_text(size)
  measure { "#{:key} #{size}: #{text} #{nil}#{1.5}" }
end

operation "prepend", sizes: [10, 2_000] do |size|
  measure do
    buffer = +""
    size.times { buffer.prepend("ab") }
    buffer
  end
end

operation "insert", sizes: [10, 2_000] do |size|
  measure do
    buffer = +""
    size.times { buffer.insert(it, "ab") }
    buffer
  end
end

operation "[]=" do |size|
  text = ascii_text(size)
  measure { text[size / 2] = "x" }
end

operation "[]=, UTF-8" do |size|
  text = utf8_text(size)
  measure { text[size / 2] = "é" }
end

operation "setbyte" do |size|
  text = "\0".b * size
  measure do
    size.times { text.setbyte(it, it) }
    text
  end
end

operation "repeated slice!(0)" do |size|
  text = ascii_text(size)
  measure do
    rest = text.dup
    rest.slice!(0) until rest.size < 3
    rest
  end
end

operation "repeated chop!, UTF-8" do |size|
  text = utf8_text(size)
  measure do
    rest = text.dup
    rest.chop! until rest.bytesize < 4
    rest
  end
end

operation "clear and refill" do |size|
  text = ascii_text(size)
  buffer = +""
  measure { buffer.clear << text << text }
end

operation "replace" do |size|
  text = ascii_text(size)
  buffer = +""
  measure { buffer.replace(text) }
end

operation "upcase" do |size|
  text = ascii_text(size)
  measure { text.upcase }
end

operation "downcase, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.downcase }
end

operation "capitalize" do |size|
  text = ascii_text(size)
  measure { text.capitalize }
end

operation "strip" do |size|
  text = "  #{ascii_text(size)} \n"
  measure { text.strip }
end

operation "strip, UTF-8" do |size|
  text = "  #{utf8_text(size)} \n"
  measure { text.strip }
end

operation "chomp" do |size|
  text = ascii_text(size) + "\n"
  measure { text.chomp }
end

operation "delete_prefix" do |size|
  text = ascii_text(size)
  measure { text.delete_prefix("The ") }
end

operation "tr" do |size|
  text = ascii_text(size)
  measure { text.tr("a-y", "b-z") }
end

operation "tr of one character" do |size|
  text = ascii_text(size)
  measure { text.tr(" ", "_") }
end

operation "tr, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.tr("éö", "eo") }
end

operation "delete" do |size|
  text = ascii_text(size)
  measure { text.delete(" ,") }
end

operation "squeeze" do |size|
  text = ascii_text(size)
  measure { text.squeeze(" ") }
end

operation "reverse" do |size|
  text = ascii_text(size)
  measure { text.reverse }
end

operation "reverse, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.reverse }
end

operation "ljust" do |size|
  text = ascii_text(size)
  measure { text.ljust(size * 2) }
end

operation "rjust with zeros" do |size|
  measure { "42".rjust(size, "0") }
end

operation "center, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.center(size * 2, "*") }
end

operation "succ" do |size|
  text = "a" * (size - 2) + "zz"
  measure { text.succ }
end
