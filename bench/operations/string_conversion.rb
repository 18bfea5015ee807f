operation "to_i" do |size|
  texts = Array.new(size) { (it * 7919).to_s }
  measure { texts.sum(&:to_i) }
end

operation "to_i(16)" do |size|
  texts = Array.new(size) { (it * 7919).to_s(16) }
  measure { texts.sum { it.to_i(16) } }
end

operation "to_f" do |size|
  texts = Array.new(size) { (it * 1.25).to_s }
  measure { texts.map(&:to_f) }
end

operation "Integer()" do |size|
  texts = Array.new(size) { (it * 7919).to_s }
  measure { texts.sum { Integer(it) } }
end

operation "to_sym" do |size|
  text = "a" * size
  measure { text.to_sym }
end

operation "-@" do |size|
  text = ascii_text(size)
  measure { -text }
end

operation "inspect" do |size|
  text = ascii_text(size)
  measure { text.inspect }
end

operation "inspect, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.inspect }
end

operation "dump, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.dump }
end

operation "b" do |size|
  text = utf8_text(size)
  measure { text.b }
end

operation "force_encoding and valid_encoding?" do |size|
  bytes = utf8_text(size).b
  measure { bytes.dup.force_encoding(Encoding::UTF_8).valid_encoding? }
end

operation "force_encoding by name" do |size|
  text = ascii_text(size)
  measure { text.force_encoding("UTF-8") }
end

operation "encoding" do |size|
  text = ascii_text(size)
  measure { text.encoding }
end

operation "encode to its own encoding" do |size|
  text = utf8_text(size)
  measure { text.encode("UTF-8") }
end

operation "encode to UTF-16" do |size|
  text = utf8_text(size)
  measure { text.encode(Encoding::UTF_16LE) }
end

operation "encode from ISO-8859-1" do |size|
  text = ("café " * (size / 5)).encode("ISO-8859-1")
  measure { text.encode(Encoding::UTF_8) }
end

operation "encode from Shift_JIS" do |size|
  text = cycle_to(size, "素早い狐が、42回も犬を飛び越える。").encode("Shift_JIS")
  measure { text.encode(Encoding::UTF_8) }
end

operation "scrub" do |size|
  text = utf8_text(size) + "\xFF"
  measure { text.scrub }
end

operation "Integer#to_s" do |size|
  measure { Array.new(size) { (it * 7919).to_s } }
end

operation "Integer#to_s(2)" do |size|
  measure { Array.new(size) { it.to_s(2) } }
end

operation "Integer#chr" do |size|
  measure { Array.new(size) { (it & 127).chr } }
end

operation "Float#to_s" do |size|
  measure { Array.new(size) { (it * 0.37).to_s } }
end

operation "format %s and %d" do |size|
  text = ascii_text(size)
  measure { format("%s: %d", text, size) }
end

operation "format with widths" do |size|
  text = ascii_text(size)
  measure { format("%-20s|%5d|%08x", text, size, size) }
end

operation "format %.2f" do |size|
  measure { Array.new(size) { format("%.2f", it * 0.37) } }
end

operation "format %e and %g" do |size|
  measure { Array.new(size) { format("%e %g", it * 0.37, it * 0.37) } }
end

operation "% with names" do |size|
  values = { name: ascii_text(size), count: size }
  measure { "%{name} has %<count>d" % values }
end

operation "pack C*" do |size|
  numbers = Array.new(size) { it & 255 }
  measure { numbers.pack("C*") }
end

operation "pack a record" do |size|
  fields = [1, 70_000, ascii_text(size)]
  measure { fields.pack("nNa*") }
end

operation "pack U*" do |size|
  codes = utf8_text(size).codepoints
  measure { codes.pack("U*") }
end

operation "pack m0" do |size|
  data = [ascii_text(size)]
  measure { data.pack("m0") }
end

operation "unpack C*" do |size|
  text = ascii_text(size)
  measure { text.unpack("C*") }
end

operation "unpack N*" do |size|
  text = ascii_text(size * 4)
  measure { text.unpack("N*") }
end

operation "unpack1 H*" do |size|
  text = ascii_text(size)
  measure { text.unpack1("H*") }
end

operation "unpack1 m" do |size|
  text = [ascii_text(size)].pack("m")
  measure { text.unpack1("m") }
end

operation "unpack1 at an offset" do |size|
  text = ascii_text(size)
  measure { text.unpack1("L<", offset: 4) }
end
