def show
  p yield
rescue StandardError, SyntaxError => e
  puts "#{e.class}: #{e.message}"
end

{ %w[c* C2 s>* S<* l* L!* q>* Q* j n* N* v* V*] => [1, -2, 2**64 + 3], %w[f* d* e* E* g* G*] => [1.5, -2, 1e40],
  %w[U* U0C w* CU] => [0, 233, 0x800, 0x10000, 2**31 - 1], %w[a a5 A5 Z* Z2 a*x2 a2X a@3] => ["ab "],
  %w[b* B* B3 b12 h* H* H7] => ["101f0"], %w[m m0 m6 u u6 M M5] => ["héllo = wörld \n!"] }.each do |templates, items|
  templates.each do |template|
    show do
      packed = items.pack(template)
      [template, packed, packed.encoding, packed.unpack(template)]
    end
  end
end
p [1, 2].pack("C # first\n C", buffer: +"x"), "\1\2\3".unpack("n3"), "abc".unpack1("a", offset: 1), "".unpack1("C")
p "ab".unpack("C*") { p it }
p ["hello", nil].pack("pp").unpack("pp"), ["hello"].pack("P").unpack("P2")
show { "\1\2\3\4\5\6\7\b".unpack("p") }
p "Y Q\n=YQ==YQ".unpack("m"), "a=4=\n".unpack("M")
show { [].pack("C") }
show { [nil].pack("C") }
show { ["1"].pack("d") }
show { [-1].pack("U") }
show { [-1].pack("w") }
show { [1].pack("y") }
show { [1].pack("C_") }
show { [1].pack("s<>") }
show { [].pack("X") }
show { [].pack("", buffer: 1) }
show { "a".unpack("x2") }
show { "a".unpack("C", offset: 2) }
show { "\xC0\x80".unpack("U") }
show { "\xE3".unpack("U") }
show { "YQ".unpack("m0") }
