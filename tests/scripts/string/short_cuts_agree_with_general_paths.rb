TEXTS = ["", "a", "aa  bb--#{"xy" * 20}zz", "Éé ß 狐狐 ǅ  Ж\#{😀\n", "a\xffb".b].freeze

TEXTS.each do |text|
  p [text.tr("a-y", "b-z"), text.tr(" ", "_"), text.tr("^a-z", "*"), text.delete("^a-z"), text.squeeze, text.squeeze(" ")]
  p [text.count("a-z"), text.count("^a"), text.count("a-z", "^b"), text.casecmp(text.upcase(:ascii) + "!")]
  p [text.upcase, text.capitalize, text.swapcase, text.downcase(:fold), text.dup.downcase!, text.dup.upcase!]
  p [text.dump, Regexp.escape(text), text.unpack("H*"), text.unpack("b11"), [text].pack("m").unpack1("m") == text.b]
end

p (0..20).map { |size| (0...size).count { |at| "a" * size == ("a" * size).tap { it[at] = "b" } } }.uniq

buffer = +"x" * 200
copy = buffer.dup
p buffer.clear << "é", copy.size, (buffer.clear << "a").ascii_only?

p "a<é>\r\nb\r".encode("UTF-16LE", xml: :text).encode("UTF-8", universal_newline: true)
p 2.times.map { "日本語 é".encode("Shift_JIS", undef: :replace).encode("UTF-8") }
p [0, 255, -255, 2**62 - 1].map { [it.to_s(2), it.to_s(36), format("%x %#o %.2f", it, it, it)] }
p [0.0, 0.004, 2.675, 9.9996, 999_999.5, 1e5, 1234.5678].map { format("%.2f %.3e %g", it, it, it) }
